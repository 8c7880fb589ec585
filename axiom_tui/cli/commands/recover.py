"""`axiom-tui recover`."""

import click

from axiom_tui.cli.context import CommandContext, project_command, write_context
from axiom_tui.cli.main import REFUSED
from axiom_tui.cli.options import reason_option
from axiom_tui.engine.write.branch import BRANCH_NOTE
from axiom_tui.model.digests import short
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.model.wording import count
from axiom_tui.review.undo.recover import recover, unrecoverable


@project_command("recover")
@click.option(
    "--new-database", is_flag=True, help="Go on without the decisions of a lost database."
)
@reason_option
def recover_command(call: CommandContext, new_database: bool, message: str) -> int:
    """Finish undoing an interrupted apply."""
    call.require_reviewer()
    if new_database:
        _start_anew(call)
    was_branching = bool(call.store.data.stat_key(BRANCH_NOTE))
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
    if was_branching:
        call.say("Cleared up after an interrupted commit to a branch. `log` has it if it landed.")
    elif not recovered and not errors:
        call.say("Nothing was interrupted.")
    return REFUSED if errors else 0


def _start_anew(call: CommandContext) -> None:
    try:
        call.store.database.require_on_disk()
    except AxiomError as error:
        if error.details.get("reason") != "database":
            raise
        call.store.database.start_anew()
        call.say(
            "The database is new. Earlier rejections, and any freeze, no longer hold.", "yellow"
        )
    else:
        raise AxiomError(Code.CONFLICT, "The database is whole. Leave out --new-database.")
