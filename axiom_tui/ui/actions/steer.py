"""Notes to a running agent. Their receipts are followed after the dialog has closed."""

from functools import cached_property

from axiom_tui.agents.notes.channel import Channel
from axiom_tui.agents.notes.local import LocalChannel
from axiom_tui.model.feedback import Note
from axiom_tui.ui.actions.base import Actions
from axiom_tui.ui.actions.tasks import Tasks
from axiom_tui.ui.controller import Controller
from axiom_tui.ui.dialogs.notes import NotesDialog
from axiom_tui.ui.panes.bars import root_labels
from axiom_tui.ui.workers.notes import Address, NotesClient


class SteerActions(Actions):
    def __init__(self, controller: Controller, tasks: Tasks, remote: Channel | None) -> None:
        super().__init__(controller, tasks)
        self._remote = remote

    @cached_property
    def _notes_client(self) -> NotesClient:
        labels = root_labels(list(self._controller.projects))
        channels: dict[Channel, str] = {
            LocalChannel(project.store): labels.get(root, "")
            for root, project in self._controller.projects.items()
        }
        if self._remote:
            channels[self._remote] = ""
        return NotesClient(channels, self._controller.threads, self)

    async def do_steer(self) -> None:
        plan = self._controller.selection and self._controller.selection.plan
        self._notes_client.open(plan.review.session if plan and plan.review else None)
        dialog = NotesDialog(self._ui, self._notes_client, self._tell)
        await self._app.push_screen(dialog)

    def show_notes(self) -> None:
        self._view.header.show_notes(self._notes_client.undelivered)
        for screen in self._app.screen_stack:
            if isinstance(screen, NotesDialog):
                screen.show()

    def show_receipt(self, address: Address, note: Note) -> None:
        agent = address.recipient.agent
        if note.status == "applied":
            self._tell(f"Your note has reached {agent}.", "good")
        elif note.status == "rejected":
            self._tell(f"Your note did not reach {agent}: {note.why}.", "bad")
