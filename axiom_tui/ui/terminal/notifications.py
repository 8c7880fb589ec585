"""Calling a reviewer who is looking at another window."""

import os
from collections.abc import Callable

from axiom_tui.diff.visible import visible
from axiom_tui.review.state.plan_state import PlanState

_NAME = "axiom-tui"
_BELL = "\a"
_SAVE_TITLE, _RESTORE_TITLE = "\x1b[22;2t", "\x1b[23;2t"


class Notifier:
    def __init__(self, send: Callable[[str], None], notify: bool) -> None:
        self._send = send
        self._notify = notify
        self._title: str | None = None
        self._announced: set[str] | None = None

    def follow(self, plans: list[PlanState], quietly: bool) -> None:
        """`plans` are those that need a person. What was there at the start does not ring."""
        self._set_title(f"({len(plans)}) {_NAME}" if plans else _NAME)
        known = self._announced
        self._announced = {plan.key for plan in plans}
        new = [plan for plan in plans if known is not None and plan.key not in known]
        if new and self._notify and not quietly:
            self._send(_BELL + _notification(_notice_of(new[0])))

    def close(self) -> None:
        if self._title is not None:
            self._send(_RESTORE_TITLE)

    def _set_title(self, title: str) -> None:
        if title != self._title:
            self._send((_SAVE_TITLE if self._title is None else "") + f"\x1b]2;{title}\x1b\\")
            self._title = title


def _notice_of(plan: PlanState) -> str:
    if plan.state == "diverged":
        return f"{plan.name} was not written as approved"
    sender = f" from {visible(plan.agent)}" if plan.agent else ""
    return f"{plan.name}{sender} waits for review"


def _notification(text: str) -> str:
    """GNOME's terminals know only OSC 777. tmux passes either on only if it is wrapped."""
    code = f"777;notify;{_NAME};" if "VTE_VERSION" in os.environ else f"9;{_NAME}: "
    sequence = f"\x1b]{code}{text}\a"
    return f"\x1bPtmux;\x1b{sequence}\x1b\\" if "TMUX" in os.environ else sequence
