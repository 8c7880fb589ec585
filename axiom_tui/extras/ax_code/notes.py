"""AX Code's rules for a note's text, and its receipts and queue rows as notes."""

from hashlib import sha256

from axiom_tui.extras.ax_code.wire import NoteReceipt, QueuedTask, SteeringState
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.model.feedback import Note

LONGEST_NOTE = 16_000
LONGEST_TITLE = 200


def checked_text(text: str) -> str:
    trimmed = text.strip()
    if not trimmed:
        raise AxiomError(Code.INVALID_INPUT, "The note is empty. Type something first.")
    try:
        length = len(trimmed.encode("utf-16-le")) // 2
    except UnicodeEncodeError:
        raise AxiomError(
            Code.INVALID_INPUT, "The note is not valid Unicode. Send it as UTF-8."
        ) from None
    if length > LONGEST_NOTE:
        raise AxiomError(
            Code.INVALID_INPUT,
            f"The note has {length:,} characters and AX Code takes {LONGEST_NOTE:,}. Split it.",
        )
    return trimmed


def title_of(text: str) -> str:
    units = text.splitlines()[0].encode("utf-16-le")[: 2 * LONGEST_TITLE]
    return units.decode("utf-16-le", errors="ignore")


def fingerprint(text: str) -> str:
    return sha256(text.encode(errors="surrogatepass")).hexdigest()[:24]


UNKNOWN = "AX Code no longer has the receipt, so delivery is unknown."
NOT_PAUSED = "It is not paused, so AX Code starts it by itself when its turn comes."
STEERED = "Steered into a turn. AX Code has no receipt for it, so delivery is unknown."


class Receipts:
    """One session's receipts. AX Code evicts them, so an outcome that was seen once is kept."""

    def __init__(self) -> None:
        self._known: dict[str, NoteReceipt] = {}

    def refresh(self, steering: SteeringState) -> None:
        settled = [receipt for receipt in self._known.values() if receipt.status != "accepted"]
        self._known = {receipt.client_id: receipt for receipt in settled + steering.receipts}

    def add(self, receipt: NoteReceipt) -> None:
        self._known[receipt.client_id] = receipt

    def starting_with(self, prefix: str) -> list[NoteReceipt]:
        return [receipt for name, receipt in self._known.items() if name.startswith(prefix)]

    def note_of(self, task: QueuedTask) -> Note:
        if not task.is_steered:
            return note_of_task(task)
        for receipt in reversed(self.starting_with(f"tq_{task.id}_")):
            if receipt.generation == task.payload.steered_into:
                return note_of_receipt(task.id, task.text, receipt)
        return Note(task.id, task.text, "accepted", STEERED)


def note_of_receipt(note_id: str, text: str, receipt: NoteReceipt) -> Note:
    return Note(note_id, text, receipt.status, receipt.reason or "")


def note_of_task(task: QueuedTask) -> Note:
    if task.is_waiting:
        return Note(task.id, task.text, "queued", NOT_PAUSED if task.starts_by_itself else "")
    if task.status == "failed":
        return Note(task.id, task.text, "rejected", task.error or "Its turn failed in AX Code.")
    if task.status == "cancelled":
        return Note(task.id, task.text, "cancelled")
    return Note(task.id, task.text, "applied")
