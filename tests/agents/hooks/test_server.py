"""The open app's server answers the hook, which then loads no engine."""

import json
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from axiom_tui.agents.hooks.decision import text_for_model
from axiom_tui.store.data_path import HOOK_SERVER
from axiom_tui.store.presence import waiters
from axiom_tui.store.review_mode import set_review_mode
from tests.support.hook_payloads import PATIENCE_SECONDS
from tests.support.scripted_agent import sh, wait_until

pytestmark = pytest.mark.processes

LISTING_IMPORTS = [sys.executable, "-X", "importtime", "-m", "axiom_tui"]
SHELL = {"tool_name": "Bash", "tool_input": {"command": "make"}, "tool_use_id": "1"}
WRITE = {"tool_name": "Write", "tool_input": {"file_path": "a.txt", "content": "b\n"}}
LOOSE = {
    "tool_name": "Edit",
    "tool_input": {"file_path": "a.txt", "old_string": " a ", "new_string": "b"},
}


@pytest.fixture
def server(shop, person):
    command = [sys.executable, "-P", "-m", "axiom_tui.agents.hooks.server", shop]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with person.app(), subprocess.Popen(command, **pipes) as process:
        while process.stdout.readline().strip():  # the progress of its first scan
            pass
        address = Path(os.fsdecode(person.store.data.read(HOOK_SERVER)))
        yield process
    shutil.rmtree(address.parent, ignore_errors=True)  # a killed server leaves it


def close(server):
    server.stdin.close()
    assert server.wait(PATIENCE_SECONDS) == 0


def is_held(person):
    return wait_until(lambda: waiters(person.store.data))


def test_it_answers_as_the_hook_would_and_the_hook_loads_no_engine(server, agent, person, hook):
    def send(event, **fields):
        code, out, imports = hook(agent.payload(event, **fields), command=LISTING_IMPORTS).ending()
        assert code == 0
        assert "axiom_tui.agents.hooks.client" in imports
        for module in ("axiom_tui.engine", "axiom_tui.review", "pydantic", "sqlite3", "click"):
            assert module not in imports
        return out

    assert send("UserPromptSubmit", prompt="Build") == ""
    assert send("PreToolUse", **SHELL) == ""
    sh(agent.root, "echo b > a.txt")
    person.freeze("Checkout is down")
    assert "This call changed a.txt" in send("PostToolUse", **SHELL)
    assert person.log() == [("tool", "make", ["a.txt"])]
    in_process = agent.send("PreToolUse", **LOOSE)
    said = json.loads(send("PreToolUse", **LOOSE | {"tool_use_id": "2"}))["hookSpecificOutput"]
    assert said["permissionDecision"] == in_process.verdict == "deny"
    assert said["permissionDecisionReason"] == text_for_model(in_process)


def test_it_sees_what_another_process_scanned_meanwhile(server, agent, person, hook):
    agent.turn("mkdir new; echo 1 > new/f")
    hook(agent.payload("PreToolUse", **SHELL)).reply()
    sh(agent.root, "echo 2 > new/f")
    hook(agent.payload("PostToolUse", **SHELL)).reply()
    assert [paths for _, _, paths in person.log()] == [["new/f"], ["new/f"]]


@pytest.mark.parametrize("ending", ["closed", "killed"])
def test_a_waiting_hook_carries_on_by_itself(ending, server, agent, person, hook):
    held = hook(agent.payload("PreToolUse", **WRITE))
    held.waits(agent.root)
    if ending == "closed":
        close(server)
    else:
        server.kill()
        server.wait()
    held.waits(agent.root)
    person.approve()
    assert held.allows()


def test_a_written_edit_is_still_held_when_it_closes(server, agent, person, hook):
    agent.send("PreToolUse", **LOOSE)
    sh(agent.root, "echo b > a.txt")
    held = hook(agent.payload("PostToolUse", **LOOSE))
    is_held(person)
    close(server)
    is_held(person)
    person.reject("No")
    assert "was undone" in str(held.reply())
    assert (agent.root / "a.txt").read_text() == "a\n"


def test_a_turn_is_still_held_when_it_closes(server, agent, person, hook):
    set_review_mode(person.store.data, "turn")
    agent.prompt()
    agent.shell("echo b > a.txt")
    held = hook(agent.payload("Stop"))
    is_held(person)
    close(server)
    is_held(person)
    person.reject("Too curt")
    assert "Too curt" in held.reply()["reason"]


def test_an_interrupt_and_a_kill_of_the_hook_end_the_wait(server, agent, person, hook):
    held = hook(agent.payload("PreToolUse", **WRITE))
    held.waits(agent.root)
    held.process.send_signal(signal.SIGTERM)
    assert "interrupted" in held.denial()
    assert person.inbox() == []
    agent.send("PreToolUse", **LOOSE)
    sh(agent.root, "echo b > a.txt")
    held = hook(agent.payload("PostToolUse", **LOOSE))
    is_held(person)
    held.close()
    wait_until(lambda: [plan.state for plan in person.inbox()] == ["pending"])
    assert (agent.root / "a.txt").read_text() == "a\n"


def test_a_dead_servers_address_does_no_harm(agent, person, hook):
    stale = os.fsencode(agent.root / "gone")
    (person.store.data.root / HOOK_SERVER).write_bytes(stale)
    assert "not open" in hook(agent.payload("PreToolUse", **WRITE)).denial()
