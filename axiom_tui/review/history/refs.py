"""From what a user typed to the writes in the log that it names."""

from typing import Literal, NamedTuple

from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.model.operation import Operation
from axiom_tui.model.wording import some
from axiom_tui.review.history.query import names_session, turn_number
from axiom_tui.review.state.plan_state import PlanState
from axiom_tui.review.state.refs import RANGE, numbered_entry
from axiom_tui.store.store import Store


class Group(NamedTuple):
    extent: Literal["turn", "session"]
    writes: list[Operation]
    """Those that have not been taken back, newest first."""


def writes_in_range(store: Store, ref: str) -> list[Operation]:
    """For `#3..#7`, which includes both ends. Newest first."""
    found = RANGE.fullmatch(ref)
    if found is None:
        raise AxiomError(Code.USAGE, f"{ref} is no range. Give two entries, as in '#3..#7'.")
    ends = numbered_entry(store, found[1]), numbered_entry(store, f"#{found[2]}")
    first, last = (each.parent or each.id for each in ends)
    if first > last:
        message = f"{ref} runs backwards. Give the earlier entry first: '#{found[2]}..{found[1]}'."
        raise AxiomError(Code.USAGE, message)
    return [each for each in store.operations.writes_since(first) if each.id <= last]


def group_named(store: Store, ref: str) -> Group | None:
    """None unless it is `turn:N` or `session:ID`."""
    key, colon, value = ref.partition(":")
    if colon and key == "turn":
        turn = store.turns.get(turn_number(value))
        if turn is None:
            raise AxiomError(Code.NOT_FOUND, f"There is no turn {value}. See `axiom-tui log`.")
        return Group("turn", store.operations.writes_of("turn", turn.id))
    if colon and key == "session":
        session = _session_named(store, value)
        writes = store.operations.writes_of("session", session)
        return Group("session", writes)
    return None


def writes_behind(store: Store, plan: PlanState) -> list[Operation]:
    """Those that an entry of work is made of, or else the plan's own. Oldest first."""
    if plan.work:
        return plan.work.writes
    if plan.is_decided_work:
        decision = plan.operation and plan.operation.decision
        return store.operations.reviewed_by(decision.seq)[::-1] if decision else []
    write = None if plan.waiting else store.operations.latest_attempt(plan.digest)
    return [write] if write else []


def _session_named(store: Store, text: str) -> str:
    if not text:  # an unset shell variable must not name the only session
        raise AxiomError(Code.USAGE, "session: takes a session's id, or its start or end.")
    known = store.operations.sessions()
    matches = [text] if text in known else [each for each in known if names_session(text, each)]
    if not matches:
        message = f"No session with the id {text} has written anything. See `axiom-tui log`."
        raise AxiomError(Code.NOT_FOUND, message)
    if matches[1:]:
        message = f"{text} fits the sessions {some(sorted(matches))}. Give more of the id."
        raise AxiomError(Code.USAGE, message)
    return matches[0]
