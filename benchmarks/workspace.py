"""What `axiom-tui run` costs, on a real project with its dependencies installed.

python -m benchmarks.workspace TREE [COPIES]
"""

import os
import shlex
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import psutil

from axiom_tui.review.state.project import Project
from benchmarks.hook import COMMAND, GIT, HOOK, Timings, payload, seconds_to_run
from benchmarks.terminal import Terminal

FIRST_STARTS, ROUNDS = 3, 10
RUN = [COMMAND, "run", "--"]


def make_project(tree: Path, root: Path, copies: int) -> None:
    for number in range(copies):
        target = root / f"copy-{number}" if copies > 1 else root
        shutil.copytree(
            tree, target, symlinks=True, ignore=shutil.ignore_patterns(".git", ".axiom")
        )
    for command in (["init", "-q"], ["add", "-A"], ["commit", "-qm", "Start"], ["gc", "-q"]):
        seconds_to_run([*GIT, *command], root)
    tracked = subprocess.check_output([*GIT, "ls-files"], cwd=root).count(b"\n")
    files = sum(len(names) for _, _, names in os.walk(root))
    print(f"{files:,} files, of which git tracks {tracked:,}")


def seconds_to_start(root: Path) -> tuple[float, float]:
    """Until the command has printed something, and until the run has ended."""
    started = time.perf_counter()
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([*RUN, "echo", "ready"], cwd=root, **pipes) as run:
        assert run.stdout.readline() == b"ready\n"
        ready = time.perf_counter()
    assert run.returncode == 0
    return ready - started, time.perf_counter() - started


def time_first_starts(root: Path, timings: Timings) -> None:
    """Nothing is deleted in between: ext4 is slow to reuse the inodes of files that just went."""
    for number in range(FIRST_STARTS):
        os.sync()
        timings["cp -a"].append(seconds_to_run(["cp", "-a", ".", f"../plain-{number}"], root))
        with Project(root) as project:
            project.store.workspaces.remove("default")
        os.sync()
        timings["first start"].append(seconds_to_start(root)[0])
    os.sync()


def time_later_starts(root: Path, timings: Timings) -> None:
    for _ in range(ROUNDS):
        timings["axiom-tui status"].append(seconds_to_run([COMMAND, "status"], root))
        start, whole = seconds_to_start(root)
        timings["later start"].append(start)
        timings["later start and end"].append(whole)


class Agent:
    """A shell in a run."""

    def __init__(self, root: Path) -> None:
        self._root = root
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        self.run = subprocess.Popen([*RUN, "sh"], cwd=root, text=True, **pipes)

    def start(self, script: str) -> None:
        print(f"{script} >/dev/null; echo", file=self.run.stdin, flush=True)

    def send(self, event: str, **fields: str) -> None:
        sent = shlex.quote(payload(self._root, event, **fields).decode())
        self.start(f"printf %s {sent} | {shlex.join(HOOK)}")

    def wait(self) -> None:
        self.run.stdout.readline()


def time_stops(root: Path, home: Path, timings: Timings) -> None:
    agent = Agent(root)
    with Terminal([COMMAND], root, home) as app, agent.run, Project(root) as project:
        app.wait_for("Nothing waits")
        while agent_is_busy(agent, app):
            pass
        for number in range(ROUNDS):
            timings["git status"].append(seconds_to_run([*GIT, "status"], root))
            started = time.perf_counter()
            agent.send("UserPromptSubmit", prompt="Measure")
            agent.wait()
            timings["a prompt"].append(time.perf_counter() - started)
            agent.start(f"echo marker{number}end >> new.txt; true")
            agent.wait()
            started = time.perf_counter()
            agent.send("Stop")
            timings["stop to diff"].append(app.wait_for(f"marker{number}end") - started)
            app.settle(0.5)
            digest = project.store.reviews.latest_of_workspace("default").digest
            seconds_to_run([COMMAND, "apply", digest, "--confirm", digest], root)
            agent.wait()
            while agent_is_busy(agent, app):
                pass


def agent_is_busy(agent: Agent, app: Terminal) -> bool:
    """A supervisor reads the base after the first start, and searches after each seal."""
    supervisor = psutil.Process(agent.run.pid)
    before = sum(supervisor.cpu_times()[:2])
    app.settle(1.0)
    return sum(supervisor.cpu_times()[:2]) - before > 0.2


def report(timings: Timings) -> None:
    medians = {name: statistics.median(seconds) for name, seconds in timings.items()}
    yardsticks = {"first": "cp -a", "later": "axiom-tui status", "stop": "git status"}
    for name, median in medians.items():
        line = (
            f"{name:22} median {median * 1000:8.0f} ms   worst {max(timings[name]) * 1000:8.0f} ms"
        )
        if yardstick := yardsticks.get(name.split()[0]):
            line += f"   {median / medians[yardstick]:.2f}x {yardstick}"
        print(line)
    allowed = 3 * medians["git status"] + 0.15
    print(f"3x git status plus 150 ms is {allowed * 1000:.0f} ms")


def main() -> None:
    tree, copies = Path(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 1
    with tempfile.TemporaryDirectory(prefix="workspace-") as scratch:
        root, home, timings = Path(scratch, "project"), Path(scratch, "home"), defaultdict(list)
        home.mkdir()
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        os.environ.update(HOME=str(home), XDG_DATA_HOME=str(home / "data"))
        make_project(tree, root, copies)
        time_first_starts(root, timings)
        time_later_starts(root, timings)
        time_stops(root, home, timings)
        report(timings)


if __name__ == "__main__":
    main()
