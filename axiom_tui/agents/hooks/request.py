"""One event as the hook hands it over, to its own process or to the app's server."""

import threading
import time

from axiom_tui.agents.hooks.payload import HookEvent


class Request:
    def __init__(
        self,
        call: HookEvent,
        agent: str,
        root: str | None,
        entry: str,
        profile: str | None,
        pid: int,
        seconds: float,
        guards: tuple[bool, tuple[str, ...]] = (False, ()),
    ) -> None:
        self.call = call
        self.agent = agent
        """The name of its dialect."""
        self.session = call.session or agent
        self.root = root
        self.entry = entry
        """Which of the agent's hook entries this is."""
        self.profile = profile
        self.guards = guards
        """As in `Options`."""
        self.pid = pid
        """Of the hook."""
        self.until = time.monotonic() + seconds
        self.interrupted = threading.Event()
        """Claude Code ends its hooks with SIGTERM when its user presses Esc."""
        self.killed = threading.Event()
        self.handed_back = threading.Event()
        """The server is closing, and the hook will start again by itself."""

    @property
    def is_unheard(self) -> bool:
        """Whether nobody will read the answer."""
        return self.killed.is_set() or self.handed_back.is_set()

    def must_stop(self) -> bool:
        return self.is_unheard or self.interrupted.is_set() or time.monotonic() >= self.until
