"""What the hook costs a call that is no edit, and how soon a decision reaches a waiting agent.

python benchmarks/hook.py
"""

import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from axiom_tui.engine.write.context import WriteContext
from axiom_tui.review.gate.approve import approve
from axiom_tui.review.gate.reject import reject
from axiom_tui.review.state.plan_state import plan_state_of
from axiom_tui.review.state.project import Project
from axiom_tui.store.presence import Presence, waiters

ROUNDS = 20
STARTS_A_ROUND = 5
BARE = [sys.executable, "-c", "pass"]
HOOK = [str(Path(sys.executable).with_name("axiom-tui")), "hook", "--agent", "claude"]

Timings = dict[str, list[float]]


def payload(root: Path, event: str, tool: str, **arguments: str) -> bytes:
    call = {"hook_event_name": event, "tool_name": tool, "tool_input": arguments}
    return json.dumps({"session_id": "benchmark", "cwd": str(root)} | call).encode()


def seconds_to_run(command: list[str], sent: bytes) -> float:
    started = time.perf_counter()
    done = subprocess.run(command, input=sent, capture_output=True, check=True)
    seconds = time.perf_counter() - started
    assert not done.stdout, done.stdout
    return seconds


def time_starts(root: Path, timings: Timings) -> None:
    sent = payload(root, "PreToolUse", "Bash", command="ls")
    for _ in range(STARTS_A_ROUND):
        timings["bare start"].append(seconds_to_run(BARE, sent))
        timings["no edit"].append(seconds_to_run(HOOK, sent))


def time_decision(project: Project, turn: int, decision: str, timings: Timings) -> None:
    """From the start of the reviewer's action, with its checks and syncs, to the hook's exit."""
    store, target = project.store, project.root / f"{decision}-{turn}.py"
    arguments = {"file_path": str(target), "content": "line = 1\n" * 100}
    sent = payload(project.root, "PreToolUse", "Write", **arguments)

    def run_hook() -> tuple[bytes, float]:
        done = subprocess.run(HOOK, input=sent, capture_output=True, check=True)
        return done.stdout, time.perf_counter()

    with ThreadPoolExecutor() as pool:
        started, ending = time.perf_counter(), pool.submit(run_hook)
        while not ((found := waiters(store.data)) and store.bundles.find(found[0].digest)):
            assert not ending.done(), ending.result()
            time.sleep(0.005)
        timings["edit to inbox"].append(time.perf_counter() - started)
        time.sleep(random.uniform(0.3, 0.4))  # a person reads, and falls anywhere between two polls
        plan, actor = plan_state_of(store, found[0].digest), project.actor("script")
        decided = time.perf_counter()
        if decision == "allow":
            approve(project, plan.require_bundle(), plan.digest, WriteContext(actor))
        else:
            reject(store, plan, actor, "Not this way.")
        reply, ended = ending.result()
    assert json.loads(reply)["hookSpecificOutput"]["permissionDecision"] == decision
    timings[f"decision to {decision}"].append(ended - decided)
    if decision == "allow":
        target.write_bytes(arguments["content"].encode())
        after = payload(project.root, "PostToolUse", "Write", **arguments)
        timings["after event"].append(seconds_to_run(HOOK, after))


def measure(root: Path) -> Timings:
    timings: Timings = defaultdict(list)
    with Project(root) as project:
        project.store.database.require_on_disk()
        with Presence(project.store.data) as app:
            for turn in range(ROUNDS + 1):
                app.renew()
                kept = timings if turn else defaultdict(list)  # the first round compiles bytecode
                time_starts(root, kept)
                time_decision(project, turn, "allow", kept)
                time_decision(project, turn, "deny", kept)
    return timings


def main() -> None:
    with tempfile.TemporaryDirectory(prefix="hook-") as scratch:
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        os.environ["PYTHONPYCACHEPREFIX"] = str(Path(scratch, "bytecode"))
        root = Path(scratch, "project")
        root.mkdir()
        timings = measure(root)
    for name, seconds in timings.items():
        median, worst = statistics.median(seconds) * 1000, max(seconds) * 1000
        print(f"{name:18} median {median:6.1f} ms   worst {worst:6.1f} ms   n={len(seconds)}")
    pairs = zip(timings["no edit"], timings["bare start"], strict=True)
    print(f"no edit / bare start: {statistics.median(hook / bare for hook, bare in pairs):.2f}")


if __name__ == "__main__":
    main()
