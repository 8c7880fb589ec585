"""What the workers tell the controller. It drops the message of a job that is no longer current."""

from collections.abc import Callable
from dataclasses import dataclass

from textual.message import Message

from axiom_tui.model.operation import Operation
from axiom_tui.model.verify_run import VerifyResult
from axiom_tui.ui.state.selection import Selection
from axiom_tui.ui.workers.threads import Job


class SnapshotChanged(Message, bubble=False):
    """The monitor has a newer snapshot of the store."""


class PlanAssessed(Message, bubble=False):
    """More is known of a plan in the inbox: its checks have run, or its diff was read."""


@dataclass
class SelectionLoaded(Message, bubble=False):
    job: Job
    selection: Selection
    update: Callable[[], None]
    """Puts what was read into the selection, which only the event loop may change."""


@dataclass
class EntriesFound(Message, bubble=False):
    job: Job
    entries: list[Operation]
    remark: str
    """What is wrong with the filter, or what is still to come."""


@dataclass
class VerifyResultRead(Message, bubble=False):
    job: Job
    selection: Selection
    result: VerifyResult | None
    seconds: float
    """How long the reading took."""
