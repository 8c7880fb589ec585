"""Whatever goes wrong, the edit does not go through."""

import sqlite3
import sys
from contextlib import closing

import pytest

from axiom_tui.agents.hooks.decision import HookDecision, text_for_model
from axiom_tui.store import layout
from tests.support.hook_payloads import creation, payload
from tests.support.projects import data_dir


def write(root, path="a.txt", **more):
    return payload("claude", root, *creation("claude", root, path, "one"), **more)


@pytest.mark.parametrize(
    ("sent", "cause"),
    [
        (b"", "is not JSON"),
        (b'{"tool_name": "\xff"}', "is not JSON"),
        (b"[" * 5000, "is not JSON"),
        (b"{}", "`tool_name` is missing"),
        (b'{"tool_name": "Write"}', "input is not a JSON object"),
        (b'{"tool_name": "Write", "tool_input": {"file_path": "a", "content": 1}}', "`content`"),
        (b'{"tool_name": "MultiEdit", "tool_input": {"file_path": "a", "edits": []}}', "`edits`"),
    ],
    ids=["empty", "bytes", "deep", "no tool", "no input", "number", "no edits"],
)
def test_a_malformed_payload(sent, cause, hook):
    assert cause in hook(sent, "--agent", "claude").denial()


def test_an_unknown_sender_is_denied_by_the_exit_code(hook):
    code, out, err = hook(b"nonsense").ending()
    assert code == 2
    assert out == ""
    assert "is not JSON" in err


def test_a_payload_that_never_ends(hook):
    assert "ran out of time" in hook(None, "--agent", "codex", deadline=0.1).denial()


def test_a_database_that_stays_locked(watched, hook):
    with closing(sqlite3.connect(data_dir(watched) / layout.DATABASE)) as connection:
        connection.execute("BEGIN IMMEDIATE")
        assert "ran out of time" in hook(write(watched), deadline=1).denial()


def test_a_damaged_database(root, hook):
    (root / layout.REVIEW).mkdir(parents=True)
    (data_dir(root) / layout.DATABASE).write_bytes(b"not a database" * 100)
    assert "is damaged" in hook(write(root)).denial()
    said = hook(write(root, after=True)).reply()["hookSpecificOutput"]
    assert "not journaled" in said["additionalContext"]


def test_a_broken_installation(unwatched, hook):
    script = "import sys; sys.modules['pydantic'] = None; import axiom_tui.__main__ as m; m.main()"
    reason = hook(write(unwatched), command=[sys.executable, "-c", script]).denial()
    assert "ModuleNotFoundError" in reason
    assert "axiom-tui doctor" in reason


def test_a_root_that_is_gone(root, hook):
    assert "is not a folder" in hook(write(root), f"--root={root / 'gone'}").denial()


@pytest.mark.parametrize("options", [("--agent", "clippy"), ("--deadline", "nan")])
def test_a_wrong_command_line(options, hook):
    code, out, err = hook(None, *options).ending()
    assert code == 2
    assert out == ""
    assert options[0] in err


def test_the_gates_files_are_denied_and_outside_files_left_alone(unwatched, hook):
    assert "no agent may edit" in hook(write(unwatched, ".axiom/review/review.db")).denial()
    assert hook(write(unwatched, "../notes.txt")).reply() is None


def test_a_long_text_is_cut_before_the_agent_would_cut_it():
    text = text_for_model(HookDecision("deny", "\x1b" * 20_000))
    assert len(text) < 10_000
    assert text.endswith("has the rest.")
