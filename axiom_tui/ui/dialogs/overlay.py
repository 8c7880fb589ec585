"""The base of dialogs and prompts."""

from textual import events
from textual.screen import ModalScreen


class Overlay(ModalScreen[None]):
    """Anything that takes the keys away from the main screen."""

    async def take_key(self, event: events.Key) -> None:
        raise NotImplementedError

    def take_paste(self, text: str) -> None:
        """Pasted text is dropped unless there is somewhere to type."""

    async def close(self) -> None:
        if self.app.screen is self:
            await self.app.pop_screen()
