"""What only a real process shows: terminals, signals, pipes and permissions."""

import getpass
import io
import json
import os
import signal
import subprocess
import sys

import pygit2
import pytest

from axiom_tui.cli.main import run
from axiom_tui.review.state.project import Project
from axiom_tui.store.axiom.lock import locked
from tests.support.axiom_server import BUSY
from tests.support.cli import COMMAND, in_a_process, states
from tests.support.projects import files_of, sealed

pty = pytest.importorskip("pty")

DISCOUNT = BUSY["add-discount"]

# Stops between two files of an apply until the test has sent its signals.
PAUSING = """
import sys
from axiom_tui.__main__ import main

def pause_once(event, arguments):
    if event in ("os.link", "os.rename") and str(arguments[1]).endswith("second") and not paused:
        paused.append(print("half way", flush=True))
        sys.stdin.readline()

paused = []
sys.addaudithook(pause_once)
main()
"""

# The interpreter may live where only root can read, so a first round loads every module.
UNPRIVILEGED = """
import contextlib, io, json, os, sys
from axiom_tui.cli.main import run

def answer(root, arguments):
    with contextlib.redirect_stdout(io.StringIO()) as out:
        return run([*arguments, "--root", root, "--json"]), json.loads(out.getvalue())

writable, read_only, commands = sys.argv[1], sys.argv[2], json.loads(sys.argv[3])
for command in commands:
    answer(writable, command)
if os.getuid() == 0:
    try:
        os.setgid(65534)
        os.setuid(65534)
    except OSError:
        sys.exit(77)
print(json.dumps([answer(read_only, command) for command in commands]), flush=True)
os._exit(0)  # it may no longer signal the children that it started with its privileges
"""


def name_the_person(root, name="Ada", email="ada@example.invalid"):
    config = pygit2.init_repository(root).config
    config["user.name"], config["user.email"] = name, email


@pytest.fixture
def terminal():
    ours, theirs = pty.openpty()
    with open(ours), open(theirs) as opened:
        yield opened


def test_a_command_without_a_terminal_is_recorded_as_a_script(cli, busy):
    name_the_person(busy)

    assert in_a_process("apply", "26b9", "--confirm", DISCOUNT, "--root", busy).code == 0

    decision = cli(busy, "log", "--json").json["entries"][0]["decision"]
    assert decision["by"] == "script"
    assert decision["via"] == "script"


def test_a_command_at_a_terminal_is_recorded_under_the_git_identity(busy, terminal):
    name_the_person(busy)

    command = ["reject", DISCOUNT, "-m", "No.", "--json", "--root", busy]
    decision = in_a_process(*command, stdin=terminal).json

    assert decision["by"] == "Ada <ada@example.invalid>"
    assert decision["via"] == "cli"


def test_without_a_git_identity_it_is_the_login_name(busy, terminal, capsys, monkeypatch):
    monkeypatch.setattr(sys, "stdin", terminal)
    name_the_person(busy, name="", email="")

    run(["reject", DISCOUNT, "-m", "No.", "--json", "--root", str(busy)])

    decision = json.loads(capsys.readouterr().out)
    assert decision["by"] == getpass.getuser()
    assert decision["via"] == "cli"


def test_signals_do_not_cut_an_apply_in_half(cli, root):
    digest = sealed(root, "add", {"first": "1", "second": "2"}).manifest_digest
    command = [sys.executable, "-c", PAUSING, "apply", digest, "--confirm", digest, "--root", root]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, text=True, **pipes) as process:
        assert process.stdout.readline() == "half way\n"
        assert list(files_of(root)) == ["first"]

        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            process.send_signal(number)
        out, _ = process.communicate("\n", timeout=60)

    assert process.returncode == 0
    assert out == "Applied add: 2 files.\n"
    assert list(files_of(root)) == ["first", "second"]
    assert states(cli, root) == {"add": "applied"}


def test_waiting_for_the_lock_can_be_interrupted(cli, busy):
    before = files_of(busy)
    command = [*COMMAND, "apply", DISCOUNT, "--confirm", DISCOUNT, "--root", busy]

    def hear_interrupts():  # a test run in the background inherits them as ignored
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    with Project(busy) as project:
        pipes = {"stderr": subprocess.PIPE, "preexec_fn": hear_interrupts}
        with locked(project.store.tree, "gc"), subprocess.Popen(command, **pipes) as process:
            assert process.stderr.readline().startswith(b"Waiting for the lock")
            assert cli(busy, "status", "--json").json["lock"]["pid"] == os.getpid()
            process.send_signal(signal.SIGINT)
            _, err = process.communicate(timeout=60)

    assert process.returncode == 130
    assert err == b""
    assert files_of(busy) == before


def test_a_closed_pipe_is_neither_a_refusal_nor_a_traceback(root):
    digest = sealed(root, "long", {"a": "line\n" * 5000}).manifest_digest
    reading, writing = os.pipe()
    os.close(reading)

    answer = in_a_process("show", digest, "--root", root, stdout=writing)

    os.close(writing)
    assert answer.code == 141
    assert answer.err == ""


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
def test_output_that_cannot_be_written_is_one_line(busy):
    with open("/dev/full", "w") as full:
        answer = in_a_process("list", "--json", "--root", busy, stdout=full)

    assert answer.code == 1
    assert answer.err.count("\n") == 1


def test_an_ascii_terminal_gets_escapes_in_place_of_an_error(root, monkeypatch):
    digest = sealed(root, "add", {"a": "名\n"}).manifest_digest
    printed = io.BytesIO()
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(printed, "ascii"))

    assert run(["show", digest, "--root", str(root)]) == 0
    assert b"+\\u540d" in printed.getvalue()


def test_looking_works_in_a_read_only_checkout(busy, read_only_busy):
    looks = [["list"], ["show", "26b9"], ["check", "26b9"], ["log"], ["status"], ["verify"]]
    looks += [["apply", "26b9", "--dry-run"], ["rollback", "f4b5", "--dry-run"]]
    writes = [["apply", "26b9", "--confirm", DISCOUNT], ["reject", "6e22", "-m", "No."]]
    before = files_of(read_only_busy, skip=())

    script = [sys.executable, "-c", UNPRIVILEGED]
    answer = in_a_process(busy, read_only_busy, json.dumps(looks + writes), command=script)

    if answer.code == 77:
        pytest.skip("privileges cannot be dropped here")
    codes, documents = zip(*answer.json, strict=True)
    assert codes == (0,) * len(looks) + (1,) * len(writes)
    assert len(documents[0]["plans"]) == len(BUSY)
    assert documents[1]["obstacle"]["code"] == "ERR_ROOT_NOT_ALLOWED"
    assert [each["error"]["code"] for each in documents[-2:]] == ["ERR_ROOT_NOT_ALLOWED"] * 2
    assert files_of(read_only_busy, skip=()) == before
