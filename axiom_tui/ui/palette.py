"""The command palette: every action and every theme."""

from collections.abc import Callable, Iterator
from functools import partial

from textual.command import CommandPalette, DiscoveryHit, Hit, Hits, Provider
from textual.content import Content

from axiom_tui.diff.visible import visible
from axiom_tui.ui.actions import ACTIONS, Keymap
from axiom_tui.ui.themes import theme_paths


def palette(
    keys: Keymap, perform: Callable[[str], None], use_theme: Callable[[str], object]
) -> CommandPalette:
    def entries() -> Iterator[tuple[str, Content, Callable[[], object]]]:
        for action in ACTIONS.values():
            labels = visible(" ".join(keys.labels(action.name)))
            line = Content.assemble(action.title, (f"  {labels}", "$primary"))
            yield f"{action.title} {action.name}", line, partial(perform, action.name)
        for name in theme_paths():
            title = visible(f"Theme: {name}")
            yield title, Content(title), partial(use_theme, name)

    class Commands(Provider):
        async def discover(self) -> Hits:
            for words, line, command in entries():
                yield DiscoveryHit(line, command, words)

        async def search(self, query: str) -> Hits:
            matcher = self.matcher(query)
            for words, line, command in entries():
                if score := matcher.match(words):
                    yield Hit(score, line, command, words)

    return CommandPalette([Commands], placeholder="Type a command")
