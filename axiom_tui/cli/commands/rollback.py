"""`axiom-tui rollback`."""

import re
from typing import Any

import click

from axiom_tui.cli import output
from axiom_tui.cli.context import CommandContext, project_command, write_context
from axiom_tui.cli.options import confirm_option, reason_option
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.model.operation import Operation
from axiom_tui.model.wording import count
from axiom_tui.review.preview.text import diff_text
from axiom_tui.review.state.refs import resolve
from axiom_tui.review.undo.apply import RollbackResult, UndoRequest, carry_out, latest_entry
from axiom_tui.review.undo.plan import Strategy
from axiom_tui.review.undo.preview import UndoPreview, preview_undo
from axiom_tui.store.foreign import import_foreign

_NUMBER = re.compile(r"#[0-9]{1,18}")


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
    """Take back an applied plan, wholly or not at all.

    REF can also be an entry of `log`, such as '#12'.
    """
    if not dry_run:
        call.require_reviewer()
    if merge and force:
        raise AxiomError(Code.USAGE, "Pass --merge to keep later edits, or --force not to.")
    strategy: Strategy = "merge" if merge else "force" if force else "refuse"
    entry = _entry(call, ref, redo)
    request, digest = UndoRequest(entry, strategy, and_later), entry.digest or ""
    undo = None if redo and entry.event == "applied" else preview_undo(call.store, request)
    redo = redo or (entry.event == "rolled-back" and not and_later)
    if undo is None or (undo.overtaken and undo.edited and strategy == "refuse"):
        call.answer(_document(RollbackResult(digest, digest, "noop"), None))
        state = "not rolled back" if redo else "rolled back already"
        call.say(f"{undo.blocker}" if undo else f"{entry.name} is {state}.")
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
        later = f" and {count(len(undo.taken) - 1, 'later change')}" if undo.taken[1:] else ""
        files = count(len(result.changes), "file")
        notice = f"{'Redid' if redo else 'Rolled back'} {entry.name}{later}: {files}."
    call.answer(_document(result, undo))
    for remark in undo.remarks:
        call.say(remark, "yellow")
    for path, place in result.rescued.items():
        call.say(f"The edited {path} is now at {place}")
    call.say(notice)
    return 0


def _entry(call: CommandContext, ref: str, redo: bool) -> Operation:
    if ref.startswith("#"):
        import_foreign(call.store)
        entry = call.store.operations.numbered(int(ref[1:])) if _NUMBER.fullmatch(ref) else None
    else:
        digest = resolve(call.store, ref).digest
        undone = latest_entry(call.store, digest, "rolled-back") if redo else None
        entry = undone or latest_entry(call.store, digest, "applied")
    if entry is None:
        raise AxiomError(Code.NOT_FOUND, f"{ref} never landed. `axiom-tui log` shows what did.")
    return entry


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
