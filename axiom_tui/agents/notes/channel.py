"""A way to reach running agents with notes. The app and `steer` know no more of it than this."""

from typing import NamedTuple, Protocol

from axiom_tui.model.feedback import Note


class Recipient(NamedTuple):
    key: str
    """The id of the session or the session."""
    agent: str
    detail: str
    """A few words that tell it from others, and what it is doing."""
    has_ended: bool = False
    is_duplicate: bool = False
    """Whether another recipient is the same agent, and hears a note sooner."""


class Channel(Protocol):
    """Any call may block, and raises AxiomError with the cause and the next step."""

    poll_seconds: float

    def recipients(self) -> list[Recipient]:
        """The most recently active first."""

    def notes(self, recipient: Recipient) -> list[Note]:
        """Those sent, oldest first, with their receipts as of now; then the queue, in order."""

    def send(self, recipient: Recipient, text: str, client_id: str) -> Note:
        """The same id with the same text is one note. With other text it is ERR_CONFLICT."""

    def queue(self, recipient: Recipient, text: str) -> Note: ...

    def send_now(self, recipient: Recipient, note: Note) -> Note:
        """A queued note that cannot be sent comes back `rejected`, and stays in the queue."""

    def edit(self, recipient: Recipient, note: Note, text: str) -> None: ...

    def cancel(self, recipient: Recipient, note: Note) -> None: ...


def send_the_queue(channel: Channel, recipient: Recipient) -> list[Note]:
    """The receipts, in order. It stops at the first note that cannot be sent."""
    receipts = []
    for note in channel.notes(recipient):
        if note.status == "queued":
            receipts.append(channel.send_now(recipient, note))
            if receipts[-1].status == "rejected":
                break
    return receipts
