"""The inbox's entries of unreviewed work, worked out again only when their writes change."""

from dataclasses import replace

from axiom_tui.model.operation import Operation
from axiom_tui.review.state.plan_state import PlanState
from axiom_tui.review.state.work import Work, last_rejection, unreviewed_writes, work_of
from axiom_tui.store.store import Store


class WorkEntries:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._entries: dict[str, PlanState] = {}
        self._last_undo: int | None = None
        self.pinned: str | None = None
        """The digest of an entry that someone is reading. New writes do not join it meanwhile."""
        self.behind: frozenset[str] = frozenset()
        """The key of the pinned entry, if there are such writes."""

    @property
    def shown(self) -> list[PlanState]:
        return [plan for plan in self._entries.values() if plan.work and not plan.work.is_empty]

    def read(self) -> None:
        """An entry stays the same object for as long as nothing about it changes."""
        store, entries, behind = self._store, {}, set()
        all_writes = unreviewed_writes(store)
        # An undo can overwrite more of a write, and leave its status as it was.
        last_undo = store.operations.last_undo() if all_writes else None
        known = self._entries if last_undo == self._last_undo else {}
        for name, writes in all_writes.items():
            entries[name] = plan = self._entry(known.get(name), writes)
            if plan.work and len(plan.work.writes) < len(writes):
                behind.add(plan.key)
        self._entries, self._last_undo, self.behind = entries, last_undo, frozenset(behind)

    def _entry(self, known: PlanState | None, writes: list[Operation]) -> PlanState:
        work = known and known.work
        if known and work and _begins_with(writes, work.writes):
            same_writes = writes[: len(work.writes)]
            if same_writes == writes or known.digest == self.pinned:
                rejection = last_rejection(self._store, work.name)
                if (same_writes, rejection) == (work.writes, known.operation):
                    return known
                return state_of_work(self._store, replace(work, writes=same_writes))
        return state_of_work(self._store, work_of(self._store, writes))


def state_of_work(store: Store, work: Work) -> PlanState:
    review = store.reviews.undecided_of_work(work.name)
    return PlanState(
        store.root,
        work.digest,
        "unreviewed",
        work.title,
        work.writes[-1].at,
        paths=[change.path for change in work.changes],
        operation=last_rejection(store, work.name),
        review=review,
        work=work,
        turn=work.turns[-1] if work.turns else None,
    )


def _begins_with(writes: list[Operation], start: list[Operation]) -> bool:
    return [each.id for each in writes[: len(start)]] == [each.id for each in start]
