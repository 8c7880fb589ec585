"""The dialog in which a finding is waived."""

from collections.abc import Awaitable, Callable

from textual import events

from axiom_tui.model.report import Finding
from axiom_tui.ui.dialogs.question import InputDialog
from axiom_tui.ui.panes.checks import advice_paragraph
from axiom_tui.ui.widgets.context import UiContext
from axiom_tui.ui.widgets.paragraphs import BLANK, say


class WaiverDialog(InputDialog):
    """`then` gets the reason, and whether the waiver is to stand for later plans."""

    def __init__(
        self, ui: UiContext, finding: Finding, then: Callable[[str, bool], Awaitable[None]]
    ) -> None:
        keys = "Tab changes the scope ─ " if finding.path else ""
        body = [advice_paragraph(finding)]
        super().__init__(ui, "Waive a finding", body, f"{keys}Enter waives ─ Esc cancels")
        self._finding = finding
        self._then = then
        self._permanent = False
        self._prompt()

    async def take_key(self, event: events.Key) -> None:
        if event.key == "tab" and self._finding.path:
            self._permanent = not self._permanent
            self._prompt()
        else:
            await super().take_key(event)

    async def submit(self, text: str) -> None:
        if not text:
            self._prompt(mistaken=True)
            return
        await self.close()
        await self._then(text, self._permanent)

    def _prompt(self, mistaken: bool = False) -> None:
        scopes = {False: "For this plan only"}
        if self._finding.path:
            same = "file, rule and matched text" if self._finding.match else "file and rule"
            scopes[True] = f"For every plan with this {same}"
        choices = [
            say(words, "strong", lead="● ")
            if permanent == self._permanent
            else say(words, "muted", "○ ")
            for permanent, words in scopes.items()
        ]
        ask = (
            say("A waiver needs a reason.", "bad") if mistaken else say("Say why, for the record.")
        )
        self.set_foot([BLANK, *choices, BLANK, ask])
