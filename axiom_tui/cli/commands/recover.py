"""`axiom-tui recover`."""

from axiom_tui.cli.context import Call, mandate_to_write, verb
from axiom_tui.cli.main import REFUSED
from axiom_tui.cli.options import reason_option
from axiom_tui.model.digests import short
from axiom_tui.model.wording import count
from axiom_tui.review.undo.recover import recover, unrecoverable


@verb("recover")
@reason_option
def recover_verb(call: Call, message: str) -> int:
    """Finish undoing an interrupted apply."""
    call.require_reviewer()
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
