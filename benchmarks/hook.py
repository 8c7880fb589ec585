"""What the hook and the scanner cost an agent, on a real tree with the app open.

python -m benchmarks.hook TREE [COPIES]
"""

import json
import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
import uuid
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from axiom_tui.engine.write.context import WriteContext
from axiom_tui.review.decide import approve, reject
from axiom_tui.review.record.scan import ScanRequest, scan
from axiom_tui.review.state.plan_state import plan_state_of
from axiom_tui.review.state.project import Project
from axiom_tui.store.data_path import HOOK_SERVER
from axiom_tui.store.presence import waiters
from benchmarks.terminal import Terminal

ROUNDS = 20
BARE = [sys.executable, "-c", "pass"]
COMMAND = str(Path(sys.executable).with_name("axiom-tui"))
HOOK = [COMMAND, "hook", "--agent", "claude", "--deadline", "600"]
GIT = ["git", "-c", "user.name=Ada", "-c", "user.email=ada@example.com", "-c", "gc.auto=0"]

Timings = dict[str, list[float]]


def payload(root: Path, event: str, **fields: object) -> bytes:
    heading = {"session_id": "benchmark", "cwd": str(root), "hook_event_name": event}
    return json.dumps(heading | fields).encode()


def call(root: Path, tool: str, **arguments: str) -> list[bytes]:
    """The events before and after it."""
    fields = {"tool_name": tool, "tool_input": arguments, "tool_use_id": uuid.uuid4().hex}
    return [payload(root, event, **fields) for event in ("PreToolUse", "PostToolUse")]


def seconds_to_run(command: list[str], root: Path, sent: bytes = b"") -> float:
    started = time.perf_counter()
    done = subprocess.run(command, input=sent, cwd=root, capture_output=True, check=True)
    seconds = time.perf_counter() - started
    assert command != HOOK or not done.stdout, done.stdout
    return seconds


def megabytes_in(folder: Path) -> float:
    return sum(file.stat().st_blocks * 512 for file in folder.rglob("*") if file.is_file()) / 1e6


def copy_tree(tree: Path, root: Path, copies: int) -> None:
    """Each copy's files differ from the others', or git would store them only once."""
    for number in range(copies):
        target = root / f"copy-{number}" if copies > 1 else root
        shutil.copytree(
            tree, target, symlinks=True, ignore=shutil.ignore_patterns(".git", ".axiom")
        )
        for file in target.rglob("*") if number else ():
            if file.is_file() and not file.is_symlink():
                with file.open("ab") as end:
                    end.write(b"\n" * number)
    os.sync()


def time_first_scan(root: Path) -> None:
    seconds_to_run([*GIT, "init", "-q"], root)
    git = seconds_to_run([*GIT, "add", "-A"], root)
    seconds_to_run([*GIT, "commit", "-qm", "Start"], root)
    files = subprocess.check_output([*GIT, "ls-files"], cwd=root).count(b"\n")
    os.sync()
    with Project(root) as project:
        started = time.perf_counter()
        result = scan(project.store, ScanRequest(lambda: False))
        ours = time.perf_counter() - started
        assert not result.problem, result.problem
        size = megabytes_in(project.store.data.root)
    print(f"{files:,} files; first scan {ours:.1f} s, git add -A {git:.1f} s: {ours / git:.2f}x")
    print(f"data folder {size:.0f} MB, git's objects {megabytes_in(root / '.git/objects'):.0f} MB")


def time_calls(root: Path, timings: Timings) -> None:
    timings["bare Python"].append(seconds_to_run(BARE, root))
    timings["git status"].append(seconds_to_run([*GIT, "status"], root))
    timings["before a read"].append(seconds_to_run(HOOK, root, call(root, "Read")[0]))
    before, after = call(root, "Bash", command="make test")
    timings["before a shell call"].append(seconds_to_run(HOOK, root, before))
    timings["after a shell call"].append(seconds_to_run(HOOK, root, after))


