"""`axiom-tui show`."""

from dataclasses import replace
from typing import Any

import click

from axiom_tui.cli import output
from axiom_tui.cli.context import CommandContext, project_command
from axiom_tui.cli.options import profile_option
from axiom_tui.cli.output import plan_summary
from axiom_tui.model.operation import Operation, commands_of, omissions_of
from axiom_tui.model.report import Assessment
from axiom_tui.model.states import IN_INBOX
from axiom_tui.model.turn import Turn
from axiom_tui.review.feedback.comments import comments_on, review_behind
from axiom_tui.review.feedback.wait import Answer, answer_for
from axiom_tui.review.history.descriptions import amendments_in_words, intent_of, who_decided
from axiom_tui.review.history.refs import numbered_entry, writes_behind
from axiom_tui.review.policy.assessment import assess
from axiom_tui.review.preview.file_change import FileChange
from axiom_tui.review.preview.preview import Preview, preview_of
from axiom_tui.review.preview.text import diff_text
from axiom_tui.review.signals.collect import signals_of
from axiom_tui.review.signals.files import overlap_signals
from axiom_tui.review.state.inbox import Inbox
from axiom_tui.review.state.lifecycle import remember_shown
from axiom_tui.review.state.plan_state import PlanState
from axiom_tui.review.state.refs import resolve
from axiom_tui.store.store import Store
from axiom_tui.verify.results import Fingerprints, result_for


@project_command("show")
@click.argument("ref")
@profile_option
def show_command(call: CommandContext, ref: str) -> int:
    """Print the purpose, findings and diff of a plan or of unreviewed work.

    REF can also be an entry of `log`, such as '#12', which stands for its plan.
    """
    if ref.startswith("#"):
        ref = numbered_entry(call.store, ref).digest or ref
    plan = resolve(call.store, ref)
    if plan.problem and not plan.bundle:
        raise plan.invalidity()
    remember_shown(call.store, plan)
    preview = preview_of(call.store, plan)
    assessment = Assessment()
    if plan.state in IN_INBOX:
        assessment = assess(call.project, plan)
        signals = signals_of(preview) + overlap_signals(plan, Inbox(call.store).scan())
        assessment = replace(assessment, signals=assessment.signals + signals)
    result = result_for(call.store, plan, Fingerprints(call.store.root))
    writes = writes_behind(call.store, plan)
    if call.as_json:
        record = _record(call, plan, preview) | {"verifyRun": result and result.to_wire()}
        call.answer(
            plan_summary(call.store, plan)
            | _details(preview, assessment)
            | _origin(plan, writes)
            | record
        )
        return 0
    call.say(f"{plan.name}  {plan.state}", "bold")
    call.say(plan.digest)
    _print_origin(call, plan, writes)
    if not plan.is_work:
        for line in output.quoted(intent_of(preview)):
            call.write(line)
    _print_record(call, plan)
    _print_assessment(call, assessment)
    if result:
        call.say(f"Verify run {result.run.id}: {result.sentence}")
    for line in output.diff_lines(preview.files):
        call.write(line)
    return 0


def _turns(plan: PlanState, writes: list[Operation]) -> list[Turn]:
    turns = [*(each.turn for each in writes), plan.turn]
    return list({turn.id: turn for turn in turns if turn}.values())


def _origin(plan: PlanState, writes: list[Operation]) -> dict[str, Any]:
    return {
        "turns": [turn.to_wire() for turn in _turns(plan, writes)],
        "leftOut": plan.left_out,
        "commands": commands_of(writes),
        "notKept": [each._asdict() for each in omissions_of(writes)],
    }


def _print_origin(call: CommandContext, plan: PlanState, writes: list[Operation]) -> None:
    for turn in _turns(plan, writes):
        call.say(output.turn_heading(turn))
        for line in output.prompt_lines(turn):
            call.write(line)
    for command in commands_of(writes):
        for line in output.command_lines(command):
            call.write(line)
    if plan.workspace:
        call.say(f"{plan.agent} {output.workspace_words(call.store, plan)}")
    for sentence in plan.left_out:
        call.say(f"Left out: {sentence}", "yellow")
    if plan.work is None:  # otherwise they are among the signals
        for omission in omissions_of(writes):
            call.say(str(omission), "yellow")


def _answer(store: Store, plan: PlanState) -> Answer:
    """Unreviewed work has one only while it is as it was sent back."""
    return Answer(plan) if plan.work and not plan.is_sent_back else answer_for(store, plan.digest)


def _record(call: CommandContext, plan: PlanState, preview: Preview) -> dict[str, Any]:
    store = call.store
    if plan.is_sent_back and plan.operation:
        review = review_behind(store, plan.operation)
    else:
        review = None if plan.is_undecided else review_behind(store, plan)
    sent = comments_on(store, review, preview.files)
    return {
        "decisions": [decision.to_wire() for decision in store.decisions.about(plan.digest)],
        "comments": [comment.to_wire() for comment in sent],
        "briefing": _answer(store, plan).feedback,
        "supersededBy": _successor(plan),
    }


def _print_record(call: CommandContext, plan: PlanState) -> None:
    for decision in call.store.decisions.about(plan.digest):
        call.say(f"{who_decided(decision)} {decision.reason}".rstrip())
    for sentence in amendments_in_words(plan.amendments):
        call.say(sentence)
    if successor := _successor(plan):
        call.say(f"Superseded by {successor}")
    answer = _answer(call.store, plan)
    if answer.feedback not in ("", f"Their reason: {answer.reason}"):
        call.say("The agent is told:")
        for line in output.quoted(answer.feedback):
            call.write(line)


def _successor(plan: PlanState) -> str | None:
    return plan.review.superseded_by if plan.state == "superseded" and plan.review else None


def _print_assessment(call: CommandContext, assessment: Assessment) -> None:
    findings = output.report_lines(assessment.report) if assessment.report else ()
    for line in (*findings, *output.signal_lines(assessment.signals)):
        call.write(line)
    if assessment.blocker:
        call.say(f"Cannot be approved: {assessment.blocker}", "red")


def _details(preview: Preview, assessment: Assessment) -> dict[str, Any]:
    return {
        "intent": preview.intent,
        "report": assessment.report and assessment.report.to_wire(),
        "signals": [signal._asdict() for signal in assessment.signals],
        "obstacle": assessment.blocker and assessment.blocker.to_wire(),
        "files": [_file(file) for file in preview.files],
        "diff": diff_text(preview.files),
    }


def _file(file: FileChange) -> dict[str, Any]:
    diff = file.load()
    return {
        "path": file.path,
        "role": file.role,
        "renamedFrom": file.renamed_from,
        "before": file.before and file.before.sha256,
        "after": file.after and file.after.sha256,
        "added": diff.added,
        "removed": diff.removed,
        "notes": [*file.notes, *filter(None, [file.missing]), *diff.summaries],
    }
