"""What only the real command in a terminal shows: start-up, signals, exits and escapes."""

import os
import signal
import tempfile
from pathlib import Path

import pytest

from axiom_tui.review.gate.reject import reject
from axiom_tui.review.history.log import whole_history
from axiom_tui.review.state.plan_state import plan_state_of
from axiom_tui.review.state.project import Project
from tests.support.axiom_server import BUSY
from tests.support.projects import copy_recorded, files_of, sealed
from tests.support.terminal import CTRL_Q, ENTER, ESCAPE, in_a_terminal

pytestmark = pytest.mark.processes

# Stops half way through the files of an apply, until the app has been told to quit.
PAUSING = """
import sys, threading
from axiom_tui.ui.actions import tasks
from axiom_tui.ui.actions.general import GeneralActions

told_to_quit, do_quit = threading.Event(), GeneralActions.do_quit

def quit_and_tell(general):
    do_quit(general)
    told_to_quit.set()

def pause(event, arguments):
    if event in ("os.link", "os.rename") and str(arguments[1]).endswith("006.py"):
        told_to_quit.wait()

tasks._PATIENCE_SECONDS = 0.01
GeneralActions.do_quit = quit_and_tell
sys.addaudithook(pause)
"""

FAILING = """
from axiom_tui.ui.actions.diff import DiffActions
from axiom_tui.ui.controller import Controller

def fail(*_):
    raise RuntimeError("out of \\x1b[2Jorder")

{method} = fail
"""

# The interpreter may live where only root can read, so the right to read is kept.
UNPRIVILEGED = """
import ctypes, os, sys

if os.getuid() == 0:
    KEEP_CAPABILITIES, VERSION_3, READ_AND_SEARCH = 8, 0x20080522, 1 << 2
    try:
        libc = ctypes.CDLL(None)
        libc.prctl(KEEP_CAPABILITIES, 1, 0, 0, 0)
        os.setgid(65534)
        os.setuid(65534)
        header = (ctypes.c_uint32 * 2)(VERSION_3, 0)
        libc.capset(header, (ctypes.c_uint32 * 6)(READ_AND_SEARCH, READ_AND_SEARCH))
        import axiom_tui.ui.app
    except (OSError, AttributeError, ImportError):
        sys.exit(77)
"""


def events_in(root):
    with Project(root) as project:
        return [(entry.event, entry.name) for entry in whole_history(project.store)]


def test_keys_typed_during_start_up_act_in_order(busy):
    with in_a_terminal("--root", busy) as terminal:
        terminal.type("5jju")
        terminal.sees("Undo: raise-tax")
        terminal.type(BUSY["raise-tax"][7:11] + ENTER)
        terminal.until(lambda: (busy / "src/legacy.py").exists())
        terminal.type(CTRL_Q + "1d")
        assert terminal.exit_code() == 0
        assert terminal.last_words == []

    assert events_in(busy)[:2] == [
        ("rolled-back", "raise-tax"),
        ("rolled-back", "too-many-workers"),
    ]


