"""`axiom-tui list`."""

from dataclasses import replace

import click

from axiom_tui.cli.context import CommandContext, project_command
from axiom_tui.cli.output import plan_summary
from axiom_tui.cli.plan_rows import row_lines
from axiom_tui.model.operation import plain_title
from axiom_tui.model.report import Verdict
from axiom_tui.review.policy.assessment import assess
from axiom_tui.review.state.inbox import Inbox, every_plan
from axiom_tui.review.state.lifecycle import notice
from axiom_tui.review.state.plan_state import PlanState
from axiom_tui.store.store import Store


@project_command("list")
@click.option("-a", "--all", "with_decided", is_flag=True, help="Also list what was decided.")
def list_command(call: CommandContext, with_decided: bool) -> int:
    """List the plans and the unreviewed work that wait for you.

    --json always lists every plan.
    """
    call.record_abandoned_turns()
    store, is_whole = call.store, with_decided or call.as_json
    plans = every_plan(store) if is_whole else Inbox(store, patience=0).scan_all()
    for plan in plans:
        notice(store, plan)
    if call.as_json:
        summaries = [
            plan_summary(store, plan) | {"verdict": _verdict(call, plan)} for plan in plans
        ]
        call.answer({"plans": summaries})
        return 0
    decided = (plan for plan in plans if not (plan.in_inbox or _is_internal(store, plan)))
    plans = [plan for plan in plans if plan.in_inbox] + [_named(store, plan) for plan in decided]
    for line in row_lines(call, plans):
        call.write(line)
    if plans:
        return 0
    if with_decided or not store.operations.history(1):
        call.say("No plans yet. To have an agent make one: `axiom-tui run -- claude`.")
    else:
        call.say("Nothing waits. `axiom-tui list --all` lists what was decided.")
    return 0


def _is_internal(store: Store, plan: PlanState) -> bool:
    """We make a plan of an undo, and of a tool's write that diverged. `log` has those."""
    write = store.operations.latest_attempt(plan.digest)
    if write is None or write.about:  # a redo applies the original plan again
        return False
    return bool(write.undoes or (write.decision and write.decision.action == "diverge"))


def _named(store: Store, plan: PlanState) -> PlanState:
    """A decided plan is read without its intent, which has the words for a made-up name."""
    intent = (store.plan_index.plan(plan.digest) or {}).get("intent")
    return replace(plan, plain_name=plain_title(plan.name, intent))


def _verdict(call: CommandContext, plan: PlanState) -> Verdict | None:
    if plan.state not in ("pending", "unreviewed"):
        return None
    report = assess(call.project, plan).report
    return report.verdict if report else "pass" if plan.undo else "error"
