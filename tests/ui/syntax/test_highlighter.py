import os
import signal
import subprocess
import sys
import threading
import time
import weakref

import psutil
import pytest

from axiom_tui.diff.side import Side
from axiom_tui.engine import child_process
from axiom_tui.ui.syntax.highlighter import Highlighter

RETURN = ((0, 6, "keyword"),)
BACKTRACKING_PLUGIN = """
from pygments.lexer import RegexLexer
from pygments.token import Text
print("This must not be taken for a reply.", flush=True)
class Stuck(RegexLexer):
    filenames = ["*.stuck"]
    tokens = {"root": [("(a+)+b", Text)]}
"""
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and sessions")


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


def settled(highlighter, path, side, index):
    highlighter.spans(path, side, index)
    wait_until(lambda: highlighter.idle)
    return highlighter.spans(path, side, index)


def returns(count):
    return Side(b"return\n" * count)


@pytest.fixture
def children(monkeypatch):
    """Every lexing process that the test has caused to start."""
    started = []
    start_child = child_process.ChildProcess._start

    def start_and_record(process):
        started.append(start_child(process))
        return started[-1]

    monkeypatch.setattr(child_process.ChildProcess, "_start", start_and_record)
    return started


@pytest.fixture
def calls():
    return []


@pytest.fixture
def highlighter(calls, children):
    highlighter = Highlighter(lambda: calls.append(threading.current_thread()))
    yield highlighter
    highlighter.close()
    wait_until(lambda: all(child.poll() is not None for child in children))


def test_spans_arrive_later_and_are_announced_once(highlighter, calls, children):
    side = Side(b"return\n\n")
    assert highlighter.idle
    assert children == []
    assert highlighter.spans("a.py", side, 0) is None
    wait_until(lambda: highlighter.idle)
    assert [highlighter.spans("a.py", side, index) for index in (0, 1, 2)] == [RETURN, (), ()]
    assert len(calls) == 1
    assert calls[0] is not threading.current_thread()
    assert settled(highlighter, "a.unknown", side, 0) == ()


def test_lexing_goes_only_as_far_as_asked_and_resumes_after_many_other_files(highlighter):
    long_string = Side(b'"""\n' + b"return\n" * 2000 + b'"""\nreturn\n')
    others = [returns(1000) for _ in range(10)]
    assert settled(highlighter, "a.py", long_string, 0) == ((0, 3, "string"),)
    assert highlighter.spans("a.py", long_string, 1000) is None
    assert settled(highlighter, "a.py", long_string, 1000) == ((0, 6, "string"),)
    assert [settled(highlighter, "b.py", side, 0) for side in others] == [RETURN] * 10
    assert settled(highlighter, "a.py", long_string, 2002) == RETURN
    assert highlighter.spans("a.py", long_string, 2001) == ((0, 3, "string"),)


def test_the_latest_side_is_served_first(monkeypatch):
    monkeypatch.setattr("axiom_tui.ui.syntax.highlighter._SECONDS_BETWEEN_CALLS", 0)
    first, earlier, latest = returns(1), returns(1), returns(1)
    seen = []

    def on_ready():
        seen.append([highlighter.spans("a.py", side, 0) for side in (earlier, latest)])

    highlighter = Highlighter(on_ready)
    highlighter.spans("a.py", first, 0)
    wait_until(lambda: highlighter.idle)
    highlighter.close()
    assert seen == [[None, None], [None, RETURN], [RETURN, RETURN]]


@posix_only
def test_a_stuck_lexer_costs_only_its_own_side(highlighter, children, monkeypatch, tmp_path):
    (tmp_path / "stuck.py").write_text(BACKTRACKING_PLUGIN)
    metadata = tmp_path / "stuck-1.dist-info"
    metadata.mkdir()
    (metadata / "METADATA").write_text("Name: stuck\nVersion: 1\n")
    (metadata / "entry_points.txt").write_text("[pygments.lexers]\nstuck = stuck:Stuck\n")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    assert settled(highlighter, "a.stuck", Side(b"a" * 100), 0) == ()
    assert children[0].returncode == -signal.SIGPROF
    assert settled(highlighter, "a.py", returns(1), 0) == RETURN


@posix_only
def test_a_process_that_goes_silent_is_killed(highlighter, children, monkeypatch):
    assert settled(highlighter, "a.py", returns(1), 0) == RETURN
    psutil.Process(children[0].pid).suspend()
    monkeypatch.setattr(child_process, "_SILENT_SECONDS", 0.05)
    assert settled(highlighter, "a.py", returns(1), 0) == ()
    assert children[0].returncode is not None


def test_a_process_that_died_while_idle_is_replaced(highlighter, children):
    side = returns(2000)
    assert settled(highlighter, "a.py", side, 0) == RETURN
    children[0].kill()
    children[0].wait()
    assert settled(highlighter, "a.py", side, 1999) == RETURN


def test_without_a_process_there_is_no_colour(request, monkeypatch, tmp_path):
    monkeypatch.setattr(sys, "executable", str(tmp_path / "missing"))
    highlighter = request.getfixturevalue("highlighter")
    assert settled(highlighter, "a.py", returns(1), 0) == ()


@posix_only
def test_the_process_keeps_out_of_the_way(highlighter, children, monkeypatch, tmp_path):
    (tmp_path / "pygments.py").write_text("raise SystemExit\n")
    monkeypatch.chdir(tmp_path)
    assert settled(highlighter, "a.py", returns(1), 0) == RETURN
    child = children[0]
    assert psutil.Process(child.pid).nice() >= min(19, psutil.Process().nice() + 1)
    assert os.getsid(child.pid) == child.pid
    child.stdin.close()
    assert child.wait(60) == 0


def test_lines_past_the_size_limit_stay_plain(highlighter, monkeypatch):
    monkeypatch.setattr("axiom_tui.ui.syntax.highlighter.MOST_BYTES", len(b"return\n"))
    side = returns(2)
    assert [settled(highlighter, "a.py", side, index) for index in (0, 1)] == [RETURN, ()]


def test_results_go_with_their_side(highlighter):
    side = returns(1)
    assert settled(highlighter, "a.py", side, 0) == RETURN
    results = weakref.ref(highlighter._colourings[side]["a.py"])
    del side
    wait_until(lambda: results() is None)


def test_closing_ends_the_work(highlighter, children):
    side = returns(150_000)
    assert highlighter.spans("a.py", side, 149_999) is None
    wait_until(lambda: children)
    highlighter.close()
    assert highlighter.idle
    assert highlighter.spans("a.py", side, 149_999) == ()
    wait_until(lambda: children[0].poll() is not None)


def test_the_app_process_never_imports_pygments():
    script = """
import sys, threading
from axiom_tui.diff.side import Side
from axiom_tui.ui.syntax.highlighter import Highlighter
ready, side = threading.Event(), Side(b"return")
highlighter = Highlighter(ready.set)
highlighter.spans("a.py", side, 0)
ready.wait()
print(highlighter.spans("a.py", side, 0), "pygments" in sys.modules)
"""
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=60)
    assert run.stdout == f"{RETURN} False\n"
    assert run.stderr == ""