def time_decision(project: Project, number: int, decision: str, timings: Timings) -> None:
    """From the start of the reviewer's action, with its checks and syncs, to the hook's exit."""
    store, root = project.store, project.root
    target, content = root / f"{decision}-{number}.py", "line = 1\n" * 100
    before, after = call(root, "Write", file_path=str(target), content=content)

    def run_hook() -> tuple[bytes, float]:
        done = subprocess.run(HOOK, input=before, capture_output=True, check=True)
        return done.stdout, time.perf_counter()

    with ThreadPoolExecutor() as pool:
        started, ending = time.perf_counter(), pool.submit(run_hook)
        while not ((found := waiters(store.data)) and store.bundles.find(found[0].digest)):
            assert not ending.done(), ending.result()
            time.sleep(0.003)
        timings["edit to inbox"].append(time.perf_counter() - started)
        time.sleep(random.uniform(0.6, 0.7))  # a person reads, and falls anywhere between two polls
        plan, actor = plan_state_of(store, found[0].digest), project.actor("script")
        decided = time.perf_counter()
        if decision == "allow":
            approve(project, plan, plan.digest, WriteContext(actor))
        else:
            reject(store, plan, actor, "Not this way.")
        reply, ended = ending.result()
    assert json.loads(reply)["hookSpecificOutput"]["permissionDecision"] == decision
    timings[f"decision to {decision}"].append(ended - decided)
    if decision == "allow":
        target.write_text(content)
        timings["after an edit"].append(seconds_to_run(HOOK, root, after))
    time.sleep(0.5)  # the model thinks, and the app comes to rest


def time_hooks(project: Project, home: Path) -> Timings:
    root, timings = project.root, defaultdict(list)
    with Terminal([COMMAND], root, home) as app, ThreadPoolExecutor() as pool:
        app.wait_for("0 waiting")
        while not project.store.data.stat_key(HOOK_SERVER):
            app.settle(0.1)
        seconds_to_run(HOOK, root, payload(root, "UserPromptSubmit", prompt="Measure"))

        def rounds() -> None:
            for number in range(ROUNDS + 1):
                kept = timings if number else defaultdict(list)  # the first fills the caches
                time_calls(root, kept)
                time_decision(project, number, "allow", kept)
                time_decision(project, number, "deny", kept)
            for who, by_agent in (("a person", False), ("the agent", True)):
                added = megabytes_added(project, by_agent)
                print(f"{ROUNDS} rewrites of 0.1 MB by {who} add {added:.1f} MB")

        work = pool.submit(rounds)
        while not work.done():
            app.settle(0.2)
        work.result()
    for _ in range(ROUNDS // 4):
        before, after = call(root, "Bash", command="make test")
        timings["a shell call's event, no app"].append(seconds_to_run(HOOK, root, before))
        timings["a shell call's event, no app"].append(seconds_to_run(HOOK, root, after))
    return timings


def megabytes_added(project: Project, by_agent: bool) -> float:
    """By turns, during or between which a file of 100 KB is filled with random bytes."""
    root, data = project.root, project.store.data.root
    size = megabytes_in(data)
    for _ in range(ROUNDS):
        before, after = call(root, "Bash", command="make data")
        events = [payload(root, "UserPromptSubmit", prompt="Again"), before, after]
        for event in [*events, payload(root, "Stop")]:
            if event == (after if by_agent else events[0]):
                (root / "data.bin").write_bytes(os.urandom(100_000))
            seconds_to_run(HOOK, root, event)
    return megabytes_in(data) - size


def report(timings: Timings) -> None:
    medians = {name: statistics.median(seconds) for name, seconds in timings.items()}
    bare, status = medians["bare Python"], medians["git status"]
    for name, median in medians.items():
        times = f"median {median * 1000:7.1f} ms   worst {max(timings[name]) * 1000:7.1f} ms"
        ratio = f"{median / bare:.1f}x bare Python"
        if "shell" in name:
            ratio = f"bare Python + {(median - bare) / status:.2f}x git status"
        print(f"{name:30} {times}   {ratio}")


def main() -> None:
    tree, copies = Path(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 1
    with tempfile.TemporaryDirectory(prefix="hook-") as scratch:
        root, home = Path(scratch, "project"), Path(scratch, "home")
        home.mkdir()
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        os.environ["HOME"] = str(home)
        copy_tree(tree, root, copies)
        time_first_scan(root)
        with Project(root) as project:
            report(time_hooks(project, home))


if __name__ == "__main__":
    main()
