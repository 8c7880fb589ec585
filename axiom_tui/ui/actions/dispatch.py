"""From an action's name to the method that performs it."""

import asyncio
import inspect
from contextlib import suppress

from axiom_tui.agents.notes.channel import Channel
from axiom_tui.ui.actions.amend import AmendActions
from axiom_tui.ui.actions.auto_approve import AutoApproveActions
from axiom_tui.ui.actions.blame import BlameActions
from axiom_tui.ui.actions.comment import CommentActions
from axiom_tui.ui.actions.commit import CommitActions
from axiom_tui.ui.actions.decide import DecideActions
from axiom_tui.ui.actions.diff import DiffActions
from axiom_tui.ui.actions.freeze import FreezeActions
from axiom_tui.ui.actions.general import GeneralActions
from axiom_tui.ui.actions.guards import GuardActions
from axiom_tui.ui.actions.merge import MergeActions
from axiom_tui.ui.actions.navigate import NavigateActions
from axiom_tui.ui.actions.search import SearchActions
from axiom_tui.ui.actions.several import SeveralActions
from axiom_tui.ui.actions.steer import SteerActions
from axiom_tui.ui.actions.tasks import Tasks
from axiom_tui.ui.actions.undo import UndoActions
from axiom_tui.ui.actions.verify import VerifyActions
from axiom_tui.ui.actions.waive import WaiveActions
from axiom_tui.ui.actions.work import WorkActions
from axiom_tui.ui.controller import Controller
from axiom_tui.ui.keymap import ACTIONS
from axiom_tui.ui.state.selection import Selection

_SELECTION_SECONDS = 0.5
_START_UP_SECONDS = 5.0


class Dispatch:
    def __init__(self, controller: Controller, remote: Channel | None) -> None:
        self._controller = controller
        tasks = Tasks(controller)
        self.auto_approve = AutoApproveActions(controller, tasks)
        self.search = SearchActions(controller, tasks)
        self.verify = VerifyActions(controller, tasks)
        self._work = WorkActions(controller, tasks)
        self.general = GeneralActions(controller, tasks, self.perform)
        several = SeveralActions(controller, tasks)
        groups = (
            several,
            self.general,
            self.search,
            self.verify,
            self.auto_approve,
            self._work,
            NavigateActions(controller, tasks, self.search, self.verify, several),
            DiffActions(controller, tasks),
            DecideActions(controller, tasks, several),
            UndoActions(controller, tasks),
            WaiveActions(controller, tasks),
            AmendActions(controller, tasks),
            MergeActions(controller, tasks),
            CommentActions(controller, tasks),
            SteerActions(controller, tasks, remote),
            FreezeActions(controller, tasks),
            BlameActions(controller, tasks),
            GuardActions(controller, tasks),
            CommitActions(controller, tasks),
        )
        self.methods = {
            name.removeprefix("do_"): getattr(group, name)
            for group in groups
            for name in dir(group)
            if name.startswith("do_")
        }

    async def perform(self, action: str) -> None:
        self._controller.view.footer.clear_notice()
        await self._wait_until_loaded(action)
        if self._controller.view.selection:
            self._note_as_seen(self._controller.view.selection)
        self._work.pin_the_selection()
        outcome = self.methods[action]()
        if inspect.isawaitable(outcome):
            await outcome

    def _note_as_seen(self, selection: Selection) -> None:
        """It takes a key: a plan that was on screen with nobody there was not seen."""
        review, sections = selection.plan and selection.plan.open_review, selection.shown.sections
        if (
            review
            and not review.work
            and sections
            and not selection.is_seen
            and all(each.viewed for each in sections)
        ):
            selection.is_seen = True
            root = selection.about.root
            self._controller.save(root, lambda store: store.reviews.set_seen(review.id))

    async def _wait_until_loaded(self, action: str) -> None:
        """A key typed ahead acts on what is about to be shown, not on an empty pane."""
        controller, group = self._controller, ACTIONS[action].group
        if group == "App":
            return
        await _wait_for(controller.plans_loaded, _START_UP_SECONDS)
        if controller.view.focus_name == "journal" or group == "In an incident":
            await _wait_for(controller.has_the_history, _START_UP_SECONDS)
            await _wait_for(controller.journal_filter.answered, _START_UP_SECONDS)
        # Running down a list need not wait for each diff on the way.
        passing_by = group == "Move" and controller.view.focus_name in ("plans", "journal")
        if controller.selection and not passing_by:
            await _wait_for(controller.selection.opened, _SELECTION_SECONDS)


async def _wait_for(event: asyncio.Event, seconds: float) -> None:
    if not event.is_set():
        with suppress(TimeoutError):
            await asyncio.wait_for(event.wait(), seconds)
