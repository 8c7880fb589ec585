"""Comments on a plan: making them, finding their lines again, and putting them into words."""

from collections.abc import Iterable

from axiom_tui.diff.side import Side
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.model.feedback import Comment
from axiom_tui.model.operation import Operation
from axiom_tui.model.wording import storable
from axiom_tui.review.preview.file_change import FileChange
from axiom_tui.review.preview.text import fenced
from axiom_tui.review.state.lifecycle import newest_version, review_for
from axiom_tui.review.state.plan_state import PlanState
from axiom_tui.store.store import Store

_MOST_QUOTED_LINES = 40
_MOST_QUOTED_COLUMNS = 400


def quote_of(side: Side, first: int, last: int) -> str:
    numbers = range(first, min(last + 1, first + _MOST_QUOTED_LINES))
    return "\n".join(_line(side, number) for number in numbers)


def review_behind(store: Store, about: PlanState | Operation) -> int | None:
    if isinstance(about, Operation):
        return about.decision.review if about.decision else None
    if about.work:
        undecided = store.reviews.undecided_of_work(about.work.name)
        return undecided.id if undecided else None
    review = store.reviews.latest(about.digest)
    if about.workspace and about.is_outdated:  # its comments have moved on
        review = store.reviews.latest_of_workspace(about.workspace)
    return review.id if review and (review.is_open or not about.waiting) else None


def save_comment(store: Store, seen: PlanState, comment: Comment) -> int:
    """One without text is deleted. Gives the review."""
    store.database.require_on_disk()
    with store.database.transaction(durable=True):
        plan = seen if seen.work else newest_version(store, seen)
        if not plan.is_undecided:
            raise AxiomError(Code.CONFLICT, f"{plan.name} is {plan.state}, so it takes no comment.")
        review = review_for(store, plan).id
        store.comments.save(review, comment)
    return review


def comments_on(store: Store, review: int | None, files: Iterable[FileChange]) -> list[Comment]:
    """Each at the lines where its quote stands in this version of the plan."""
    comments = store.comments.on(review) if review else []
    by_path = {file.path: file for file in files if file.role == "change"} if comments else {}
    return [_anchored(comment, by_path.get(comment.path)) for comment in comments]


def as_markdown(comments: Iterable[Comment]) -> str:
    blocks = []
    for comment in comments:
        quote = [fenced(comment.quote)] if comment.quote.strip() else []
        blocks.append("\n".join([f"### {comment.place}", *quote, comment.text]))
    return "\n\n".join(blocks)


def _anchored(comment: Comment, file: FileChange | None) -> Comment:
    if file is None or not comment.first:
        return comment._replace(outdated=file is None)
    side = getattr(file.load(), comment.side)
    length, opening = comment.last - comment.first, comment.quote.partition("\n")[0]
    starts = range(1, side.line_count - length + 1)
    for first in sorted(starts, key=lambda number: abs(number - comment.first)):
        if _line(side, first) == opening and quote_of(side, first, first + length) == comment.quote:
            return comment._replace(first=first, last=first + length)
    return comment._replace(outdated=True)


def _line(side: Side, number: int) -> str:
    return storable(side.start_of_line(number, _MOST_QUOTED_COLUMNS))
