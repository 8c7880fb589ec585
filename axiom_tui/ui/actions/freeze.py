"""Freezing the gate, and lifting the freeze. With several roots, both are for all of them."""

from axiom_tui.engine.write.context import Progress, WriteContext
from axiom_tui.model.decision import Decision
from axiom_tui.review.history.descriptions import who_decided
from axiom_tui.review.policy.freeze import freeze, lift_freeze
from axiom_tui.ui.actions.base import Actions
from axiom_tui.ui.dialogs.question import Question, required
from axiom_tui.ui.widgets.paragraphs import BLANK, quote, say


class FreezeActions(Actions):
    async def do_freeze(self) -> None:
        frozen_by = self._controller.snapshot.freeze
        dialog = self._ask_to_lift(frozen_by) if frozen_by else self._ask_to_freeze()
        await self._app.push_screen(dialog)

    def _ask_to_freeze(self) -> Question:
        body = [
            say("Nothing is applied until a person lifts the freeze. Rollback still works."),
            BLANK,
            say("Say why. Agents are told.", "strong"),
        ]
        read = required("A freeze needs a reason.")
        return Question(self._ui, "Freeze the gate", body, "freezes", read, self._freeze)

    def _ask_to_lift(self, decision: Decision) -> Question:
        body = [say(who_decided(decision)), *quote(decision.reason), BLANK]
        body.append(say("Say why it can be lifted, for the record.", "strong"))
        read = required("Lifting a freeze needs a reason.")
        return Question(self._ui, "Lift the freeze", body, "lifts it", read, self._lift)

    async def _freeze(self, reason: str) -> None:
        def work(progress: Progress) -> None:
            for project in self._controller.projects.values():
                freeze(project.store, WriteContext(project.actor("tui"), reason, progress=progress))

        await self._tasks.decide("Freezing", work, "The gate is frozen.")

    async def _lift(self, reason: str) -> None:
        def work(_: Progress) -> None:
            for project in self._controller.projects.values():
                if project.store.decisions.freeze():
                    lift_freeze(project.store, project.actor("tui"), reason)

        await self._tasks.decide("Lifting the freeze", work, "The freeze is lifted.")
