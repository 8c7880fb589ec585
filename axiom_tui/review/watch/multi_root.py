"""One inbox and one journal over several roots."""

import heapq
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from operator import attrgetter, is_
from pathlib import Path

from axiom_tui.model.operation import Operation
from axiom_tui.review.state.inbox import ScannedInbox, in_order
from axiom_tui.review.state.plan_state import PlanState
from axiom_tui.review.state.project import Project
from axiom_tui.review.watch.monitor import Monitor, Snapshot


class Monitors:
    """`on_change` is called on any of their threads. `snapshot` is for one thread only."""

    def __init__(self, projects: Sequence[Project], on_change: Callable[[], None]) -> None:
        self._each = {
            project: Monitor(project.store, lambda _: on_change()) for project in projects
        }
        self._parts = [Snapshot() for _ in projects]
        self._whole = Snapshot()

    @property
    def idle(self) -> bool:
        return all(monitor.idle for monitor in self._each.values())

    @property
    def snapshot(self) -> Snapshot:
        """It stays the same object, as do its lists, for as long as they hold."""
        parts = [monitor.snapshot for monitor in self._each.values()]
        if not _identical(parts, self._parts):
            self._whole, self._parts = self._joined(parts), parts
        return self._whole

    def snapshot_of(self, project: Project) -> Snapshot:
        return self._each[project].snapshot

    def first_scan(self, scanned: Callable[[Path], ScannedInbox | None]) -> None:
        for project, monitor in self._each.items():
            monitor.first_scan(scanned(project.root))

    def start(self) -> None:
        for monitor in self._each.values():
            monitor.start()

    def scan_now(self) -> None:
        for monitor in self._each.values():
            monitor.scan_now()

    def stop(self) -> None:
        for monitor in self._each.values():
            monitor.stop()

    def hold(self, plan: PlanState | None) -> None:
        for project, monitor in self._each.items():
            monitor.hold(plan.digest if plan and plan.root == project.root else None)

    def pin(self, plan: PlanState | None) -> None:
        for project, monitor in self._each.items():
            monitor.pin(plan.digest if plan and plan.root == project.root else None)

    @contextmanager
    def paused(self) -> Iterator[None]:
        with ExitStack() as stack:
            for monitor in self._each.values():
                stack.enter_context(monitor.paused())
            yield

    def _joined(self, parts: list[Snapshot]) -> Snapshot:
        awaited = {key: agent for part in parts for key, agent in part.awaited.items()}
        plans = in_order((plan for part in parts for plan in part.plans), awaited)
        histories = [part.history for part in parts]
        same_history = _identical(histories, [part.history for part in self._parts])
        return Snapshot(
            plans=self._whole.plans if _identical(plans, self._whole.plans) else plans,
            history=self._whole.history if same_history else by_time(histories),
            chain_error=next(filter(None, (part.chain_error for part in parts)), None),
            policy=[part.policy for part in parts],
            error=next(filter(None, (part.error for part in parts)), None),
            awaited=awaited,
            stuck={session: agent for part in parts for session, agent in part.stuck.items()},
            freeze=next(filter(None, (part.freeze for part in parts)), None),
            behind=frozenset().union(*(part.behind for part in parts)),
            working=frozenset().union(*(part.working for part in parts)),
            scan_problem=next(filter(None, (part.scan_problem for part in parts)), ""),
            uncommitted=sum(part.uncommitted for part in parts),
            is_disk_full=any(part.is_disk_full for part in parts),
            mode="turn" if any(part.mode == "turn" for part in parts) else "edit",
        )


def by_time(histories: Sequence[list[Operation] | None]) -> list[Operation]:
    return list(heapq.merge(*filter(None, histories), key=attrgetter("at"), reverse=True))


def _identical(one: Sequence[object], other: Sequence[object]) -> bool:
    return len(one) == len(other) and all(map(is_, one, other))
