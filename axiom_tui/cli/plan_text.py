"""All that a person reads about one plan before deciding. Each line is safe to print."""

from collections.abc import Iterator

from axiom_tui.cli import output
from axiom_tui.cli.context import paint
from axiom_tui.cli.plan_rows import conflicts_of, stale_advice
from axiom_tui.diff.visible import visible
from axiom_tui.model.assessment import Assessment, unreported
from axiom_tui.model.operation import Operation, commands_of, omissions_of
from axiom_tui.model.turn import Turn
from axiom_tui.review.feedback.wait import Answer, answer_for
from axiom_tui.review.history.descriptions import amendments_in_words, intent_of, who_decided
from axiom_tui.review.history.refs import writes_behind
from axiom_tui.review.preview.preview import Preview
from axiom_tui.review.state.plan_state import PlanState
from axiom_tui.review.state.status import status_of
from axiom_tui.store.store import Store
from axiom_tui.verify.results import Fingerprints, result_for


def heading_lines(
    store: Store, plan: PlanState, preview: Preview, assessment: Assessment
) -> Iterator[str]:
    """What it is, where it came from, and what was decided about it."""
    status = status_of(plan, assessment, conflicts_of(store, plan))
    yield _line(f"{output.name_of(plan)}  {status}", "bold")
    yield _line(plan.digest)
    yield from _origin_lines(store, plan)
    if not plan.is_work:
        yield from output.quoted(intent_of(preview))
    if plan.branch_request:
        yield from (_line(each, "yellow") for each in plan.branch_request.sentences())
    yield from _record_lines(store, plan)


def verdict_lines(store: Store, plan: PlanState, assessment: Assessment) -> Iterator[str]:
    """What the diff does not show: findings, signals, omissions and the tests' result."""
    for sentence in plan.left_out:
        yield _line(f"Left out: {sentence}", "yellow")
    yield from map(_line, amendments_in_words(plan.amendments))
    yield from output.report_lines(assessment.report) if assessment.report else ()
    yield from output.signal_lines(assessment.signals)
    yield from output.signer_lines(unreported(assessment.signers, assessment.report))
    if plan.state == "stale":
        yield _line(stale_advice(plan, conflicts_of(store, plan)), "yellow")
    elif assessment.blocker:
        yield _line(f"Cannot be approved: {assessment.blocker}", "red")
    if result := result_for(store, plan, Fingerprints(store.root)):
        yield _line(f"Verify run {result.run.id}: {result.sentence}")


def turns_of(plan: PlanState, writes: list[Operation]) -> list[Turn]:
    turns = [*(each.turn for each in writes), plan.turn]
    return list({turn.id: turn for turn in turns if turn}.values())


def answer_of(store: Store, plan: PlanState) -> Answer:
    """Unreviewed work has one only while it is as it was sent back."""
    return Answer(plan) if plan.work and not plan.is_sent_back else answer_for(store, plan.digest)


def successor_of(plan: PlanState) -> str | None:
    return plan.review.superseded_by if plan.state == "superseded" and plan.review else None


def _origin_lines(store: Store, plan: PlanState) -> Iterator[str]:
    writes = writes_behind(store, plan)
    for turn in turns_of(plan, writes):
        yield _line(output.turn_heading(turn))
        yield from output.prompt_lines(turn)
    for command in commands_of(writes):
        yield from output.command_lines(command)
    if plan.workspace:
        works = ", still working" if output.is_still_working(store, plan) else ""
        yield _line(f"{plan.agent} in the workspace {plan.workspace}{works}")
    if plan.work is None:  # otherwise they are among the signals
        yield from (_line(str(omission), "yellow") for omission in omissions_of(writes))


def _record_lines(store: Store, plan: PlanState) -> Iterator[str]:
    for decision in store.decisions.about(plan.digest):
        yield _line(f"{who_decided(decision)} {decision.reason}".rstrip())
    if successor := successor_of(plan):
        yield _line(f"Superseded by {successor}")
    answer = answer_of(store, plan)
    if answer.feedback not in ("", f"Their reason: {answer.reason}"):
        yield "The agent is told:"
        yield from output.quoted_output(answer.feedback)


def _line(text: str, colour: str | None = None) -> str:
    return paint(visible(text), colour)
