"""Says so when a wired agent would not be held."""

from pathlib import Path
from typing import TYPE_CHECKING

from axiom_tui.agents.wired_projects import wired_projects
from axiom_tui.ui.screen import MainScreen
from axiom_tui.ui.workers.threads import Threads

if TYPE_CHECKING:
    from axiom_tui.agents.setup.doctor.coverage import Gap

_POLL_SECONDS = 2.0
_MOST_NAMED = 2


class WiringWatch:
    def __init__(self, roots: list[Path], threads: Threads, screen: MainScreen) -> None:
        here = Path.cwd()
        self._folders = {root: here if here.is_relative_to(root) else root for root in roots}
        self._threads = threads
        self._screen = screen
        self._stat_keys: object = None
        self._gaps: list[Gap] = []

    def start(self) -> None:
        self._screen.call_later(self._check)
        self._screen.set_interval(_POLL_SECONDS, self._check)

    def _check(self) -> None:
        self._threads.run(self._read)

    def _read(self) -> None:
        wired = {root: self._folders[root] for root in self._folders if wired_projects(str(root))}
        gaps: list[Gap] = []
        if wired:
            from axiom_tui.agents.setup.doctor.coverage import gaps_in, stat_keys  # slow to load

            keys = [stat_keys(root, folder) for root, folder in wired.items()]
            if keys == self._stat_keys:
                return
            self._stat_keys = keys
            gaps = [gap for root, folder in wired.items() for gap in gaps_in(root, folder)]
        self._threads.call(lambda: self._show(gaps))

    def _show(self, gaps: "list[Gap]") -> None:
        if gaps == self._gaps:
            return
        self._gaps = gaps
        worst = [gap for gap in gaps if not gap.only_in_subfolders] or gaps
        self._screen.header.show_unheld(_summary(worst) if worst else "")
        if worst:
            notice = f"{_summary(worst)}. `axiom-tui doctor` says why, and how to fix it."
            self._screen.footer.tell(notice, "bad")


def _summary(gaps: "list[Gap]") -> str:
    names = list(dict.fromkeys(gap.agent for gap in gaps))
    who = ", ".join(names) if len(names) <= _MOST_NAMED else f"{len(names)} agents"
    return f"{who} not held" + (" in subfolders" if gaps[0].only_in_subfolders else "")
