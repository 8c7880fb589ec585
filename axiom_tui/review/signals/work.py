"""Signals about how unreviewed work, or the plan of a workspace, came to be."""

from collections.abc import Iterator

from axiom_tui.model.assessment import Signal
from axiom_tui.model.wording import some
from axiom_tui.model.workspace import ScannedPlan
from axiom_tui.review.state.work import Work

_MOST_LISTED = 100


def work_signals(work: Work) -> Iterator[Signal]:
    if names := [each.label for each in work.writes if each.origin.despite_freeze]:
        yield Signal("despite-freeze", f"{some(names)} was written while the gate was frozen.")
    for omission in work.omissions[:_MOST_LISTED]:
        yield Signal("not-kept", str(omission))
    if more := len(work.omissions[_MOST_LISTED:]):
        yield Signal("not-kept", f"{more:,} more changes were not kept. `log --json` names them.")
    if names := [
        each.label for each in work.writes if each.origin.source == "unknown" and each.files
    ]:
        message = (
            f"No one tool call accounts for {some(names)}. It may be yours, or another program's."
        )
        yield Signal("unknown-author", message)


def conflict_signals(plan: ScannedPlan) -> Iterator[Signal]:
    message = "The agent's change conflicted with one in the project. Check that both are here."
    for path in sorted({*plan.conflicts} & {*plan.paths}):
        yield Signal("conflict", message, path)
