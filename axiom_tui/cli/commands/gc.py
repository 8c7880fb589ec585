"""`axiom-tui gc`."""

import re

import click

from axiom_tui.cli.context import CommandContext, project_command, write_context
from axiom_tui.cli.launch import at_terminal
from axiom_tui.cli.main import REFUSED
from axiom_tui.cli.options import reason_option
from axiom_tui.model.clock import seconds_in
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.model.wording import count
from axiom_tui.review.history.descriptions import local_time
from axiom_tui.review.maintenance.gc import GcLimits, GcPlan, limits_from, plan_pruning, prune

_UNITS = {"": 1, "k": 1024, "m": 1024**2, "g": 1024**3}
_SIZE = re.compile(r"(\d{1,12}(?:\.\d+)?) ?(?:([kmg])i?)?b?", re.ASCII | re.IGNORECASE)


@project_command("gc")
@click.option("--older-than", metavar="AGE", help="Prune copies unused for this long, such as 90d.")
@click.option("--max-size", metavar="SIZE", help="Prune the oldest until this fits, such as 500M.")
@click.option("--dry-run", is_flag=True, help="Only say what would go.")
@click.option("--yes", is_flag=True, help="Do not ask.")
@reason_option
def gc_command(
    call: CommandContext,
    older_than: str | None,
    max_size: str | None,
    dry_run: bool,
    yes: bool,
    message: str,
) -> int:
    """Prune old file copies, after saying what could no longer be undone."""
    if not dry_run:
        call.require_reviewer()
    limits = _limits(older_than, max_size)
    pruning = plan_pruning(call.store, limits)
    _tell_the_cost(call, pruning)
    wanted = bool(pruning.hashes) and not dry_run
    agreed = wanted and (yes or _agrees(call))
    if agreed:
        with write_context(call, message) as context:
            prune(call.store, limits, pruning, context)
    status = "dry-run" if dry_run else "pruned" if agreed else "noop"
    call.answer(pruning.to_wire() | {"status": status})
    call.say("Pruned." if agreed else "Nothing was pruned.")
    return REFUSED if wanted and not agreed else 0


def _limits(older_than: str | None, max_size: str | None) -> GcLimits:
    if older_than is None and max_size is None:
        raise AxiomError(Code.USAGE, "Say what to prune: --older-than 90d, or --max-size 500M.")
    seconds = None if older_than is None else seconds_in(older_than)
    if older_than is not None and seconds is None:
        raise AxiomError(Code.USAGE, "--older-than takes an age such as 12h, 90d or 8w.")
    if max_size is None:
        return limits_from(seconds, None)
    size = _SIZE.fullmatch(max_size)
    if size is None:
        raise AxiomError(Code.USAGE, "--max-size takes a size such as 800K, 500M or 2G.")
    unit = _UNITS[(size[2] or "").lower()]
    return limits_from(seconds, int(float(size[1]) * unit))


def _tell_the_cost(call: CommandContext, pruning: GcPlan) -> None:
    versions, freed = count(len(pruning.hashes), "file version"), count(pruning.freed_bytes, "byte")
    call.say(f"{versions} would go, which frees {freed} and keeps {pruning.kept_bytes:,}.")
    if pruning.lost:
        call.say("These could no longer be undone, unless a bundle or git has their old content:")
    for entry in pruning.lost:
        call.say(f"  {local_time(entry.at)} {entry.kind:<11} {entry.label}", "yellow")


def _agrees(call: CommandContext) -> bool:
    if call.as_json or not at_terminal():
        message = "Pruning cannot be undone. Read the cost with --dry-run, then pass --yes."
        raise AxiomError(Code.USAGE, message)
    try:
        return click.confirm("Prune them?")
    except click.Abort:
        return False
