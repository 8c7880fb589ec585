"""What the handling of one event works with."""

import time
from dataclasses import dataclass, field
from functools import cached_property

from axiom_tui.agents.ancestry import agent_pid
from axiom_tui.agents.hooks.decision import MOST_CHARACTERS
from axiom_tui.agents.hooks.dialects import DIALECTS
from axiom_tui.agents.hooks.dialects.base import Dialect
from axiom_tui.agents.hooks.payload import HookEvent
from axiom_tui.agents.hooks.request import Request
from axiom_tui.agents.notes.outbox import collect, has_notes
from axiom_tui.review.record.turns import Recorder
from axiom_tui.review.state.project import Project
from axiom_tui.store import sessions
from axiom_tui.store.presence import app_is_open
from axiom_tui.store.store import Store


@dataclass
class HookContext:
    project: Project
    request: Request
    app_due: float = 0.0
    """From when a closed app ends a wait, by the monotonic clock."""
    started: float = field(default_factory=time.monotonic)

    @property
    def store(self) -> Store:
        return self.project.store

    @property
    def call(self) -> HookEvent:
        return self.request.call

    @property
    def dialect(self) -> Dialect:
        return DIALECTS[self.request.agent]

    @property
    def session(self) -> str:
        return self.request.session

    @cached_property
    def recorder(self) -> Recorder:
        return Recorder(self.store, self.session, self.request.agent, self.request.must_stop)

    @property
    def model_goes_on(self) -> bool:
        """Whether the model stops waiting for a call by itself."""
        return self.dialect.longest_hold(self.call) is not None

    @property
    def seconds_to_wait(self) -> float:
        longest = self.dialect.longest_hold(self.call)
        until = (
            self.request.until
            if longest is None
            else min(self.request.until, self.started + longest)
        )
        return until - time.monotonic()

    def must_speak(self) -> bool:
        """Whether a wait for a person has to end before they have decided."""
        nobody_will_answer = time.monotonic() >= self.app_due and not app_is_open(self.store.data)
        return nobody_will_answer or self.request.must_stop() or has_notes(self.store, self.session)

    def announce(self) -> None:
        pid = agent_pid(self.request.pid)
        sessions.announce(self.store.data, self.session, self.request.agent, "hook", pid)

    def with_outbox(self, message: str, at_stop: bool = False) -> str:
        """What is given out here is gone from the outbox, so the answer must reach the agent."""
        if self.request.is_unheard:
            return message
        messages = collect(self.store, self.session, MOST_CHARACTERS - len(message), at_stop)
        unheard = [str(each) for each in messages if each.is_note or each.body not in message]
        return "\n\n".join(filter(None, [message, *unheard]))
