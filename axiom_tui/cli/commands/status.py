"""`axiom-tui status`."""

from axiom_tui.cli.context import CommandContext, project_command
from axiom_tui.cli.output import chain_words
from axiom_tui.model.digests import short
from axiom_tui.model.wording import some
from axiom_tui.review.history.descriptions import who_decided
from axiom_tui.review.maintenance.fsck import StoreStatus, status_of
from axiom_tui.store.db.connection import SCAN_PROBLEM
from axiom_tui.store.review_mode import review_mode


@project_command("status")
def status_command(call: CommandContext) -> int:
    """Print what waits, who holds the lock, and any interruption."""
    call.record_abandoned_turns()
    status, freeze = status_of(call.store), call.store.decisions.freeze()
    unreviewed, mode = len(status.plans("unreviewed")), review_mode(call.store.data)
    scan_problem = call.store.database.recall(SCAN_PROBLEM) or None
    call.answer(
        {
            "root": str(call.project.root),
            "dataDir": str(call.store.data.root),
            "waiting": len(status.plans("pending", "stale")),
            "unreviewed": unreviewed,
            "reviewMode": mode,
            "scanProblem": scan_problem,
            "interrupted": [plan.digest for plan in status.plans("interrupted")],
            "invalid": [plan.digest for plan in status.plans("invalid")],
            "lock": status.lock and status.lock.to_wire(),
            "queue": [ticket.to_wire() for ticket in status.queue],
            "intents": [each.to_wire() | {"paths": each.paths} for each in status.intents],
            "chain": status.chain.to_wire(),
            "freeze": freeze and freeze.to_wire(),
        }
    )
    pending, stale = len(status.plans("pending")), len(status.plans("stale"))
    call.say(f"Root:    {call.project.root}")
    call.say(f"Data:    {call.store.data.shown('').rstrip('/')}")
    call.say(f"Waiting: {pending} pending, {stale} stale, {unreviewed} unreviewed")
    call.say(f"Review:  each {mode}")
    call.say(f"Lock:    {_lock_words(status)}")
    for intent in status.intents:
        call.say(f"Claimed: {some(intent.paths)}, by process {intent.to_wire()['pid']}")
    call.say(f"Chain:   {chain_words(status.chain)}")
    if scan_problem:
        call.say(scan_problem, "red")
    if freeze:
        call.say(f"{who_decided(freeze)} Reason: {freeze.reason}", "red")
    for plan in status.plans("interrupted"):
        call.say(f"{plan.name} was interrupted. Run `axiom-tui recover`.", "red")
    for plan in status.plans("diverged"):
        call.say(f"{plan.name} diverged. See `axiom-tui show {short(plan.digest)}`.", "red")
    for plan in status.plans("invalid"):
        call.say(f"{plan.name} is invalid. {plan.invalidity()}", "red")
    return 0


def _lock_words(status: StoreStatus) -> str:
    if status.lock is None:
        return "free"
    holder = status.lock.to_wire()
    words = f"held by process {holder['pid']} on {holder['host']} since {holder['since']}"
    return words + (f", {len(status.queue)} queued" if status.queue else "")
