"""`rollback` and `recover`."""

import click

from axiom_tui.cli import printing
from axiom_tui.cli.entry import REFUSED
from axiom_tui.cli.options import confirm_option, reason_option
from axiom_tui.cli.verb import Call, mandate_to_write, verb
from axiom_tui.model.digests import short
from axiom_tui.model.wording import count
from axiom_tui.review.preview import preview_undo
from axiom_tui.review.refs import resolve
from axiom_tui.review.undo import RollbackResult, recover, take_back, undo_of, unrecoverable


@verb("rollback")
@click.argument("ref")
@confirm_option
@click.option("--dry-run", is_flag=True, help="Print the undo and the digest to confirm.")
@reason_option
def rollback_verb(call: Call, ref: str, confirm: str | None, dry_run: bool, message: str) -> int:
    """Take back an applied plan, wholly or not at all."""
    standing = resolve(call.store, ref)
    if dry_run:
        result = _dry_run(call, standing.digest)
    else:
        with mandate_to_write(call, message) as mandate:
            result = take_back(call.store, standing.digest, confirm, mandate)
    call.answer(result.to_wire())
    sentences = {
        "rolled-back": f"Rolled back {standing.name}: {count(len(result.changes), 'file')}.",
        "dry-run": f"Nothing was written. To roll it back, pass --confirm {standing.digest}",
        "noop": f"{standing.name} is rolled back already. Nothing was written.",
    }
    call.say(sentences[result.status])
    return 0


def _dry_run(call: Call, digest: str) -> RollbackResult:
    undo = undo_of(call.store, digest)
    if undo is None:
        return RollbackResult(digest, "noop", [])
    for line in [*printing.diff_lines(preview_undo(call.store, undo).files), ""][1:]:
        call.write(line)
    undo.require_possible(call.store)
    return RollbackResult(digest, "dry-run", undo.changes)


@verb("recover")
@reason_option
def recover_verb(call: Call, message: str) -> int:
    """Finish undoing an interrupted apply."""
    with mandate_to_write(call, message) as mandate:
        recovered = recover(call.store, mandate)
    documents = [
        {"manifestDigest": each.digest, "restored": each.restored, "rescued": each.rescued}
        for each in recovered
    ]
    faults = unrecoverable(call.store)
    left = [{"manifestDigest": each, "error": fault.to_wire()} for each, fault in faults.items()]
    call.answer({"recovered": documents, "unrecoverable": left})
    for each in recovered:
        call.say(f"Recovered {short(each.digest)}: {count(len(each.restored), 'file')} restored.")
        for path, place in each.rescued.items():
            call.say(f"{path} was edited after the crash. That version is now at {place}")
    for digest, fault in faults.items():
        call.say(f"{short(digest)} may be half written and cannot be recovered. {fault}", "red")
    if not recovered and not faults:
        call.say("Nothing was interrupted.")
    return REFUSED if faults else 0
