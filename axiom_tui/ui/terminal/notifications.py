"""Calling a reviewer who is looking at another window."""

import os
from collections.abc import Callable

from axiom_tui.diff.visible import visible
from axiom_tui.review.state.plan_state import PlanState
from axiom_tui.review.watch.monitor import Snapshot
from axiom_tui.ui.workers.notify_command import NotifyCommand

_NAME = "axiom-tui"
_BELL = "\a"
_SAVE_TITLE, _RESTORE_TITLE = "\x1b[22;2t", "\x1b[23;2t"


class Notifier:
    def __init__(
        self, send: Callable[[str], None], in_terminal: bool, command: NotifyCommand | None
    ) -> None:
        self._send = send
        self._in_terminal = in_terminal
        self._command = command
        self._title: str | None = None
        self._announced: set[tuple[str, str]] | None = None

    def follow(self, plans: list[PlanState], snapshot: Snapshot, quietly: bool) -> None:
        """`plans` are those that need a person. What was there at the start does not ring."""
        self._set_title(f"({len(plans)}) {_NAME}" if plans else _NAME)
        known, listed = self._announced, {(plan.key, plan.digest): plan for plan in plans}
        new = {
            version: plan
            for version, plan in listed.items()
            if version not in (known or ()) and not _can_wait(plan, snapshot)
        }
        self._announced = (listed.keys() & (known or ())) | new.keys()
        if new and known is not None and not quietly:
            self._announce(list(new.values()), len(plans))

    def close(self) -> None:
        if self._title is not None:
            self._send(_RESTORE_TITLE)

    def _announce(self, new: list[PlanState], waiting: int) -> None:
        notice = _notice_of(new[0]) + (f", with {len(new) - 1} more" if new[1:] else "")
        if self._in_terminal:
            self._send(_BELL + _notification(visible(notice)))
        if self._command:
            self._command.send(notice, new, waiting)

    def _set_title(self, title: str) -> None:
        if title != self._title:
            self._send((_SAVE_TITLE if self._title is None else "") + f"\x1b]2;{title}\x1b\\")
            self._title = title


def _can_wait(plan: PlanState, snapshot: Snapshot) -> bool:
    """Work rings at the end of its turn, and not for each write. So does a workspace's plan."""
    work = plan.work
    if plan.workspace:
        return plan.session in snapshot.working
    if work is None or plan.key in snapshot.awaited or work.writes[-1].origin.despite_freeze:
        return False
    return work.session in snapshot.working


def _notice_of(plan: PlanState) -> str:
    title = plan.name if plan.title == plan.name else f"“{plan.title}”"
    if plan.state == "diverged":
        return f"{title} was not written as approved"
    sender = f" from {plan.agent}" if plan.agent else ""
    return f"{title}{sender} waits for review"


def _notification(text: str) -> str:
    """GNOME's terminals know only OSC 777. tmux passes either on only if it is wrapped."""
    code = f"777;notify;{_NAME};" if "VTE_VERSION" in os.environ else f"9;{_NAME}: "
    sequence = f"\x1b]{code}{text}\a"
    return f"\x1bPtmux;\x1b{sequence}\x1b\\" if "TMUX" in os.environ else sequence
