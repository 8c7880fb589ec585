"""`axiom-tui log`."""

import sys

import click

from axiom_tui.cli import output
from axiom_tui.cli.context import CommandContext, project_command
from axiom_tui.model.digests import short
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.model.operation import Operation
from axiom_tui.review.history.commits.standing import with_commit_states
from axiom_tui.review.history.descriptions import local_time, warning_of
from axiom_tui.review.history.log import by_turn, whole_history, without_derived
from axiom_tui.review.history.query import Query, query_from_arguments, why_nothing
from axiom_tui.review.history.search import HistorySearch
from axiom_tui.review.maintenance.export import json_lines, markdown_report
from axiom_tui.review.privacy.redaction import redacted, redacted_wire
from axiom_tui.store.foreign import import_foreign

_MANY_PLANS = 500
_NUMBER_CELLS = 5
_MOST_OMISSIONS = 20


@project_command("log")
@click.argument("terms", metavar="[FILTER]...", nargs=-1)
@click.option("-n", "--limit", type=click.IntRange(min=1), help="Only the latest entries.")
@click.option(
    "--format",
    "form",
    type=click.Choice(["markdown", "jsonl"]),
    help="Export, oldest first: an incident report, or one JSON document a line.",
)
def log_command(
    call: CommandContext, terms: tuple[str, ...], limit: int | None, form: str | None
) -> int:
    """Print the history, newest first.

    A filter is any of these, and all must hold:

    \b
      TEXT    in a name, prompt, command, reason, note, path or changed line
      path:src  path:*.py  file:src/cart.py  line:src/cart.py:12
      by:NAME  by:auto  by:outside  agent:NAME  state:applied
      session:ID  turn:3  state:unreviewed  state:committed  state:uncommitted
      since:2h  since:14:30  since:#12  until:2026-03-01
    """
    if form and call.as_json:
        raise AxiomError(Code.USAGE, "Pass --json or --format, not both.")
    call.record_abandoned_turns()
    query, with_derived = query_from_arguments(terms), call.as_json or form == "jsonl"
    if terms:
        history = with_commit_states(call.store, whole_history(call.store))
        found = _filtered(call, history, query)
        entries = (found if with_derived else without_derived(found))[:limit]
    else:
        latest = whole_history(call.store, limit, with_derived)
        entries = history = with_commit_states(call.store, latest)
    if form == "markdown":
        print(*markdown_report(call.store, entries), sep="\n\n")
    elif form == "jsonl":
        sys.stdout.writelines(f"{line}\n" for line in json_lines(call.store, entries))
    else:
        _print(call, entries)
        if not entries:
            call.say(why_nothing(query) if history else "Nothing has been applied or decided yet.")
    return 0


def _filtered(call: CommandContext, history: list[Operation], query: Query) -> list[Operation]:
    search = HistorySearch(call.store, history)
    for step, left in enumerate(search.index_changed_lines() if query.words else ()):
        if step == 0 and left > _MANY_PLANS and not call.as_json:
            print(f"Indexing the changed lines of {left:,} plans, once…", file=sys.stderr)
    return search.find(query)


def _print(call: CommandContext, entries: list[Operation]) -> None:
    if call.as_json:
        documents = redacted_wire([entry.to_wire() for entry in entries])
        call.answer({"entries": documents, "chain": import_foreign(call.store).to_wire()})
        return
    width = max([_NUMBER_CELLS, *(len(entry.numbers) for entry in entries)])
    for entry in by_turn(entries):
        if entry.event == "turn" and entry.turn:
            call.say(output.turn_heading(entry.turn), "bold")
            for line in output.prompt_lines(entry.turn):
                call.write(f"      {line}")
        else:
            _print_entry(call, entry, width)


def _print_entry(call: CommandContext, entry: Operation, width: int) -> None:
    call.say(_line(entry, width))
    intent = (entry.intent or "").strip()
    # The intent of an undo's plan only repeats its title, and says "Undo" on the redo's line too.
    says_more = entry.topic == entry.title and intent.removesuffix(".") not in ("", entry.title)
    lines = [*output.quoted(redacted(intent))] if says_more else []
    lines += output.command_lines(entry.origin.command) if entry.origin.command else ()
    for line in lines:
        call.write(f"      {line}")
    for omission in entry.omissions[:_MOST_OMISSIONS]:
        call.say(f"      {omission}", "yellow")
    if more := len(entry.omissions[_MOST_OMISSIONS:]):
        call.say(f"      {more:,} more changes were not kept. --json names them.", "yellow")
    if warning := warning_of(entry):
        call.say(f"      {warning}", "red")


def _line(entry: Operation, width: int) -> str:
    number = entry.numbers.rjust(width)
    if entry.event == "corrupt":
        return f"{number} corrupt"
    line = f"{number} {local_time(entry.at)} {entry.kind:<11}"
    line += f" {short(entry.digest)} {redacted(entry.topic)}" if entry.digest else ""
    line += f" (since {entry.fate})" if entry.fate else ""
    line += f" {output.line_counts(*entry.line_counts)}" if entry.line_counts else ""
    line += " (unreviewed)" if entry.is_unseen else ""
    if entry.in_git.commits or (entry.in_git.is_uncommitted and not entry.is_unseen):
        line += f" ({entry.in_git.words})"
    if entry.event == "branched" and entry.decision:
        line += f" ({(entry.decision.commit or '')[:7]} on {entry.decision.branch})"
    if entry.origin.source in ("git", "unknown"):
        return f"{line}  by {'git' if entry.origin.source == 'git' else 'an unknown writer'}"
    if decision := entry.decision:
        reason = f": {redacted(decision.reason)}" if decision.reason else ""
        return f"{line}  by {decision.actor}{reason}"
    return f"{line}  outside review"
