"""Runs the hook's server for each root in which an agent is wired, while the app is open."""

import subprocess
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from axiom_tui.agents.wired_projects import wired_projects
from axiom_tui.review.state.project import Project
from axiom_tui.store import layout
from axiom_tui.ui.screen import MainScreen
from axiom_tui.ui.workers.threads import Threads

_POLL_SECONDS = 2.0
_SERVER = "axiom_tui.agents.hooks.server"


class HookServers:
    """Without a server the hook does the same work itself, only more slowly."""

    def __init__(self, projects: Sequence[Project], threads: Threads, screen: MainScreen) -> None:
        self._unserved = list(projects)
        self._threads = threads
        self._screen = screen
        self._servers: list[subprocess.Popen[str]] = []
        self._lock = threading.Lock()

    def start(self) -> None:
        if sys.platform != "win32":
            self._check()
            self._screen.set_interval(_POLL_SECONDS, self._check)

    def close(self) -> None:
        with self._lock:
            self._unserved = []
        for server in self._servers:
            if server.stdin:
                server.stdin.close()

    def _check(self) -> None:
        if self._unserved:
            self._threads.run(self._start_those_needed)

    def _start_those_needed(self) -> None:
        with self._lock, suppress(OSError):
            for project in [each for each in self._unserved if _uses_the_hook(each)]:
                self._unserved.remove(project)
                server = subprocess.Popen(
                    [sys.executable, "-P", "-m", _SERVER, project.root],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.DEVNULL,
                    text=True,
                    start_new_session=True,  # Ctrl-c in an editor is not meant for it
                )
                self._servers.append(server)
                threading.Thread(target=self._show_progress, args=[server], daemon=True).start()

    def _show_progress(self, server: subprocess.Popen[str]) -> None:
        with server:
            for line in server.stdout or ():
                self._threads.call(partial(self._screen.header.show_scanning, line.strip()))
        self._threads.call(partial(self._screen.header.show_scanning, ""))


def _uses_the_hook(project: Project) -> bool:
    has_been_scanned = project.store.data.stat_key(layout.SCAN_DATABASE)
    return bool(has_been_scanned or wired_projects(str(project.root)))
