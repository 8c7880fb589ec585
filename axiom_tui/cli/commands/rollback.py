"""`axiom-tui rollback`."""

from typing import Any

import click

from axiom_tui.cli import output
from axiom_tui.cli.context import Call, mandate_to_write, verb
from axiom_tui.cli.options import confirm_option, reason_option
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.model.wording import count
from axiom_tui.review.history.log import Entry, whole_history
from axiom_tui.review.preview.text import diff_text
from axiom_tui.review.state.refs import resolve
from axiom_tui.review.undo.apply import RollbackResult, Wish, carry_out, latest_entry
from axiom_tui.review.undo.plan import Strategy
from axiom_tui.review.undo.preview import Offer, offer_undo


@verb("rollback")
@click.argument("ref")
@confirm_option
@click.option("--dry-run", is_flag=True, help="Print the undo and the digest to confirm.")
@click.option("--and-later", is_flag=True, help="Also take back every later change, in one step.")
@click.option("--merge", is_flag=True, help="Keep the edits made since. A conflict writes nothing.")
@click.option("--force", is_flag=True, help="Overwrite the edits made since, after saving them.")
@click.option("--redo", is_flag=True, help="Take back the plan's rollback instead.")
@reason_option
def rollback_verb(
    call: Call,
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
    wish, digest = Wish(entry, strategy, and_later), entry.digest or ""
    offer = None if redo and entry.event == "applied" else offer_undo(call.store, wish)
    redo = redo or (entry.event == "rolled-back" and not and_later)
    if offer is None or (offer.overtaken and offer.edited and strategy == "refuse"):
        call.answer(_document(RollbackResult(digest, digest, "noop"), None))
        state = "not rolled back" if redo else "rolled back already"
        call.say(f"{offer.obstacle}" if offer else f"{entry.name} is {state}.")
        call.say("Nothing was written.")
        return 0
    if dry_run or offer.obstacle:
        _show(call, offer)
    if offer.obstacle:
        raise offer.obstacle
    if dry_run:
        result = RollbackResult(digest, offer.preview.digest, "dry-run", offer.changes)
        news = f"Nothing was written. To do this, pass --confirm {result.confirm_digest}"
    else:
        with mandate_to_write(call, message) as mandate:
            result = carry_out(call.store, wish, confirm, mandate, offer.changes)
        later = f" and {count(len(offer.taken) - 1, 'later change')}" if offer.taken[1:] else ""
        files = count(len(result.changes), "file")
        news = f"{'Redid' if redo else 'Rolled back'} {entry.name}{later}: {files}."
    call.answer(_document(result, offer))
    for remark in offer.remarks:
        call.say(remark, "yellow")
    for path, place in result.rescued.items():
        call.say(f"The edited {path} is now at {place}")
    call.say(news)
    return 0


def _entry(call: Call, ref: str, redo: bool) -> Entry:
    if ref.startswith("#"):
        entry = next((each for each in whole_history(call.store) if f"#{each.seq}" == ref), None)
    else:
        digest = resolve(call.store, ref).digest
        undone = latest_entry(call.store, digest, "rolled-back") if redo else None
        entry = undone or latest_entry(call.store, digest, "applied")
    if entry is None:
        raise AxiomError(Code.NOT_FOUND, f"{ref} never landed. `axiom-tui log` shows what did.")
    return entry


def _show(call: Call, offer: Offer) -> None:
    if offer.taken[1:]:
        call.say(f"This takes back {', '.join(offer.taken)}.")
    for line in [*output.diff_lines(offer.preview.files), ""][1:]:
        call.write(line)
    if offer.obstacle:
        for remark in offer.remarks:
            call.say(remark, "yellow")
        offer.obstacle.details |= {
            "diff": diff_text(offer.preview.files),
            "warnings": offer.remarks,
        }


def _document(result: RollbackResult, offer: Offer | None) -> dict[str, Any]:
    diff = {"diff": diff_text(offer.preview.files)} if offer and result.status == "dry-run" else {}
    return result.to_wire() | {"warnings": list(offer.remarks) if offer else []} | diff