def test_the_demo_can_be_approved_and_cleans_up_after_itself(tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    with in_a_terminal("demo") as terminal:
        terminal.sees("a keep")
        (project,) = tmp_path.glob("axiom-demo-*/shop")
        before = files_of(project)
        terminal.type("j")
        terminal.sees("a approve")
        terminal.type("a")
        terminal.sees("Enter to apply")
        digest = terminal.screen.partition("│ sha256:")[2][:4]
        terminal.type(digest + ENTER)
        terminal.sees("Applied “Add discount codes”")
        assert files_of(project) != before
        terminal.type("q")
        assert terminal.exit_code() == 0

    assert list(tmp_path.glob("axiom-demo-*")) == []


@pytest.mark.parametrize("ending", ["Ctrl-q", "SIGTERM", "closed terminal"])
def test_no_ending_cuts_an_apply_in_half(root, ending):
    files = {f"{number:03}.py": f"number = {number}\n" for number in range(12)}
    digest = sealed(root, "many", files).manifest_digest

    with in_a_terminal("--root", root, prelude=PAUSING) as terminal:
        terminal.type("a")
        terminal.sees("Enter to apply")
        terminal.type(digest[7:11] + ENTER)
        terminal.sees("it finishes even if you quit")
        terminal.until(lambda: (root / "005.py").exists() and terminal.children())
        assert not (root / "011.py").exists()
        if ending == "Ctrl-q":
            terminal.type(CTRL_Q)
        elif ending == "SIGTERM":
            terminal.process.send_signal(signal.SIGTERM)
        else:
            terminal.hang_up()
        assert terminal.exit_code() == 0

    assert files_of(root) == {path: (text.encode(), 0o644) for path, text in files.items()}
    assert events_in(root) == [("applied", "many")]
    assert not (root / ".axiom/lock").exists()
    assert b"is being written" not in terminal.output  # the app does not watch its own write


def test_an_unexpected_exception_is_one_line(busy):
    with in_a_terminal(
        "--root", busy, prelude=FAILING.format(method="Controller.show_snapshot")
    ) as terminal:
        terminal.type("3")
        assert terminal.exit_code() == 1

    (line,) = terminal.last_words
    assert line.startswith("axiom-tui: ")
    assert "order" in line
    assert b"Traceback" not in terminal.output


def test_a_read_only_checkout_can_be_read_but_not_decided():
    with tempfile.TemporaryDirectory() as folder:  # only its owner can enter `tmp_path`
        root = copy_recorded("busy", Path(folder, "busy"))
        for path in [*root.rglob("*"), root, root.parent]:
            path.chmod(0o555 if path.is_dir() else 0o444)
        before = files_of(root, skip=())
        home = f"import os; os.environ['XDG_CONFIG_HOME'] = {os.fspath(folder)!r}"

        with in_a_terminal("--root", root, prelude=home + UNPRIVILEGED) as terminal:
            terminal.until(lambda: "6 waiting" in terminal.screen or terminal.process.poll())
            if terminal.process.poll() == 77:
                pytest.skip("root's privileges cannot be dropped here")
            terminal.type("/add-discount" + ENTER + "a")
            terminal.sees("add-discount cannot be approved")
            terminal.sees("cannot be written")
            terminal.type(ENTER + "5jj")
            terminal.sees("TAX_RATE = 0.21")
            terminal.type("q")
            assert terminal.exit_code() == 0

        assert files_of(root, skip=()) == before


def test_no_escape_from_a_plan_a_reason_or_an_error_reaches_the_terminal(root):
    escapes = "\x1b]0;TITLE\x07\x1b[8mHIDDEN\x9b31mRED"
    earlier = sealed(root, "earlier", {"a.txt": "a\n"})
    with Project(root) as project:
        plan = plan_state_of(project.store, earlier.manifest_digest)
        reject(project.store, plan, project.actor("script"), f"reason {escapes}")
    sealed(root, "escapes", {"b.txt": f"content {escapes}\n"}, intent=f"intent {escapes}")

    with in_a_terminal(
        "--root", root, prelude=FAILING.format(method="DiffActions.do_toggle_viewed")
    ) as terminal:
        terminal.until(lambda: terminal.screen.count("HIDDEN") == 2)
        terminal.type("a")
        terminal.sees("2 signals")
        terminal.type(ESCAPE)
        terminal.until(lambda: "2 signals" not in terminal.screen)
        terminal.type("5")
        terminal.sees("Reason: reason")
        assert "HIDDEN" in terminal.screen
        terminal.type("v")
        assert terminal.exit_code() == 1

    assert len(terminal.last_words) == 1
    for escape in ("\x1b[2Jorder", "\x1b]0;TITLE", "TITLE\x07", "\x1b[8m", "\x9b"):
        assert escape not in terminal.output.decode()
