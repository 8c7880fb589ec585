"""`axiom-tui commit`."""

from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from threading import Event
from typing import Any

import click

from axiom_tui.cli import completion, output
from axiom_tui.cli.ask import answer_to, can_ask
from axiom_tui.cli.context import CommandContext, cancelling, paint, project_command, write_context
from axiom_tui.cli.pager import page
from axiom_tui.diff.visible import visible
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.model.wording import count, some
from axiom_tui.review.commit.choice import choice_named
from axiom_tui.review.commit.draft import Draft
from axiom_tui.review.commit.make import COMMITTING, make_commit, prepare_commit
from axiom_tui.review.commit.message import edited_message, first_message, keep_message
from axiom_tui.review.preview.text import diff_text
from axiom_tui.review.record.turns import catch_up
from axiom_tui.store.git.work.commit import Landed

_MOST_NAMED = 10


@project_command("commit")
@click.argument("refs", metavar="[REF]...", nargs=-1, shell_complete=completion.past_changes)
@click.option(
    "-m",
    "--message",
    "paragraphs",
    metavar="TEXT",
    multiple=True,
    help="The message. Default: one made from the prompts and intents.",
)
@click.option("--dry-run", is_flag=True, help="Print the diff and the message, and commit nothing.")
def commit_command(
    call: CommandContext, refs: tuple[str, ...], paragraphs: tuple[str, ...], dry_run: bool
) -> int:
    """Commit what was approved, and nothing else.

    Without REF, it commits all that is approved or kept and not yet committed. REF is a name, a
    digest, an entry of `log` such as '#12', a range such as '#3..#7', turn:3 or session:ID.

    Your own edits stay out of the commit, and what you have staged stays staged. Trailers in the
    message record the review, for `audit`. At a terminal, it shows the diff and the message, and
    asks. Nothing is pushed.
    """
    call.require_reviewer()
    store, given = call.store, "\n\n".join(paragraphs)
    if paragraphs and not given.strip():
        raise AxiomError(Code.USAGE, "The message is empty. Write one, or leave out -m.")
    catch_up(store)
    choices = [choice_named(store, ref) for ref in refs]
    with write_context(call, "") as context:
        draft = prepare_commit(store, choices, context)
    if not draft.files:
        return _report_nothing(call, draft, refs)
    message = given or first_message(store, draft)
    if dry_run:
        for line in [*_diff(draft), "", *_summary(draft, message)]:
            call.write(line)
        call.answer(_document(draft, "dry-run", message) | {"diff": diff_text(draft.diff())})
        call.say("Nothing was committed.")
    elif can_ask(call):
        _commit(call, draft, _ask(call, draft, message), is_shown=True)
    else:
        _commit(call, draft, message, is_shown=False)
    return 0


def _report_nothing(call: CommandContext, draft: Draft, refs: tuple[str, ...]) -> int:
    for remark in _remarks(draft):
        call.say(remark, "yellow")
    causes = {each.cause for each in draft.left_out}
    if "inseparable" in causes or (refs and causes):
        first = min(draft.left_out, key=lambda each: each.cause != "inseparable")
        message = (
            f"Nothing was committed. {first.why}" if call.as_json else "Nothing was committed."
        )
        left_out = [each.to_wire() for each in draft.left_out]
        raise AxiomError(Code.CONFLICT, message, reason=first.cause, leftOut=left_out)
    call.answer(_document(draft, "noop"))
    call.say(f"Nothing {f'of {some(refs)}' if refs else 'that was approved'} is left to commit.")
    return 0


def _ask(call: CommandContext, draft: Draft, message: str) -> str:
    """Gives the message once the person has said yes, and raises at any other ending."""
    page(_diff(draft), rows_kept_free=len(list(_summary(draft, message))) + 3)
    while message:
        print("", *_summary(draft, message), sep="\n")
        answer = answer_to("Type y to commit, or e to edit the message, and Enter: ").lower()
        if answer in ("y", "yes"):
            return message
        if answer not in ("e", "edit"):
            break
        try:
            with cancelling(Event()):  # Ctrl-C is the editor's
                message = edited_message(draft, message)
        except AxiomError as error:
            call.say(error.message, "red")
        if message:
            keep_message(call.store, draft, message)
    raise AxiomError(
        Code.CONFIRM_DIGEST_MISMATCH, "Nothing was confirmed, so nothing was committed."
    )


def _commit(call: CommandContext, draft: Draft, message: str, is_shown: bool) -> None:
    try:
        with write_context(call, "") as context, ExitStack() as signals:

            def progress(activity: str, done: int, total: int) -> None:
                if activity == COMMITTING:  # Ctrl-C then ends git and its hooks, and we tidy up
                    signals.enter_context(cancelling(Event()))
                else:
                    context.progress(activity, done, total)

            own = replace(context, progress=progress)
            landed = make_commit(call.store, draft, message, own, "all" if is_shown else "none")
    except AxiomError as error:
        _say_what_git_said(call, error.details.get("output", ""), error.details.get("warnings", []))
        raise
    _say_what_git_said(
        call, landed.output, [*([] if is_shown else _remarks(draft)), *landed.warnings]
    )
    call.answer(_document(draft, "committed", message, landed))
    subject = message.strip().partition("\n")[0]
    files = count(len(draft.files), "file")
    call.say(f"Committed {files} to {draft.place} as {landed.commit[:7]}: {subject}")


def _say_what_git_said(call: CommandContext, said: str, warnings: list[str]) -> None:
    for line in output.quoted_output(said) if said else ():
        call.write(line)
    for warning in warnings:
        call.say(warning, "yellow")


def _diff(draft: Draft) -> list[str]:
    return list(output.diff_lines(draft.diff()))[1:]


def _summary(draft: Draft, message: str) -> Iterator[str]:
    numbers = some([f"#{each.seq}" for each in draft.writes], _MOST_NAMED)
    heading = f"Commit {numbers} to {draft.place}, in {count(len(draft.files), 'file')}"
    yield paint(visible(heading), "bold")
    yield from output.quoted(message)
    yield visible(f"Approved by {', '.join(map(str, draft.approvers))}.")
    yield from (paint(visible(each), "yellow") for each in _remarks(draft))


def _remarks(draft: Draft) -> list[str]:
    return [*map(str, draft.left_out), *draft.warnings]


def _document(
    draft: Draft, status: str, message: str | None = None, landed: Landed | None = None
) -> dict[str, Any]:
    return {
        "status": status,
        "commit": landed and landed.commit,
        "fingerprint": landed and landed.fingerprint,
        "branch": draft.on.branch,
        "submodule": draft.repository.submodule or None,
        "message": message,
        "entries": [each.seq for each in draft.writes],
        "paths": [each.path for each in draft.files],
        "approvers": [{"by": each.name, "via": each.via} for each in draft.approvers],
        "leftOut": [each.to_wire() for each in draft.left_out],
        "warnings": [*draft.warnings, *(landed.warnings if landed else [])],
    }
