"""`axiom-tui undo`, which scripts know as `rollback`."""

import posixpath
from dataclasses import replace
from typing import Any

import click

from axiom_tui.cli import completion, output
from axiom_tui.cli.ask import ask_for_digest, can_ask
from axiom_tui.cli.context import CommandContext, paint, project_command, write_context
from axiom_tui.cli.options import confirm_option, reason_option
from axiom_tui.diff.visible import visible
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.model.wording import count, some
from axiom_tui.review.history.log import whole_history
from axiom_tui.review.history.refs import group_named
from axiom_tui.review.preview.text import diff_text
from axiom_tui.review.record.turns import catch_up
from axiom_tui.review.state.refs import numbered_entry, resolve, with_number_sign
from axiom_tui.review.undo.apply import RollbackResult, UndoRequest, carry_out, latest_entry
from axiom_tui.review.undo.part import Part
from axiom_tui.review.undo.preview import UndoPreview, preview_undo
from axiom_tui.review.undo.rewind import Strategy

_NOT_NAMED = "No change was named, so this is the latest. A number needs quotes: '#12'."


@project_command("rollback")
@click.argument("ref", required=False, shell_complete=completion.past_changes)
@confirm_option
@click.option("--dry-run", is_flag=True, help="Print the undo and the digest to confirm.")
@click.option(
    "--path",
    "paths",
    multiple=True,
    metavar="PATH",
    help="Undo only this file or folder. Can be repeated.",
)
@click.option("--and-later", is_flag=True, help="Also undo every later change, in one step.")
@click.option("--merge", is_flag=True, help="Keep the edits made since, as `undo` does by itself.")
@click.option("--force", is_flag=True, help="Wipe the edits made since, after saving them.")
@click.option("--redo", is_flag=True, help="Bring back all that was undone of the change.")
@reason_option
def rollback_command(
    call: CommandContext,
    ref: str | None,
    confirm: str | None,
    dry_run: bool,
    paths: tuple[str, ...],
    and_later: bool,
    merge: bool,
    force: bool,
    redo: bool,
    message: str,
) -> int:
    """Undo an applied plan or an agent's work, and keep the edits made since.

    REF is a name, a digest, an entry of `log` such as '#12', turn:3 or session:ID. At a terminal,
    `undo` shows the diff and asks for the start of its digest. Without REF, it takes the latest
    change.

    A script passes REF and --confirm. `rollback` is the same command, but never asks, and needs
    --merge to undo a plan whose files have changed since.
    """
    if not dry_run:
        call.require_reviewer()
    if ref is None and (confirm or not can_ask(call)):
        raise click.UsageError("Missing argument 'REF'.")
    if merge and force:
        raise AxiomError(Code.USAGE, "Pass --merge to keep later edits, or --force not to.")
    request = _request(call, ref, redo) if ref is not None else _latest(call, redo)
    if request is None:
        call.answer(_document(RollbackResult("", "", "noop"), None))
        what, verb = f"Nothing of {ref}" if ref else "Nothing", "redo" if redo else "undo"
        call.say(f"{what} is left to {verb}. Nothing was written.")
        return 0
    if request.is_of_a_group and (redo or and_later):
        raise _only_for_one_entry("--redo" if redo else "--and-later")
    merges_unasked = request.is_of_a_group or click.get_current_context().info_name == "undo"
    strategy: Strategy = "force" if force else "merge" if merge or merges_unasked else "refuse"
    part = Part(tuple(_from_the_root(call, each) for each in paths)) if paths else None
    request = request._replace(strategy=strategy, and_later=and_later, part=part)
    if redo:
        request = request.as_a_redo or request
    is_moot = redo and request.entry.event == "applied" and not request.is_redo
    undo = None if is_moot else preview_undo(call.store, request)
    if undo is None or (undo.overtaken and undo.edited and not (merge or force)):
        _report_nothing_to_do(call, request, undo, redo)
    else:
        _roll_back(call, request, undo, dry_run, confirm, message)
    return 0


def _report_nothing_to_do(
    call: CommandContext, request: UndoRequest, undo: UndoPreview | None, redo: bool
) -> None:
    digest = request.work.digest if request.work else request.entry.digest or ""
    call.answer(_document(RollbackResult(digest, digest, "noop"), None))
    if undo:
        call.say(f"{undo.overtaken} If its change is in the files all the same, pass --merge.")
    else:
        state = "not undone" if redo or request.is_redo else "undone already"
        hint = " To bring it back, pass --redo." if request.as_a_redo else ""
        call.say(f"{request.name} is {state}.{hint}")
    call.say("Nothing was written.")


