"""Whose a change is, from what was going on since the last scan."""

from typing import NamedTuple

from axiom_tui.model.turn import Source, Turn
from axiom_tui.store.open_calls import OpenCall, open_calls
from axiom_tui.store.store import Store

# An agent starts its parallel calls at once. An older one may have been denied, and never ends.
_TOGETHER_SECONDS = 1.0


class Author(NamedTuple):
    turn: Turn
    source: Source
    command: str = ""
    held_call: str | None = None
    """The key of the call, if what it writes must be approved."""
    is_in_turn: bool = True


class Activity:
    """The calls and turns that are under way."""

    def __init__(
        self, store: Store, session: str | None, ending: OpenCall | None, ends_turn: bool
    ) -> None:
        """`session` is the one that asks, and `ending` the call of its that has just returned."""
        self._stopped = session if ends_turn else None
        # Only its own end holds a call. One that the agent denied stays open, and writes nothing.
        others = (each._replace(holds=False) for each in open_calls(store.data) if each != ending)
        calls = sorted([*filter(None, [ending]), *others], key=lambda call: call.session != session)
        self._turns = store.turns.among({call.turn for call in calls})
        self._calls = [call for call in calls if call.turn in self._turns]
        self.named = {path: call for call in reversed(self._calls) for path in call.paths or ()}
        """The files that running edits are about to write."""
        open_turns = sorted(store.turns.open(), key=lambda turn: turn.session != session)
        self.default = self._of_the_rest(open_turns, store.turns.with_background())
        """The author of a file that no edit names. None is the person."""

    @property
    def is_idle(self) -> bool:
        return self.default is None and not self.named

    def author_of(self, path: str) -> Author | None:
        call = self.named.get(path)
        return self._author(call) if call else self.default

    def _author(self, call: OpenCall) -> Author:
        """A call that outlasts its turn was denied or cut off, and nobody can say when."""
        source: Source = "unknown" if call.session == self._stopped else "tool"
        return Author(
            self._turns[call.turn], source, call.command, call.key if call.holds else None
        )

    def _of_the_rest(self, open_turns: list[Turn], with_background: list[Turn]) -> Author | None:
        calls = [call for call in self._calls if call.paths is None]
        if calls:
            is_alone = all(call.session == calls[0].session for call in calls)
            author = self._author(calls[0])._replace(command=_commands_beside(calls[0], calls))
            return author if is_alone else author._replace(source="unknown", held_call=None)
        if open_turns:
            return Author(open_turns[0], "unknown", open_turns[0].background)
        if with_background:
            turn = with_background[0]
            return Author(turn, "unknown", turn.background, is_in_turn=False)
        return None


def _commands_beside(call: OpenCall, calls: list[OpenCall]) -> str:
    """Of calls that run side by side, any may have made a change."""
    together = (
        each.command
        for each in calls
        if (each.session, each.is_shell) == (call.session, call.is_shell)
        and abs(each.started_at - call.started_at) < _TOGETHER_SECONDS
    )
    return "\n".join(dict.fromkeys(together))
