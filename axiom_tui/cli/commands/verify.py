"""`axiom-tui verify`."""

from axiom_tui.cli.context import CommandContext, project_command
from axiom_tui.cli.main import REFUSED
from axiom_tui.model.wording import count
from axiom_tui.review.history.descriptions import local_time
from axiom_tui.review.maintenance.fsck import verify


@project_command("verify")
def verify_command(call: CommandContext) -> int:
    """Check the history, the stored plans and the saved files for damage."""
    verification = verify(call.store)
    call.answer(verification.to_wire())
    for path, message, _ in verification.damage:
        call.say(f"{path}: {message}", "red")
    if entry := verification.first_bad:
        name = entry.label or entry.event
        call.say(f"The first bad entry is {name}, of {local_time(entry.at)}.", "red")
    counts = ", ".join(f"{what} {number:,}" for what, number in verification.counts.items())
    call.say(f"Checked: {counts}.")
    problems = len(verification.damage)
    call.say(f"{count(problems, 'problem')}." if problems else "Everything is whole.")
    return REFUSED if problems else 0
