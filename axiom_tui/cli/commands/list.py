"""`axiom-tui list`."""

from axiom_tui.cli.context import CommandContext, project_command
from axiom_tui.cli.output import plan_summary
from axiom_tui.model.clock import age
from axiom_tui.model.digests import short
from axiom_tui.model.report import Verdict
from axiom_tui.model.wording import count
from axiom_tui.review.policy.assessment import assess
from axiom_tui.review.state.inbox import every_plan
from axiom_tui.review.state.lifecycle import notice
from axiom_tui.review.state.plan_state import PlanState


@project_command("list")
def list_command(call: CommandContext) -> int:
    """List the plans and their states."""
    plans = every_plan(call.store)
    for plan in plans:
        notice(call.store, plan)
    verdicts = {plan.digest: _verdict(call, plan) for plan in plans if plan.state == "pending"}
    summaries = [plan_summary(plan) | {"verdict": verdicts.get(plan.digest)} for plan in plans]
    call.answer({"plans": summaries})
    width = max((len(plan.name) for plan in plans), default=0)
    for plan in plans:
        size = count(len(plan.paths), "file") if plan.paths else ""
        detail = plan.problem.message if plan.problem else f"{size:<8} {age(plan.sealed_at)}"
        if plan.agent:
            detail += f"  from {plan.agent}"
        if verdicts.get(plan.digest, "pass") != "pass":
            detail += f"  checks: {verdicts[plan.digest]}"
        call.say(f"{short(plan.digest)}  {plan.state:<11}  {plan.name:<{width}}  {detail}")
    if not plans:
        call.say("No plans yet. An agent seals one with `axiom-tui compile`.")
    return 0


def _verdict(call: CommandContext, plan: PlanState) -> Verdict:
    report = assess(call.project, plan).report
    return report.verdict if report else "pass" if plan.undo else "error"
