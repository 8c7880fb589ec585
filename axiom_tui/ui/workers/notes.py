"""The notes to running agents and their receipts, kept up to date off the event loop."""

import asyncio
import uuid
from collections.abc import Callable
from functools import partial
from typing import NamedTuple, Protocol, TypeVar

from axiom_tui.agents.notes.channel import Channel, Recipient, send_the_queue
from axiom_tui.model.errors import AxiomError, Code, coded
from axiom_tui.model.feedback import Note
from axiom_tui.ui.workers.threads import Threads

_T = TypeVar("_T")

_BUSY_POLL_SECONDS = 0.01


class Address(NamedTuple):
    channel: Channel
    recipient: Recipient
    place: str = ""
    """The root, where there are several."""

    @property
    def key(self) -> tuple[int, str]:
        return id(self.channel), self.recipient.key


class NotesListener(Protocol):
    def show_notes(self) -> None: ...
    def show_receipt(self, address: Address, note: Note) -> None: ...


class NotesClient:
    """Each channel is asked on its own, so a dead server holds up no other."""

    def __init__(
        self, channels: dict[Channel, str], threads: Threads, listener: NotesListener
    ) -> None:
        self._channels = channels
        self._threads = threads
        self._addresses: dict[Channel, list[Address]] = {}
        self._watchers: dict[Channel, asyncio.Task[None]] = {}
        self._sent_to: dict[tuple[int, str], Address] = {}
        self._attempt: tuple[object, str] = None, ""
        self._wanted_session: str | None = None
        self._acted_on: Address | None = None
        self.notes: dict[tuple[int, str], list[Note]] = {}
        self.errors: dict[Channel, str] = {}
        self.chosen: Address | None = None
        self.draft = ""
        self.is_open = False
        self.listener = listener

    @property
    def addresses(self) -> list[Address]:
        return [each for channel in self._channels for each in self._addresses.get(channel, [])]

    @property
    def is_asking(self) -> bool:
        return any(
            each not in self._addresses and each not in self.errors for each in self._channels
        )

    @property
    def undelivered(self) -> int:
        return sum(len(self._on_the_way(key)) for key in self._sent_to)

    def open(self, wanted_session: str | None) -> None:
        self.is_open, self.chosen, self._wanted_session = True, None, wanted_session
        self._addresses.clear()
        self.errors.clear()
        for channel in self._channels:
            self._watch(channel)

    async def first_choice(self) -> Address:
        """For a note that was typed ahead of the first answer."""
        while self.chosen is None and self.is_asking and self.is_open:
            await asyncio.sleep(_BUSY_POLL_SECONDS)
        if self.chosen is None:
            raise AxiomError(Code.NOT_FOUND, "Not sent: there is no agent to send it to.")
        return self.chosen

    def choose_next(self) -> None:
        keys = [each.key for each in self.addresses]
        if keys:
            at = keys.index(self.chosen.key) + 1 if self.chosen and self.chosen.key in keys else 0
            self.chosen = self.addresses[at % len(keys)]
            self._watch(self.chosen.channel)

    async def send(self, to: Address, text: str) -> Note:
        """After an error the same text keeps its id, so that a second try is the same note."""
        if self._attempt[0] != (to.key, text):
            self._attempt = (to.key, text), uuid.uuid4().hex
        note = await self.act(to, partial(to.channel.send, to.recipient, text, self._attempt[1]))
        self._attempt = None, ""
        return note

    async def send_the_queue(self, to: Address) -> list[Note]:
        return await self.act(to, partial(send_the_queue, to.channel, to.recipient))

    async def act(self, to: Address, work: Callable[[], _T]) -> _T:
        self._sent_to[to.key] = to
        try:
            return await self._threads.run(work, must_finish=True)
        finally:
            self._acted_on = to
            self._watch(to.channel)

    def _watch(self, channel: Channel) -> None:
        """Start afresh: an answer that is on its way may be from before the last action."""
        if watcher := self._watchers.get(channel):
            watcher.cancel()
        self._watchers[channel] = asyncio.create_task(self._keep_asking(channel))

    async def _keep_asking(self, channel: Channel) -> None:
        while True:
            try:
                await self._ask(channel)
                self.errors.pop(channel, None)
            except Exception as error:
                self.errors[channel] = coded(error).message
            self.listener.show_notes()
            if not self.is_open and not self._awaited(channel):
                return
            await asyncio.sleep(channel.poll_seconds)

    async def _ask(self, channel: Channel) -> None:
        if self.is_open:
            recipients = await self._threads.run(channel.recipients)
            self._addresses[channel] = [
                Address(channel, each, self._channels[channel])
                for each in recipients
                if not each.is_duplicate
            ]
            self._choose()
        acted_on = self._acted_on
        wanted = [*self._awaited(channel), acted_on, self.chosen if self.is_open else None]
        addresses = {each.key: each for each in wanted if each and each.channel is channel}
        for key, address in addresses.items():
            notes = await self._threads.run(partial(channel.notes, address.recipient))
            were_on_the_way, self.notes[key] = self._on_the_way(key), notes
            for note in notes:
                if note.id in were_on_the_way and note.status != "accepted":
                    self.listener.show_receipt(address, note)
        if acted_on and acted_on.channel is channel:
            self._acted_on = None

    def _choose(self) -> None:
        """Once made, the choice never changes by itself: a note must not go to someone else."""
        addresses = self.addresses
        if self.chosen:
            self.chosen = {each.key: each for each in addresses}.get(self.chosen.key, self.chosen)
        elif addresses:
            running = [each for each in addresses if not each.recipient.has_ended] or addresses
            wanted = (each for each in running if each.recipient.key == self._wanted_session)
            self.chosen = next(wanted, running[0])

    def _awaited(self, channel: Channel) -> list[Address]:
        return [
            each
            for key, each in self._sent_to.items()
            if each.channel is channel and self._on_the_way(key)
        ]

    def _on_the_way(self, key: tuple[int, str]) -> set[str]:
        return {
            each.id
            for each in self.notes.get(key, [])
            if each.status == "accepted" and not each.reason
        }
