"""From an action's name to the method that performs it."""

import asyncio
import inspect
from contextlib import suppress

from axiom_tui.agents.notes.channel import Channel
from axiom_tui.ui.actions.amend import Shaping
from axiom_tui.ui.actions.auto_approve import Allowing
from axiom_tui.ui.actions.blame import Tracing
from axiom_tui.ui.actions.comment import Commenting
from axiom_tui.ui.actions.decide import Deciding
from axiom_tui.ui.actions.diff import Reading
from axiom_tui.ui.actions.freeze import Freezing
from axiom_tui.ui.actions.general import General
from axiom_tui.ui.actions.merge import Merging
from axiom_tui.ui.actions.navigate import Moving
from axiom_tui.ui.actions.search import Searching
from axiom_tui.ui.actions.steer import Steering
from axiom_tui.ui.actions.tasks import Errands
from axiom_tui.ui.actions.undo import Undoing
from axiom_tui.ui.actions.verify import Testing
from axiom_tui.ui.actions.waive import Waiving
from axiom_tui.ui.controller import Desk
from axiom_tui.ui.keymap import ACTIONS

_SUBJECT_SECONDS = 0.5
_START_UP_SECONDS = 5.0


class Dispatch:
    def __init__(self, desk: Desk, remote: Channel | None) -> None:
        self._desk = desk
        errands = Errands(desk.screen.app, desk)
        searching = Searching(desk, errands)
        testing = Testing(desk, errands)
        self.general = General(desk, errands, self.perform)
        performers = (
            self.general,
            searching,
            testing,
            Moving(desk, searching, testing),
            Reading(desk, errands),
            Deciding(desk, errands),
            Undoing(desk, errands),
            Waiving(desk, errands),
            Allowing(desk),
            Shaping(desk, errands),
            Merging(desk, errands),
            Commenting(desk, errands),
            Steering(desk, remote),
            Freezing(desk, errands),
            Tracing(desk, errands),
        )
        self.methods = {
            name.removeprefix("do_"): getattr(performer, name)
            for performer in performers
            for name in dir(performer)
            if name.startswith("do_")
        }

    async def perform(self, action: str) -> None:
        self._desk.screen.footer.hush()
        await self._wait_for_the_object_of(action)
        if self._desk.screen.subject:
            self._desk.marks.note_as_seen(self._desk.screen.subject)
        outcome = self.methods[action]()
        if inspect.isawaitable(outcome):
            await outcome

    async def _wait_for_the_object_of(self, action: str) -> None:
        """A key typed ahead acts on what is about to be shown, not on an empty pane."""
        desk, group = self._desk, ACTIONS[action].group
        if group == "App":
            return
        await _wait_for(desk.has_the_plans, _START_UP_SECONDS)
        if desk.screen.focus_name == "journal" or group == "In an incident":
            await _wait_for(desk.has_the_history, _START_UP_SECONDS)
            await _wait_for(desk.sifter.answered, _START_UP_SECONDS)
        # Running down a list need not wait for each diff on the way.
        passing_by = group == "Move" and desk.screen.focus_name in ("plans", "journal")
        if desk.subject and not passing_by:
            await _wait_for(desk.subject.opened, _SUBJECT_SECONDS)


async def _wait_for(event: asyncio.Event, seconds: float) -> None:
    if not event.is_set():
        with suppress(TimeoutError):
            await asyncio.wait_for(event.wait(), seconds)
