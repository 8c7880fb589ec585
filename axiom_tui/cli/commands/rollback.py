"""`axiom-tui rollback`."""

from dataclasses import replace
from typing import Any

import click

from axiom_tui.cli import output
from axiom_tui.cli.context import CommandContext, project_command, write_context
from axiom_tui.cli.options import confirm_option, reason_option
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.model.wording import count
from axiom_tui.review.history.refs import group_named, numbered_entry
from axiom_tui.review.preview.text import diff_text
from axiom_tui.review.record.turns import catch_up
from axiom_tui.review.state.refs import resolve
from axiom_tui.review.undo.apply import RollbackResult, UndoRequest, carry_out, latest_entry
from axiom_tui.review.undo.plan import Strategy
from axiom_tui.review.undo.preview import UndoPreview, preview_undo


@project_command("rollback")
@click.argument("ref")
@confirm_option
@click.option("--dry-run", is_flag=True, help="Print the undo and the digest to confirm.")
@click.option("--and-later", is_flag=True, help="Also take back every later change, in one step.")
@click.option("--merge", is_flag=True, help="Keep the edits made since. A conflict writes nothing.")
@click.option("--force", is_flag=True, help="Overwrite the edits made since, after saving them.")
@click.option("--redo", is_flag=True, help="Take back the plan's rollback instead.")
@reason_option
def rollback_command(
    call: CommandContext,
    ref: str,
    confirm: str | None,
    dry_run: bool,
    and_later: bool,
    merge: bool,
    force: bool,
    redo: bool,
    message: str,
) -> int:
    """Take back an applied plan or an agent's work, wholly or not at all.

    REF can also be an entry of `log`, such as '#12', or turn:3 or session:ID. The undo of an
    entry of work, a turn or a session keeps other edits as --merge does.
    """
    if not dry_run:
        call.require_reviewer()
    if merge and force:
        raise AxiomError(Code.USAGE, "Pass --merge to keep later edits, or --force not to.")
    request = _request(call, ref, redo)
    if request is None:
        call.answer(_document(RollbackResult("", "", "noop"), None))
        call.say(f"Nothing of {ref} is left to take back. Nothing was written.")
        return 0
    if request.is_of_a_group and (redo or and_later):
        raise _only_for_one_entry("--redo" if redo else "--and-later")
    merge = merge or request.is_of_a_group
    strategy: Strategy = "force" if force else "merge" if merge else "refuse"
    request = request._replace(strategy=strategy, and_later=and_later)
    return _roll_back(call, request, redo, dry_run, confirm, message)


def _roll_back(
    call: CommandContext,
    request: UndoRequest,
    redo: bool,
    dry_run: bool,
    confirm: str | None,
    message: str,
) -> int:
    entry, and_later = request.entry, request.and_later
    digest = request.work.digest if request.work else entry.digest or ""
    undo = None if redo and entry.event == "applied" else preview_undo(call.store, request)
    redo = redo or request.is_redo
    if undo is None or (undo.overtaken and undo.edited and request.strategy == "refuse"):
        call.answer(_document(RollbackResult(digest, digest, "noop"), None))
        state = "not rolled back" if redo else "rolled back already"
        call.say(f"{undo.blocker}" if undo else f"{request.name} is {state}.")
        call.say("Nothing was written.")
        return 0
    if dry_run or undo.blocker:
        _show(call, undo)
    if undo.blocker:
        raise undo.blocker
    if dry_run:
        result = RollbackResult(digest, undo.preview.digest, "dry-run", undo.changes)
        notice = f"Nothing was written. To do this, pass --confirm {result.confirm_digest}"
    else:
        with write_context(call, message) as context:
            result = carry_out(call.store, request, confirm, context, undo.changes)
        others = undo.taken[1:] if and_later else ()
        later = f" and {count(len(others), 'later change')}" if others else ""
        files = count(len(result.changes), "file")
        notice = f"{'Redid' if redo else 'Rolled back'} {request.name}{later}: {files}."
    if request.extent != "entry":  # a turn or a session has no digest
        result = replace(result, digest="")
    call.answer(_document(result, undo))
    for remark in undo.remarks:
        call.say(remark, "yellow")
    for path, place in result.rescued.items():
        call.say(f"The edited {path} is now at {place}")
    call.say(notice)
    return 0


def _request(call: CommandContext, ref: str, redo: bool) -> UndoRequest | None:
    """None for a turn or a session of which nothing stands."""
    store = call.store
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
    if plan.is_decided_work:
        if plan.operation is None or not plan.operation.settles_work:
            message = f"That work has changed since {ref} was rejected. See `axiom-tui list`."
            raise AxiomError(Code.CONFLICT, message)
        return UndoRequest(plan.operation)
    undone = latest_entry(store, plan.digest, "rolled-back") if redo else None
    entry = undone or latest_entry(store, plan.digest, "applied")
    if entry is None:
        raise AxiomError(Code.NOT_FOUND, f"{ref} never landed. `axiom-tui log` shows what did.")
    return UndoRequest(entry)


def _only_for_one_entry(option: str) -> AxiomError:
    message = f"{option} needs a plan, or one entry of `axiom-tui log`, such as '#12'."
    if option == "--redo":
        message += " To bring work back, roll back the entry of its undo."
    return AxiomError(Code.USAGE, message)


def _show(call: CommandContext, undo: UndoPreview) -> None:
    if undo.taken[1:]:
        call.say(f"This takes back {', '.join(undo.taken)}.")
    for line in [*output.diff_lines(undo.preview.files), ""][1:]:
        call.write(line)
    if undo.blocker:
        for remark in undo.remarks:
            call.say(remark, "yellow")
        undo.blocker.details |= {
            "diff": diff_text(undo.preview.files),
            "warnings": undo.remarks,
        }


def _document(result: RollbackResult, undo: UndoPreview | None) -> dict[str, Any]:
    diff = {"diff": diff_text(undo.preview.files)} if undo and result.status == "dry-run" else {}
    return result.to_wire() | {"warnings": list(undo.remarks) if undo else []} | diff
