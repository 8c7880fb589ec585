"""All that the reviewer has to say with a decision, as the agent reads it."""

from collections.abc import Sequence

from axiom_tui.engine.write.past import find_content
from axiom_tui.model.change import Amendment
from axiom_tui.model.decision import Decision
from axiom_tui.model.feedback import Comment
from axiom_tui.model.verify_run import VerifyRun
from axiom_tui.model.wording import some
from axiom_tui.review.edit.amend import net_amendments, proposed_versions
from axiom_tui.review.feedback.comments import as_markdown, comments_on
from axiom_tui.review.preview.file_change import FileChange
from axiom_tui.review.preview.preview import preview_of
from axiom_tui.review.preview.text import fenced
from axiom_tui.review.privacy.private_files import Privacy
from axiom_tui.review.state.plan_state import PlanState
from axiom_tui.store.db.reviews import Review
from axiom_tui.store.store import Store

STUCK_AFTER = 2
RETHINK = (
    "Your edits have been refused at least twice in a row. Stop and rethink: do not send another "
    "variation of the same change. Read the reasons again, or ask your user what they want."
)

_DECIDED = ("applied", "branched", "rejected", "dismissed", "rolled-back", "overwritten")
_MOST_NAMED = 50
_MOST_DIFF_BYTES = 3000
_MOST_OUTPUT_LINES = 60
_MOST_OUTPUT_CHARACTERS = 3000


def is_stuck(store: Store, session: str | None) -> bool:
    return session is not None and store.reviews.refusals_in_a_row(session) >= STUCK_AFTER


def count_refusal(store: Store, digest: str) -> str:
    """For when an agent is told that its plan fails the checks. Gives what to tell it besides."""
    review = store.reviews.latest(digest)
    if review is None:
        return ""
    store.reviews.count_refusal(review.id)
    return RETHINK if is_stuck(store, review.session) else ""


def feedback_on(store: Store, plan: PlanState, decision: Decision | None) -> str:
    """Empty where the state says it all."""
    review = plan.review
    # A plan can diverge with nobody's decision, and then its comments are still drafts.
    is_decided = plan.state in _DECIDED or (plan.state == "diverged" and decision is not None)
    if review is None or not is_decided:
        return ""
    reason = decision.reason if decision and decision.actor.via != "auto" else ""
    amended = []
    if plan.state in ("applied", "branched") and plan.amendments:
        steps = net_amendments(plan.amendments)
        amended = [_what_landed(plan), *(_told(store, plan, each) for each in steps)]
    files = preview_of(store, plan).files if store.comments.on(review.id) else []
    return reviewers_words(store, review, reason, files, plan.state == "rejected", amended)


def reviewers_words(
    store: Store,
    review: Review,
    reason: str,
    files: list[FileChange],
    is_rejection: bool,
    amended: Sequence[str] = (),
) -> str:
    """`files` are those that the comments are on."""
    parts = [*([f"Their reason: {reason}"] if reason else []), *amended]
    if comments := comments_on(store, review.id, files):
        parts += ["Their comments:", as_markdown(_safely_quoted(store, each) for each in comments)]
    if run := store.verify_runs.sent_with(review.id):
        parts.append(_run_in_words(run))
    if is_rejection and is_stuck(store, review.session):
        parts.append(RETHINK)
    return "\n\n".join(parts).strip()


def _safely_quoted(store: Store, comment: Comment) -> Comment:
    from axiom_tui.review.privacy.redaction import redacted  # it loads the checks

    is_private = Privacy(store.root, store.root).hides(comment.path)
    return comment._replace(quote="" if is_private else redacted(comment.quote))


def _run_in_words(run: VerifyRun) -> str:
    from axiom_tui.review.privacy.redaction import redacted  # it loads the checks

    heading = redacted(f"On a copy of the tree with your plan, `{run.command}` {run.outcome}.")
    last_lines = redacted(run.output).strip().split("\n")[-_MOST_OUTPUT_LINES:]
    tail = "\n".join(last_lines)[-_MOST_OUTPUT_CHARACTERS:]
    return f"{heading} Its output ends:\n{fenced(tail)}" if tail else heading


def _what_landed(plan: PlanState) -> str:
    outcome = proposed_versions(plan)
    files = some([path if outcome[path] else f"{path} (deleted)" for path in outcome], _MOST_NAMED)
    return (
        f"The reviewer changed your plan before approving it, and {plan.digest} landed in its "
        f"place. It wrote {files}, as you proposed except for what follows. "
        "Do not redo what was left out or changed."
    )


def _told(store: Store, plan: PlanState, amendment: Amendment) -> str:
    kind, path, was, now, whole = amendment
    if kind == "merged":
        return f"{path} had changed meanwhile, and your edit was merged into it. Read it again."
    if whole:
        return f"Left out: all of your change to {path}."
    from axiom_tui.review.privacy.redaction import redacted_diff  # it loads the checks

    old, new = (each and find_content(store, plan.bundle, path, each.sha256) for each in (was, now))
    heading, sides = f"Changed by the reviewer in {path}:", (old, new)
    if kind == "left-out":
        heading, sides = f"Left out of {path}, and not written:", (new, old)
    diff = redacted_diff([(path, *sides)], Privacy(store.root, store.root), _MOST_DIFF_BYTES)
    # The fence keeps a last blank line of context, which trimming the message would take away.
    return f"{heading}\n{fenced(diff, 'diff')}" if diff else heading
