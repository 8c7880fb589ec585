"""`axiom-tui status`."""

from collections.abc import Iterator

from axiom_tui.agents.wired_projects import wired_projects
from axiom_tui.cli.context import CommandContext, project_command
from axiom_tui.cli.output import name_of
from axiom_tui.model.digests import short
from axiom_tui.model.wording import count, some
from axiom_tui.review.history.commits.standing import standing_of
from axiom_tui.review.history.descriptions import who_decided
from axiom_tui.review.maintenance.fsck import StoreStatus, status_of
from axiom_tui.store.axiom.leases import Lease
from axiom_tui.store.db.connection import SCAN_PROBLEM
from axiom_tui.store.policy_files import has_layers
from axiom_tui.store.review_mode import review_mode


@project_command("status")
def status_command(call: CommandContext) -> int:
    """Say what waits, and whether anything is wrong."""
    call.record_abandoned_turns()
    status, freeze = status_of(call.store), call.store.decisions.freeze()
    unreviewed, mode = len(status.plans("unreviewed")), review_mode(call.store.data)
    scan_problem = call.store.database.recall(SCAN_PROBLEM) or None
    uncommitted = standing_of(call.store).approvals_to_commit
    call.answer(
        {
            "root": str(call.project.root),
            "dataDir": str(call.store.data.root),
            "waiting": len(status.plans("pending", "stale")),
            "unreviewed": unreviewed,
            "uncommitted": uncommitted,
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
    call.say(f"Root:    {call.project.root}")
    call.say(f"Data:    {call.store.data.shown('').rstrip('/')}")
    if wired_projects(str(call.project.root)):
        call.say(f"Review:  each {mode}")
    call.say(f"Waiting: {_waiting(status)}")
    if uncommitted:
        call.say(f"Commit:  {count(uncommitted, 'approved change')}. Run `axiom-tui commit`.")
    if status.lock:
        call.say(f"Lock:    {_lock_words(status.lock, len(status.queue))}")
    for intent in status.intents:
        call.say(f"Claimed: {some(intent.paths)}, by process {intent.to_wire()['pid']}")
    if freeze:
        call.say(f"{who_decided(freeze)} Reason: {freeze.reason}", "red")
    for problem in filter(None, [scan_problem, *_problems(status), *_policy_problems(call)]):
        call.say(problem, "red")
    return 0


def _waiting(status: StoreStatus) -> str:
    plans, stale = len(status.plans("pending", "stale")), len(status.plans("stale"))
    sessions = len(status.plans("unreviewed"))
    parts = [count(plans, "plan") + (f" ({stale} stale)" if stale else "")] if plans else []
    parts += [f"unreviewed work of {count(sessions, 'session')}"] if sessions else []
    return ", and ".join(parts) or "nothing"


def _lock_words(lock: Lease, queued: int) -> str:
    holder = lock.to_wire()
    words = f"held by process {holder['pid']} on {holder['host']} since {holder['since']}"
    return words + (f", {queued} queued" if queued else "")


def _policy_problems(call: CommandContext) -> list[str]:
    if call.as_json or not has_layers(str(call.store.root)):
        return []
    from axiom_tui.agents.setup.policy import why_nothing_can_pass  # the checks are slow to load

    return why_nothing_can_pass(call.project)


def _problems(status: StoreStatus) -> Iterator[str]:
    if status.chain.error:
        yield f"The history is damaged: {status.chain.error}. Run `axiom-tui verify`."
    for plan in status.plans("interrupted"):
        yield f"{name_of(plan)} was interrupted. Run `axiom-tui recover`."
    for plan in status.plans("diverged"):
        show = f"axiom-tui show {short(plan.digest)}"
        yield f"{name_of(plan)} was not written as approved. See `{show}`."
    for plan in status.plans("invalid"):
        yield f"{name_of(plan)} is invalid. {plan.invalidity()}"
