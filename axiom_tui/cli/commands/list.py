"""`axiom-tui list`."""

from collections.abc import Iterator

from axiom_tui.cli.context import CommandContext, project_command
from axiom_tui.cli.output import line_counts, plan_summary, workspace_words
from axiom_tui.model.clock import age
from axiom_tui.model.digests import short
from axiom_tui.model.report import Verdict
from axiom_tui.model.wording import count, shortened
from axiom_tui.review.policy.assessment import assess
from axiom_tui.review.preview.preview import line_counts_of
from axiom_tui.review.state.inbox import every_plan
from axiom_tui.review.state.lifecycle import notice
from axiom_tui.review.state.plan_state import PlanState

_LONGEST_TITLE = 50


@project_command("list")
def list_command(call: CommandContext) -> int:
    """List the plans and the unreviewed work, with their states."""
    call.record_abandoned_turns()
    plans = every_plan(call.store)
    for plan in plans:
        notice(call.store, plan)
    checked = [plan for plan in plans if plan.state in ("pending", "unreviewed")]
    verdicts = {plan.digest: _verdict(call, plan) for plan in checked}
    if call.as_json:
        summaries = [
            plan_summary(call.store, plan) | {"verdict": verdicts.get(plan.digest)}
            for plan in plans
        ]
        call.answer({"plans": summaries})
        return 0
    width = max((len(_title(plan)) for plan in plans), default=0)
    for plan in plans:
        details = "  ".join(_details(call, plan, verdicts.get(plan.digest, "pass")))
        call.say(f"{short(plan.digest)}  {plan.state:<11}  {_title(plan):<{width}}  {details}")
    if not plans:
        call.say("No plans yet. To have an agent make one: `axiom-tui run -- claude`.")
    return 0


def _title(plan: PlanState) -> str:
    return shortened(plan.title, _LONGEST_TITLE) if plan.turn and plan.turn.title else plan.name


def _details(call: CommandContext, plan: PlanState, verdict: Verdict) -> Iterator[str]:
    size = count(len(plan.paths), "file") if plan.paths else ""
    yield plan.problem.message if plan.problem else f"{size:<8} {age(plan.sealed_at)}"
    if counts := _line_counts(call, plan):
        yield line_counts(*counts)
    if plan.title != plan.name and (plan.work is None or plan.work.is_held):
        yield plan.name  # a turn's plans all have its title
    if plan.agent:
        yield f"from {plan.agent}"
    if plan.workspace:
        yield workspace_words(call.store, plan)
    if plan.is_sent_back:
        yield "sent back"
    if verdict != "pass":
        yield f"checks: {verdict}"


def _line_counts(call: CommandContext, plan: PlanState) -> tuple[int, int] | None:
    if plan.is_undecided:
        return line_counts_of(call.store, plan)
    return plan.operation.line_counts if plan.operation else None


def _verdict(call: CommandContext, plan: PlanState) -> Verdict:
    report = assess(call.project, plan).report
    return report.verdict if report else "pass" if plan.undo else "error"
