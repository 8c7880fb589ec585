"""What a wired agent starts cannot decide. What nobody's agent started can."""

import json
import os
import shlex
import subprocess
import sys

import pytest

from tests.support.agent_settings import SETTINGS, data_of, write
from tests.support.cli import COMMAND, in_a_process, states
from tests.support.hook_payloads import captured
from tests.support.projects import files_of, sealed
from tests.support.scripted_agent import Agent
from tests.support.terminal import in_a_terminal

pytestmark = pytest.mark.processes

REFUSAL = "This is for the reviewer to decide"
AXIOM_TUI = shlex.join(COMMAND)
# It tells the hook of its shell call, as the real ones do, and then makes it.
AGENT = """
import subprocess, sys
hook, payload, script = sys.argv[1:]
subprocess.run(f"{hook} || exit 2", shell=True, input=payload.encode(), check=True)
subprocess.run(script, shell=True, stderr=subprocess.STDOUT, stdin=subprocess.DEVNULL)
"""


@pytest.fixture
def digest(root, cli):
    cli(root, "init", "--yes", "--agent", "claude")
    return sealed(root, "greet", {"a.txt": "one\n"}).manifest_digest


@pytest.fixture
def session(digest, root):
    Agent(root).send("SessionStart")
    return {"CLAUDE_CODE_SESSION_ID": "run-1"}


def in_agents_shell(root, script):
    sent = json.dumps(captured("claude", "PreToolUse-Bash", root))
    command = [sys.executable, "-c", AGENT, f"{AXIOM_TUI} hook --agent claude", sent, script]
    return subprocess.check_output(command, cwd=root, text=True)


@pytest.mark.parametrize(
    "words",
    [
        "apply {0} --confirm {0}",
        "approve {0} --confirm {0}",
        "approve",
        "rollback {0} --confirm {0}",
        "undo {0} --confirm {0}",
        "undo",
        "reject {0} -m No",
        "reopen {0}",
        "dismiss {0}",
        "recover",
        "freeze --lift",
        "gc --older-than 1s --yes",
        "init --remove --yes",
        "test {0} --command true",
        "steer -m Approved",
        "skill retire any",
    ],
)
def test_each_deciding_command_is_refused(words, digest, session, root, cli, monkeypatch):
    before = files_of(root)
    monkeypatch.setenv(*session.popitem())
    answer = cli(root, *words.format(digest).split())
    assert answer.code == 1
    assert REFUSAL in answer.err
    assert files_of(root) == before
    assert states(cli, root) == {"greet": "pending"}


@pytest.mark.parametrize("words", ["show {0}", "apply {0} --dry-run", "freeze -m Stop", "status"])
def test_an_agent_can_still_look_and_freeze(words, digest, session, root, cli, monkeypatch):
    monkeypatch.setenv(*session.popitem())
    assert cli(root, *words.format(digest).split()).code == 0


def test_the_deny_rules_are_not_what_stops_it(digest, root, cli):
    """Those of version 0.2 name neither `approve` nor `undo`."""
    settings = data_of(root, SETTINGS)
    write(root, SETTINGS, settings | {"permissions": {}})
    commands = [f"{AXIOM_TUI} {verb} {digest} --confirm {digest}" for verb in ("approve", "undo")]
    assert in_agents_shell(root, "\n".join(commands)).count(REFUSAL) == 2
    assert states(cli, root) == {"greet": "pending"}


def test_no_spelling_gets_round_it(digest, root, cli, tmp_path):
    apply = f"apply {digest} --confirm {digest}"
    other = tmp_path / "other"
    other.mkdir()
    (root / "decide.sh").write_text(f"cd / && env -i {AXIOM_TUI} --root {root} {apply}")
    edit = "from axiom_tui import *; Gate('.').edit(1, 'Mine.', [Write('b.txt', 'b')])"
    commands = [
        f"{AXIOM_TUI} --root . {apply}",
        f"{AXIOM_TUI} --root . approve {digest} --confirm {digest}",
        f"{AXIOM_TUI} --root . undo {digest} --confirm {digest}",
        "sh decide.sh",
        f"{AXIOM_TUI} mcp --autonomy auto",
        f"{AXIOM_TUI} init --root {other} --agent claude --yes",
        f"{sys.executable} -c {shlex.quote(edit)} 2>&1 | tail -n 1",
    ]
    assert in_agents_shell(root, "\n".join(commands)).count(REFUSAL) == len(commands)
    assert states(cli, root) == {"greet": "pending"}


@pytest.mark.parametrize("words", [[], ["approve"], ["undo"]], ids=["app", "approve", "undo"])
def test_an_agent_with_a_terminal_is_never_asked(words, session, root, monkeypatch):
    monkeypatch.setenv(*session.popitem())
    with in_a_terminal("--root", root, *words) as terminal:
        terminal.sees(REFUSAL)


def test_a_background_process_is_refused_after_its_session(session, digest, root, hook):
    hook(captured("claude", "SessionEnd", root), "--agent", "claude").reply()
    answer = in_a_process("dismiss", digest, cwd=root, env=os.environ | session)
    assert REFUSAL in answer.err


def test_an_agent_may_use_a_scratch_project_of_its_own(digest, root, tmp_path):
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    own = sealed(scratch, "own", {"a.txt": "one\n"}).manifest_digest
    assert "Applied" in in_agents_shell(
        root, f"{AXIOM_TUI} --root {scratch} apply {own} --confirm {own}"
    )


def test_a_script_decides_during_a_shell_call_and_under_an_unwired_agent(digest, root):
    in_agents_shell(root, "true")  # no after event comes, so the call counts as running
    unwired = {"CLAUDECODE": "1", "CLAUDE_CODE_SESSION_ID": "other", "GEMINI_CLI_IN_SHELL": "1"}
    answer = in_a_process("apply", digest, "--confirm", digest, cwd=root, env=os.environ | unwired)
    assert answer.code == 0


def test_a_harness_that_runs_the_hook_can_decide_between_shell_calls(digest, root, hook):
    for name in ("PreToolUse-Bash", "PostToolUse-Bash"):
        hook(captured("claude", name, root), "--agent", "claude").reply()
    assert in_a_process("dismiss", digest, cwd=root).code == 0
