"""From what a person named to the writes that are to be committed."""

from typing import NamedTuple

from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.model.operation import Operation, quoted_title
from axiom_tui.review.history.refs import group_named, writes_behind, writes_in_range
from axiom_tui.review.state.refs import numbered_entry, resolve, with_number_sign
from axiom_tui.store.store import Store


class Choice(NamedTuple):
    name: str
    writes: frozenset[int]


def choice_named(store: Store, ref: str) -> Choice:
    ref = with_number_sign(store, ref)
    if ref.startswith("#") and ".." in ref:
        return _choice(ref, writes_in_range(store, ref))
    if ref.startswith("#"):
        return choice_of_entry(store, numbered_entry(store, ref))
    if group := group_named(store, ref):
        return _choice(ref, group.writes)
    plan = resolve(store, ref)
    if plan.operation and plan.operation.settles_work and not plan.work:
        return choice_of_entry(store, plan.operation)
    if plan.state == "rolled-back" and plan.operation:  # what is left to commit is its undo
        return choice_of_entry(store, plan.operation)
    if writes := writes_behind(store, plan):
        return _choice(quoted_title(plan.title), writes)
    advice = " Approve it first." if plan.waiting else ""
    message = f"{quoted_title(plan.title)} is {plan.state}, and is not in the files.{advice}"
    raise AxiomError(Code.CONFLICT, message)


def choice_of_entry(store: Store, entry: Operation) -> Choice:
    if entry.event == "turn" and entry.turn:
        return _choice(f"turn {entry.turn.id}", store.operations.writes_of("turn", entry.turn.id))
    if entry.settles_work and entry.decision:
        return _choice(quoted_title(entry.title), store.operations.reviewed_by(entry.decision.seq))
    if not entry.wrote:
        raise AxiomError(
            Code.CONFLICT, "This entry changed no file, so there is nothing to commit."
        )
    return Choice(entry.label, frozenset([entry.parent or entry.id]))


def _choice(name: str, writes: list[Operation]) -> Choice:
    return Choice(name, frozenset(each.id for each in writes))