def _roll_back(
    call: CommandContext,
    request: UndoRequest,
    undo: UndoPreview,
    dry_run: bool,
    confirm: str | None,
    message: str,
) -> None:
    if dry_run or undo.blocker:
        for line in [*_lines_of(undo), ""]:
            call.write(line)
    if undo.blocker:
        raise _refusal(call, undo, undo.blocker)
    remarks = _warnings(undo)
    if dry_run:
        digest = request.work.digest if request.work else request.entry.digest or ""
        result = RollbackResult(digest, undo.preview.digest, "dry-run", undo.changes)
        notice = f"Nothing was written. To do this, pass --confirm {result.confirm_digest}"
    else:
        if confirm is None and can_ask(call):
            confirm, remarks = _ask(request, undo), []
        with write_context(call, message) as context:
            result = carry_out(call.store, request, confirm, context, undo.changes)
        notice = request.outcome(len(result.changes), len(undo.taken[1:]))
    if request.extent != "entry":  # a turn or a session has no digest
        result = replace(result, digest="")
    call.answer(_document(result, undo))
    for remark in remarks:
        call.say(remark, "yellow")
    for path, place in result.rescued.items():
        call.say(f"The edited {path} is now at {place}")
    call.say(notice)


def _ask(request: UndoRequest, undo: UndoPreview) -> str:
    """The number is named, since a shell takes an unquoted #12 for a comment."""
    number = f" (#{request.entry.seq})" if request.entry.seq and not request.is_of_a_group else ""
    title = f"{undo.preview.name}{number}, in {count(len(undo.changes), 'file')}"
    heading = [paint(visible(title), "bold")]
    if click.get_current_context().params["ref"] is None:
        heading.insert(0, paint(_NOT_NAMED, "yellow"))
    summary = [*(paint(visible(each), "yellow") for each in _warnings(undo)), *heading]
    lines = [*heading, "", *_lines_of(undo)]
    return ask_for_digest(lines, undo.preview.digest, request.verb, summary)


def _latest(call: CommandContext, redo: bool) -> UndoRequest | None:
    """The latest change that stands and is no undo, or with `redo` the latest undo."""
    catch_up(call.store)
    for entry in whole_history(call.store, with_derived=False):
        if entry.event not in ("applied", "rolled-back") or entry.taken_back:
            continue
        latest = call.store.operations.latest(entry.digest or "") or entry
        if entry.event == "rolled-back" and latest.id != entry.id:  # it was reversed since
            continue
        is_in_sight = entry.origin.review_state != "ignored" and entry.origin.source != "git"
        if entry.is_an_undo == redo and is_in_sight:
            return UndoRequest(entry)
    return None


def _from_the_root(call: CommandContext, path: str) -> str:
    return posixpath.normpath(path).removeprefix(f"{call.store.root.as_posix()}/")


def _request(call: CommandContext, ref: str, redo: bool) -> UndoRequest | None:
    """None for a turn or a session of which nothing stands."""
    store = call.store
    ref = with_number_sign(store, ref)
    if ref.startswith("#"):
        return UndoRequest(numbered_entry(store, ref))
    if ref.startswith(("turn:", "session:")):
        catch_up(store)
    if group := group_named(store, ref):
        if redo:
            raise _only_for_one_entry("--redo")
        return UndoRequest(group.writes[0], extent=group.extent) if group.writes else None
    plan = resolve(store, ref)
    if plan.work:
        return UndoRequest.of_work(plan.work)
    if plan.operation and plan.operation.settles_work:
        return UndoRequest(plan.operation)
    if plan.is_decided_work:
        message = f"That work has changed since {ref} was rejected. See `axiom-tui list`."
        raise AxiomError(Code.CONFLICT, message)
    entry = latest_entry(store, plan.digest, "applied")
    if redo and (entry is None or (entry.is_an_undo and entry.taken_back)):
        entry = latest_entry(store, plan.digest, "rolled-back")
    if entry is None:
        raise AxiomError(Code.NOT_FOUND, f"{ref} never landed. `axiom-tui log` shows what did.")
    return UndoRequest(entry)


def _only_for_one_entry(option: str) -> AxiomError:
    message = f"{option} needs a plan, or one entry of `axiom-tui log`, such as '#12'."
    if option == "--redo":
        message += " To bring work back, run `undo` on the entry of its undo."
    return AxiomError(Code.USAGE, message)


def _lines_of(undo: UndoPreview) -> list[str]:
    heading = [visible(f"This reverses {', '.join(undo.taken)}.")] if undo.taken[1:] else []
    return [*heading, *list(output.diff_lines(undo.preview.files))[1:]]


def _warnings(undo: UndoPreview) -> list[str]:
    return [*undo.remarks, *filter(None, [undo.wipes])]


def _refusal(call: CommandContext, undo: UndoPreview, blocker: AxiomError) -> AxiomError:
    for remark in undo.remarks:
        call.say(remark, "yellow")
    if undo.restorable:
        call.say(f"The other files can be undone, each with --path: {some(undo.restorable, 10)}.")
    blocker.details |= {"diff": diff_text(undo.preview.files), "warnings": undo.remarks}
    return blocker


def _document(result: RollbackResult, undo: UndoPreview | None) -> dict[str, Any]:
    diff = {"diff": diff_text(undo.preview.files)} if undo and result.status == "dry-run" else {}
    return result.to_wire() | {"warnings": _warnings(undo) if undo else []} | diff
