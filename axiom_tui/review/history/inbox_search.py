"""Finding the plans of the inbox that a query asks for, with the terms of the journal."""

from typing import NamedTuple

from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.model.operation import Operation
from axiom_tui.review.history.query import Moment, Query, names_session
from axiom_tui.review.history.search import path_inside, path_matcher
from axiom_tui.review.state.plan_state import PlanState


class Listed(NamedTuple):
    plan: PlanState
    states: set[str]
    """Every word that `state:` finds it by."""
    texts: list[str]
    """Case-folded."""


def find_plans(rows: list[Listed], query: Query, history: list[Operation]) -> list[PlanState]:
    for word in query.words:
        rows = [row for row in rows if any(word in text for text in row.texts)]
    if query.states:
        rows = [row for row in rows if not row.states.isdisjoint(query.states)]
    return _by_files(_by_facts([row.plan for row in rows], query, history), query)


def _by_facts(plans: list[PlanState], query: Query, history: list[Operation]) -> list[PlanState]:
    if query.since is not None:
        since = _time_of(query.since, history)
        plans = [each for each in plans if each.sealed_at >= since]
    if query.until is not None:
        until = _time_of(query.until, history)
        plans = [each for each in plans if each.sealed_at <= until]
    for text in query.sessions:
        plans = [each for each in plans if names_session(text, each.session or "")]
    for turn in query.turns:
        plans = [each for each in plans if turn in _turns_of(each)]
    for name in [*query.agents, *query.approvers]:  # nobody has decided yet: by: is the sender
        plans = [each for each in plans if name in (each.agent or "").casefold()]
    return plans


def _by_files(plans: list[PlanState], query: Query) -> list[PlanState]:
    for pattern in query.paths:
        matchers = {each.root: path_matcher(path_inside(each.root, pattern)) for each in plans}
        plans = [each for each in plans if matchers[each.root]("\n".join(each.paths))]
    for path in [*query.files, *(path for path, _ in query.lines)]:
        plans = [each for each in plans if path_inside(each.root, path) in each.paths]
    return plans


def _turns_of(plan: PlanState) -> list[int]:
    turns = plan.work.turns if plan.work else [plan.turn]
    return [turn.id for turn in turns if turn]


def _time_of(moment: Moment, history: list[Operation]) -> str:
    if isinstance(moment, str):
        return moment
    for entry in history:
        if entry.seq == moment:
            return entry.at
    raise AxiomError(Code.NOT_FOUND, f"The journal has no entry #{moment}.")
