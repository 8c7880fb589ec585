"""`axiom-tui show`."""

import os
from typing import Any

import click

from axiom_tui.cli import completion, output, plan_text
from axiom_tui.cli.context import CommandContext, project_command
from axiom_tui.cli.options import profile_option
from axiom_tui.cli.plan_rows import assessed
from axiom_tui.model.assessment import Assessment
from axiom_tui.model.operation import commands_of, omissions_of
from axiom_tui.model.states import IN_INBOX
from axiom_tui.review.feedback.comments import comments_on, review_behind
from axiom_tui.review.history.refs import writes_behind
from axiom_tui.review.policy.signers import signers_of
from axiom_tui.review.preview.file_change import FileChange
from axiom_tui.review.preview.preview import Preview, preview_of
from axiom_tui.review.preview.text import diff_text
from axiom_tui.review.state.inbox import Inbox
from axiom_tui.review.state.lifecycle import remember_shown
from axiom_tui.review.state.plan_state import PlanState
from axiom_tui.review.state.refs import resolve
from axiom_tui.store.store import Store
from axiom_tui.verify.results import Fingerprints, result_for


@project_command("show")
@click.argument("ref", shell_complete=completion.any_change)
@profile_option
def show_command(call: CommandContext, ref: str) -> int:
    """Print the purpose, findings and diff of a plan or of unreviewed work.

    REF is the start of a digest from `list`, or a number from `log`, such as '#12'.
    """
    store = call.store
    plan = resolve(store, ref)
    if plan.problem and not plan.bundle:
        raise plan.invalidity()
    if plan.bundle and os.path.isfile(ref):
        store.bundles.add_signatures(plan.bundle)
    remember_shown(store, plan)
    preview = preview_of(store, plan)
    if plan.state in IN_INBOX:
        assessment = assessed(call, plan, preview, Inbox(store).scan())
    else:
        assessment = Assessment(signers=signers_of(call.project, plan))
    if call.as_json:
        call.answer(
            output.plan_summary(store, plan)
            | _details(preview, assessment)
            | _origin(store, plan)
            | _record(store, plan, preview)
        )
        return 0
    for lines in (
        plan_text.heading_lines(store, plan, preview, assessment),
        plan_text.verdict_lines(store, plan, assessment),
        output.diff_lines(preview.files),
    ):
        for line in lines:
            call.write(line)
    return 0


def _origin(store: Store, plan: PlanState) -> dict[str, Any]:
    writes = writes_behind(store, plan)
    return {
        "turns": [turn.to_wire() for turn in plan_text.turns_of(plan, writes)],
        "leftOut": plan.left_out,
        "commands": commands_of(writes),
        "notKept": [each._asdict() for each in omissions_of(writes)],
    }


def _record(store: Store, plan: PlanState, preview: Preview) -> dict[str, Any]:
    if plan.is_sent_back and plan.operation:
        review = review_behind(store, plan.operation)
    else:
        review = None if plan.is_undecided else review_behind(store, plan)
    sent = comments_on(store, review, preview.files)
    result = result_for(store, plan, Fingerprints(store.root))
    return {
        "decisions": [decision.to_wire() for decision in store.decisions.about(plan.digest)],
        "comments": [comment.to_wire() for comment in sent],
        "briefing": plan_text.answer_of(store, plan).feedback,
        "supersededBy": plan_text.successor_of(plan),
        "verifyRun": result and result.to_wire(),
    }


def _details(preview: Preview, assessment: Assessment) -> dict[str, Any]:
    return {
        "intent": preview.intent,
        "report": assessment.report and assessment.report.to_wire(),
        "signals": [signal._asdict() for signal in assessment.signals],
        "signers": [signer._asdict() for signer in assessment.signers],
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
