"""On a full disk, reading works and everything else says that the disk is full."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.full_disk import FILLER, fill
from tests.support.projects import applied, data_dir, sealed
from tests.support.terminal import ENTER, in_a_terminal

pytestmark = pytest.mark.processes

COMMANDS = """
import json, sys
from tests.support.full_disk import fill, mount_small_disk
disk, with_what, root, *lines = sys.argv[1:]
mount_small_disk(disk)
fill(disk, with_what)
from axiom_tui.cli.main import run
for line in lines:
    print(json.dumps(run(["--root", root, *line.split()])), end="\\0", flush=True)
"""
KILLED_AFTER_A_FREEZE = """
import os, sys
from axiom_tui.cli.main import run
from axiom_tui.store.store import Store
Store.close = lambda _: os._exit(0)
run(["--root", sys.argv[1], "freeze", "-m", "Only in the log"])
"""


@pytest.fixture
def digest(root):
    applied(root, "first", {"a.txt": "one\n"})
    return sealed(root, "second", {"b.txt": "two\n"}).manifest_digest


def on_a_full_disk(root, with_what, lines):
    """The output and the exit code of each command."""
    command = [sys.executable, "-c", COMMANDS, root.parent, with_what, root, *lines]
    printed = subprocess.check_output(command, stderr=subprocess.STDOUT, text=True)
    answers = [each.rpartition("\n") for each in printed.split("\0")[:-1]]
    return [(text, json.loads(code)) for text, _, code in answers]


@pytest.mark.parametrize("with_what", ["bytes", "files"])
def test_commands_read_and_say_that_it_is_full(with_what, root, digest):
    reading = {
        "list": "second",
        f"show {digest}": "+two",
        "show #1": "+one",
        "log one": "first",
        "diff #1": "+one",
        "status": "1 plan",
        "verify": "Everything is whole",
    }
    writing = [
        f"approve {digest} --confirm {digest}",
        f"reject {digest} -m No",
        f"dismiss {digest}",
        "undo #1 --dry-run",
        "freeze -m Stop",
        "init --agent claude --yes",
    ]
    answers = on_a_full_disk(root, with_what, [*reading, *writing])

    assert [code for _, code in answers] == [0] * len(reading) + [1] * len(writing), answers
    for text, _ in answers:
        assert "The disk is full" in text
    for (text, _), expected in zip(answers, reading.values(), strict=False):
        assert expected in text


def test_what_a_killed_process_left_in_the_write_ahead_log_is_read(root, digest):
    subprocess.check_output([sys.executable, "-c", KILLED_AFTER_A_FREEZE, root])
    [index] = data_dir(root).glob("*-shm")
    index.unlink()
    [(text, code)] = on_a_full_disk(root, "bytes", ["status"])
    assert (code, "Only in the log" in text) == (0, True), text


@pytest.mark.parametrize("fills", ["before", "meanwhile"])
def test_the_app_reads_and_approves_once_there_is_space_again(fills, root, digest):
    disk = str(root.parent)
    prelude = f"from tests.support.full_disk import *; mount_small_disk({disk!r})"
    prelude += f"; fill({disk!r})" if fills == "before" else ""
    with in_a_terminal("--root", root, prelude=prelude) as terminal:
        inside = Path(f"/proc/{terminal.process.pid}/root{disk}")
        terminal.sees("two")
        if fills == "meanwhile":
            terminal.sees("pass")
            fill(inside)
            terminal.type("d")
        terminal.sees("disk is full" if fills == "meanwhile" else "disk full")
        (inside / FILLER).unlink()
        terminal.type(ENTER if fills == "meanwhile" else "")
        terminal.until(lambda: "full" not in terminal.screen and "pass" in terminal.screen)
        terminal.type(f"a{digest[7:11]}{ENTER}")
        terminal.until((inside / root.name / "b.txt").exists)
