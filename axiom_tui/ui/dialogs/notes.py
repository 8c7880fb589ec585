"""The dialog in which notes are sent, queued and followed."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial

from rich.segment import Segment
from textual import events

from axiom_tui.model.errors import coded
from axiom_tui.model.feedback import Note, NoteStatus
from axiom_tui.model.wording import count
from axiom_tui.ui.dialogs.prompt import Field
from axiom_tui.ui.dialogs.question import InputDialog
from axiom_tui.ui.widgets.context import UiContext
from axiom_tui.ui.widgets.list_pane import ListPane
from axiom_tui.ui.widgets.paragraphs import BLANK, Paragraph, say
from axiom_tui.ui.widgets.segments import Segments, elided, safe
from axiom_tui.ui.widgets.styles import Tone
from axiom_tui.ui.workers.notes import Address, NotesClient

_MOST_LINES = 8
_TONES: dict[NoteStatus, Tone] = {
    "queued": "muted",
    "accepted": "accent",
    "applied": "good",
    "rejected": "bad",
    "cancelled": "muted",
}
_KEYS = "Enter sends ─ Ctrl-n queues ─ ↑ picks a note ─ Esc closes"
_NOTE_KEYS = "Enter sends it now ─ Ctrl-e edits ─ Ctrl-x cancels ─ Esc goes back"
_EDITING_KEYS = "Enter saves ─ Esc drops the edit"
_NOBODY = "No agent is running. A wired agent appears here at its first tool call."


class _Notes(ListPane[Note]):
    def draw_item(self, item: Note, width: int) -> list[Segments]:
        styles = self.ui.styles
        status = Segment(f"{item.status:<10}", styles.tone(_TONES[item.status]))
        lines = [[status, safe(" ".join(item.text.split()))]]
        if item.reason:
            lines.append([Segment(" " * len(status.text)), safe(item.why, styles.warning)])
        return [elided(line, width) for line in lines]

    def key_of(self, item: Note) -> str:
        return item.id

    def hint(self) -> str:
        return "The agent reads a note at the end of its next tool call. It decides nothing."


class NotesDialog(InputDialog):
    """Nothing in it waits for an answer."""

    def __init__(
        self, ui: UiContext, notes_client: NotesClient, tell: Callable[[str, Tone], None]
    ) -> None:
        self._list = _Notes(ui, "body", on_select=lambda: None)
        super().__init__(ui, "Steer", self._list, _KEYS)
        self._notes_client = notes_client
        self._tell = tell
        self.field = Field(notes_client.draft)
        self._editing: Note | None = None
        self._notice: Paragraph | None = None
        self._pending: asyncio.Task[None] | None = None
        self.show()

    def body_size(self, width: int, height: int) -> tuple[int, int]:
        width = min(self.WIDTH, width)
        return width, min(max(self._list.lines_wanted(width, _MOST_LINES), 2), _MOST_LINES, height)

    def show(self) -> None:
        box, notes = self._notes_client, self._list
        if not self._editing and self.field.value != box.draft:
            self._put(box.draft)
        notes.set_items(box.notes.get(box.chosen.key, []) if box.chosen else [])
        notes.is_active = notes.is_active and bool(notes.items)
        if not notes.is_active:
            notes.move_to_the_end()
        errors = [say(each, "bad") for each in box.errors.values()]
        self.set_foot(
            [BLANK, *errors, *([self._notice] if self._notice else []), self._addressee()]
        )
        field_keys = _EDITING_KEYS if self._editing else _KEYS
        self.say_keys(_NOTE_KEYS if notes.is_active else field_keys)

    async def take_key(self, event: events.Key) -> None:
        notes = self._list
        if event.key == "escape" and (notes.is_active or self._editing):
            self._stop_editing()
        elif event.key in ("up", "down"):
            self._pick(1 if event.key == "down" else -1)
        elif event.key == "tab" and not self._editing:
            self._notes_client.choose_next()
        elif notes.is_active and notes.selected and event.key in ("enter", "ctrl+e", "ctrl+x"):
            self._act_on(notes.selected, event.key)
        elif event.key in ("ctrl+s", "ctrl+n"):
            self._hand_in(self.field.value.strip(), queued=event.key == "ctrl+n")
        else:
            notes.is_active = False
            await super().take_key(event)
        self._keep_the_draft()
        self.show()

    def take_paste(self, text: str) -> None:
        super().take_paste(text)
        self._keep_the_draft()

    async def submit(self, text: str) -> None:
        if text:
            self._hand_in(text, queued=False)

    async def close(self) -> None:
        self._notes_client.is_open = False
        await super().close()

    def _addressee(self) -> Paragraph:
        box = self._notes_client
        if box.chosen is None:
            return say("Looking for agents…" if box.is_asking else _NOBODY, "muted")
        recipient, others = box.chosen.recipient, len(box.addresses) - 1
        details = ", ".join(filter(None, [box.chosen.place, recipient.detail]))
        more = f". Tab: {count(others, 'other')}" if others > 0 else ""
        return say(f"To {recipient.agent} ({details}){more}", "strong")

    def _pick(self, step: int) -> None:
        notes = self._list
        if notes.is_active and step > 0 and notes.cursor == notes.row_count - 1:
            notes.is_active = False
        elif notes.is_active:
            notes.step(step)
        else:
            notes.is_active = step < 0 and not self._editing

    def _hand_in(self, text: str, queued: bool) -> None:
        editing = self._editing

        async def work(to: Address) -> bool:
            box, (channel, recipient, _) = self._notes_client, to
            if editing:
                await box.act(to, partial(channel.edit, recipient, editing, text))
                self._stop_editing()
            elif text and queued:
                await box.act(to, partial(channel.queue, recipient, text))
            elif text:
                return self._report([await box.send(to, text)])
            elif not queued:
                self._report(await box.send_the_queue(to))
            return True

        if not editing:
            self._put("")
        self._start(work, draft="" if editing else text)

    def _act_on(self, note: Note, key: str) -> None:
        async def work(to: Address) -> None:
            box, (channel, recipient, _) = self._notes_client, to
            if key == "ctrl+x":
                await box.act(to, partial(channel.cancel, recipient, note))
            else:
                self._report([await box.act(to, partial(channel.send_now, recipient, note))])

        if key != "ctrl+x" and note.status != "queued":
            self._notice = say("Only a queued note can be sent or edited.", "warning")
        elif key == "ctrl+e":
            self._editing, self._list.is_active = note, False
            self._put(note.text)
        else:
            self._start(work)

    def _start(self, work: Callable[[Address], Awaitable[object]], draft: str = "") -> None:
        """One action after another, in the order of their keys. A failure gives the draft back."""
        earlier, chosen = self._pending, self._notes_client.chosen

        async def segment() -> None:
            if earlier:
                await earlier
            done: object = False
            try:
                to = chosen or await self._notes_client.first_choice()
                self._notice = None
                done = await work(to)
            except Exception as error:
                self._complain(coded(error).message)
            if draft and not done:
                self._notes_client.draft = f"{draft} {self._notes_client.draft}".strip()
            self._notes_client.listener.show_notes()

        self._notice = say("Sending…", "muted")
        self._pending = asyncio.create_task(segment())

    def _report(self, receipts: list[Note]) -> bool:
        if not receipts:
            self._notice = say("Nothing is typed, and nothing is queued.", "muted")
        elif receipts[-1].status == "rejected":
            self._complain(f"Not sent: {receipts[-1].why}.")
        return bool(receipts) and receipts[-1].status != "rejected"

    def _complain(self, message: str) -> None:
        self._notice = say(message, "bad")
        if not self._notes_client.is_open:
            self._tell(message, "bad")

    def _stop_editing(self) -> None:
        if self._editing:
            self._put(self._notes_client.draft)
        self._editing, self._list.is_active = None, False

    def _put(self, text: str) -> None:
        self.field.value = text
        self.field.cursor_position = len(text)

    def _keep_the_draft(self) -> None:
        if not self._editing:
            self._notes_client.draft = self.field.value
