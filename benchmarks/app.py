"""Measures the installed app in a pseudo-terminal, beside a bare Textual app in the same run."""

import argparse
import random
import shutil
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median, quantiles

from axiom_tui.store import layout
from benchmarks import projects
from benchmarks.projects import MARKER
from benchmarks.terminal import Terminal
from tests.support.projects import sealed, write_files

APP = [str(Path(sys.executable).with_name("axiom-tui"))]
BARE = [sys.executable, str(Path(__file__).with_name("bare_app.py"))]
PEERS = {"lazygit": ["lazygit"], "delta": ["sh", "-c", "git diff | delta --paging always"]}
KEYS = {"line": "\x1b[B", "page": "\x1b[6~"}
UP_KEYS = {"line": "\x1b[A", "page": "\x1b[5~"}
PAST_PLANS = 10_000
IDLE_SECONDS = 15


class Bench:
    def __init__(self, scratch: Path, rounds: int) -> None:
        self.scratch = scratch
        self.rounds = rounds
        lazygit_settings = {".config/lazygit/config.yml": "disableStartupPopups: true\n"}
        write_files(scratch, lazygit_settings)

    def start(self, command: list[str], folder: Path) -> Terminal:
        return Terminal(command, folder, home=self.scratch)

    def plan(self, name: str, edits: Callable[[], projects.Edits]) -> Path:
        root = self.scratch / name
        return root if root.exists() else projects.with_plan(root, edits())

    def past(self) -> Path:
        root = self.scratch / "past"
        if not root.exists():
            projects.with_plan(projects.with_history(root, PAST_PLANS), projects.small())
        return root

    def launch(self) -> None:
        sizes = {"small": projects.small, "long": projects.long_file, "many": projects.many_files}
        cases = {"bare app": (BARE, self.scratch)}
        cases |= {name: (APP, self.plan(name, edits)) for name, edits in sizes.items()}
        cases["past"] = APP, self.past()
        for name in ("small", "long"):
            repository = projects.with_git_change(self.scratch / f"git-{name}", sizes[name]())
            installed = {tool: line for tool, line in PEERS.items() if shutil.which(tool)}
            cases |= {f"{tool}, {name}": (line, repository) for tool, line in installed.items()}
        times: dict[str, list[float]] = {name: [] for name in cases}
        # Interleaved, so that a slow spell of the machine falls on all alike. Round 0 warms up.
        for _ in range(self.rounds + 1):
            for name, (command, folder) in cases.items():
                with self.start(command, folder) as terminal:
                    times[name].append(terminal.wait_for(MARKER) - terminal.started)
        medians = {name: median(each[1:]) for name, each in times.items()}
        for name, seconds in medians.items():
            against = "small" if name in ("long", "many", "past") else "bare app"
            report(f"launch: {name}", seconds, f"{seconds / medians[against]:.2f}x {against}")

    def keys(self) -> None:
        huge = self.plan("huge", projects.huge_diff)
        with self.start(BARE, self.scratch) as bare, self.start(APP, huge) as app:
            bare.wait_for(MARKER)
            app.wait_for("No findings")
            app.send("3")
            while app.cpu_share(1.0) > 0.05:  # its signals are still being looked for
                pass
            places = {"top": ("j" * 60, "", KEYS), "end": ("G" + "k" * 60, "\x1b[F", UP_KEYS)}
            for place, (ours, theirs, keys) in places.items():
                app.send(ours)
                bare.send(theirs)
                for name, key in keys.items():
                    self._compare_keys(f"key: {name} at the {place}", bare, app, key)

    def _compare_keys(self, title: str, bare: Terminal, app: Terminal, key: str) -> None:
        times: dict[Terminal, list[float]] = {bare: [], app: []}
        for terminal in times:
            terminal.settle(0.5)
        for _ in range(5 * self.rounds):
            for terminal, taken in times.items():
                taken.append(terminal.key_to_paint(key))
                # Textual paints on a 60 Hz timer: keys must not fall in step with it.
                terminal.settle(0.05 + random.random() / 60)
        ours, theirs = median(times[app]), median(times[bare])
        slow = quantiles(times[app], n=20)[-1]
        note = f"{ours / theirs:.2f}x bare app ({theirs * 1000:.1f} ms); p95 {slow * 1000:.1f} ms"
        report(title, ours, note)

    def arrival(self) -> None:
        for name, plans in {"new store": 0, f"{PAST_PLANS:,} past plans": PAST_PLANS}.items():
            root = projects.with_history(self.scratch / f"arrival-{plans}", plans)
            with self.start(APP, root) as app:
                app.wait_for("Nothing waits")
                times = [self._arrive(app, root, number) for number in range(self.rounds)]
            report(
                f"sealed to on screen: {name}", median(times), f"worst {max(times) * 1000:.0f} ms"
            )

    def _arrive(self, app: Terminal, root: Path, number: int) -> float:
        old, new = projects.source(60, 0.1, number)
        write_files(root, {"src/arriving.py": old})
        while app.cpu_share(1.0) > 0.05:
            pass
        bundle = sealed(root, f"arrival-{number}", {"src/arriving.py": new})
        app.wait_for(MARKER)
        shown_at = time.time()
        stored = root / layout.document(layout.MANIFESTS, bundle.manifest_digest)
        seconds = shown_at - stored.stat().st_mtime
        app.send("d")
        app.wait_for("Dismissed")
        return seconds

    def footprint(self) -> None:
        roots = {"long": self.plan("long", projects.long_file), "past": self.past()}
        roots["many"] = self.plan("many", projects.many_files)
        for name, root in roots.items():
            with self.start(APP, root) as app:
                app.wait_for(MARKER)
                app.send("3G")
                while app.cpu_share(3.0) > 0.02:
                    pass
                idle = app.cpu_share(IDLE_SECONDS)
                print(f"at rest: {name:<31} {app.resident_megabytes():7.0f} MB  {idle:.2%} CPU")


def report(title: str, seconds: float, note: str) -> None:
    print(f"{title:<40} {seconds * 1000:7.1f} ms  {note}", flush=True)


def main() -> None:
    parts = ("launch", "keys", "arrival", "footprint")
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=parts)
    parser.add_argument("--rounds", type=int, default=11)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(Path(scratch), arguments.rounds)
        for part in [arguments.only] if arguments.only else parts:
            getattr(bench, part)()


if __name__ == "__main__":
    main()
