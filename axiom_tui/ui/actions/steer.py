"""Notes to a running agent. Their receipts are followed after the dialog has closed."""

from functools import cached_property

from axiom_tui.agents.notes.channel import Channel
from axiom_tui.agents.notes.local import LocalChannel
from axiom_tui.model.feedback import Note
from axiom_tui.ui.controller import Desk
from axiom_tui.ui.dialogs.notes import SteeringDialog
from axiom_tui.ui.panes.bars import root_labels
from axiom_tui.ui.workers.notes import Address, Postbox


class Steering:
    def __init__(self, desk: Desk, remote: Channel | None) -> None:
        self._desk = desk
        self._remote = remote
        self._screen = desk.screen

    @cached_property
    def _postbox(self) -> Postbox:
        labels = root_labels(list(self._desk.workspaces))
        channels: dict[Channel, str] = {
            LocalChannel(workspace.store): labels.get(root, "")
            for root, workspace in self._desk.workspaces.items()
        }
        if self._remote:
            channels[self._remote] = ""
        postbox = Postbox(channels, self._desk.background)
        postbox.on_change, postbox.on_receipt = self._show, self._tell_of
        return postbox

    async def do_steer(self) -> None:
        plan = self._desk.subject and self._desk.subject.plan
        self._postbox.open(plan.review.run if plan and plan.review else None)
        dialog = SteeringDialog(self._desk.look, self._postbox, self._screen.footer.tell)
        await self._screen.app.push_screen(dialog)

    def _show(self) -> None:
        self._screen.header.show_notes(self._postbox.undelivered)
        for screen in self._screen.app.screen_stack:
            if isinstance(screen, SteeringDialog):
                screen.show()

    def _tell_of(self, address: Address, note: Note) -> None:
        agent = address.recipient.agent
        if note.status == "applied":
            self._screen.footer.tell(f"Your note has reached {agent}.", "good")
        elif note.status == "rejected":
            self._screen.footer.tell(f"Your note did not reach {agent}: {note.why}.", "bad")
