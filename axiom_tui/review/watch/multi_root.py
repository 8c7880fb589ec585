"""One inbox and one journal over several roots."""

import heapq
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from operator import attrgetter, is_

from axiom_tui.review.history.log import Entry
from axiom_tui.review.state.inbox import in_order
from axiom_tui.review.state.plan_state import Standing
from axiom_tui.review.state.project import Workspace
from axiom_tui.review.watch.monitor import Monitor, Snapshot


class Monitors:
    """`on_change` is called on any of their threads. `snapshot` is for one thread only."""

    def __init__(self, workspaces: Sequence[Workspace], on_change: Callable[[], None]) -> None:
        self._each = {
            workspace: Monitor(workspace.store, lambda _: on_change()) for workspace in workspaces
        }
        self._parts = [Snapshot() for _ in workspaces]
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

    def snapshot_of(self, workspace: Workspace) -> Snapshot:
        return self._each[workspace].snapshot

    def first_look(self) -> None:
        for workspace, monitor in self._each.items():
            monitor.first_look(workspace.head_start)

    def start(self) -> None:
        for monitor in self._each.values():
            monitor.start()

    def look_now(self) -> None:
        for monitor in self._each.values():
            monitor.look_now()

    def stop(self) -> None:
        for monitor in self._each.values():
            monitor.stop()

    def hold(self, plan: Standing | None) -> None:
        for workspace, monitor in self._each.items():
            monitor.hold(plan.digest if plan and plan.root == workspace.root else None)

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
            chain_fault=next(filter(None, (part.chain_fault for part in parts)), None),
            policy=[part.policy for part in parts],
            trouble=next(filter(None, (part.trouble for part in parts)), None),
            awaited=awaited,
            stuck={run: agent for part in parts for run, agent in part.stuck.items()},
            freeze=next(filter(None, (part.freeze for part in parts)), None),
            unread=frozenset().union(*(part.unread for part in parts)),
        )


def by_time(histories: Sequence[list[Entry] | None]) -> list[Entry]:
    return list(heapq.merge(*filter(None, histories), key=attrgetter("at"), reverse=True))


def _identical(one: Sequence[object], other: Sequence[object]) -> bool:
    return len(one) == len(other) and all(map(is_, one, other))
