"""`axiom-tui recover`."""

from axiom_tui.cli.context import CommandContext, project_command, write_context
from axiom_tui.cli.main import REFUSED
from axiom_tui.cli.options import reason_option
from axiom_tui.model.digests import short
from axiom_tui.model.wording import count
from axiom_tui.review.undo.recover import recover, unrecoverable


@project_command("recover")
@reason_option
def recover_command(call: CommandContext, message: str) -> int:
    """Finish undoing an interrupted apply."""
    call.require_reviewer()
    with write_context(call, message) as context:
        recovered = recover(call.store, context)
    documents = [
        {"manifestDigest": each.digest, "restored": each.restored, "rescued": each.rescued}
        for each in recovered
    ]
    errors = unrecoverable(call.store)
    left = [{"manifestDigest": each, "error": error.to_wire()} for each, error in errors.items()]
    call.answer({"recovered": documents, "unrecoverable": left})
    for each in recovered:
        call.say(f"Recovered {short(each.digest)}: {count(len(each.restored), 'file')} restored.")
        for path, place in each.rescued.items():
            call.say(f"{path} was edited after the crash. That version is now at {place}")
    for digest, error in errors.items():
        call.say(f"{short(digest)} may be half written and cannot be recovered. {error}", "red")
    if not recovered and not errors:
        call.say("Nothing was interrupted.")
    return REFUSED if errors else 0
