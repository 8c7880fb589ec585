"""`test` runs on a copy, ends all that it started, and is recorded against digest and tree."""

import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest

from axiom_tui.engine import processes
from axiom_tui.verify.runner import MOST_LINES
from tests.support.cli import apply
from tests.support.programs import git
from tests.support.projects import files_of, sealed, write_files
from tests.support.reviewer import configure
from tests.support.terminal import in_a_terminal
from tests.support.verify_runs import SPAWNS, await_their_end, commit_all, verify

pytestmark = pytest.mark.processes


def a_plan(root):
    write_files(root, {"a.txt": "old\n", "gone.txt": "x", "other.txt": "other\n"})
    files = {"a.txt": "new\n", "gone.txt": None, "bin/run": "#!/bin/sh\necho ran\n"}
    return sealed(root, "change", files, executable=["bin/run"]).manifest_digest


def recorded(cli, root, digest):
    return cli(root, "show", digest, "--json").json["verifyRun"]


def test_the_command_sees_the_plan_and_the_real_tree_is_untouched(root, cli):
    digest = a_plan(root)
    (root / "absolute").symlink_to(root / "other.txt")
    (root / "around").symlink_to(f"../{root.name}/other.txt")
    commit_all(root)
    git(root, "tag", "v1")
    before = files_of(root, skip=[".axiom", ".git/axiom-review"])
    command = (
        "cat a.txt; bin/run; test ! -e gone.txt && git describe --tags && git diff --name-only; "
        "echo wrecked | tee absolute around >/dev/null; git add -A; git tag -d v1 >/dev/null; pwd"
    )

    answer = verify(cli, root, digest, command)

    *lines, folder = answer.json["output"].split("\n")
    assert answer.code == 0
    assert lines == ["new", "ran", "v1", "a.txt", "absolute", "gone.txt"]
    assert files_of(root, skip=[".axiom", ".git/axiom-review"]) == before
    assert not Path(folder).parent.exists()


def test_a_linked_worktree_keeps_its_index(root, cli, tmp_path):
    commit_all(root)
    git(root, "worktree", "add", linked := tmp_path / "linked")
    run = verify(cli, linked, a_plan(linked), "git add -A && git log --format=%s").json
    assert run["output"] == "Work"
    assert git(linked, "diff", "--cached", "--name-only") == ""


def test_an_editable_install_does_not_hide_the_plan(root, cli, monkeypatch):
    write_files(root, {"pyproject.toml": "", "src/shop.py": "print('old')"})
    monkeypatch.setenv("PYTHONPATH", str(root / "src"))
    digest = sealed(root, "change", {"src/shop.py": "print('new')"}).manifest_digest
    assert verify(cli, root, digest, f"{sys.executable} -c 'import shop'").json["output"] == "new"


def test_a_result_holds_until_a_file_that_git_does_not_ignore_changes(root, cli):
    write_files(root, {".gitignore": "*.log\n!kept.log\n", "cache.log": "1", "kept.log": "1"})
    digest = a_plan(root)
    commit_all(root)
    assert verify(cli, root, digest, "cat cache.log; exit 3").code == 1
    run = recorded(cli, root, digest)
    assert run["status"] == "failed"
    assert run["exitCode"] == 3
    assert run["output"] == "1"
    assert run["via"] == "script"

    for path, holds in [("cache.log", True), ("kept.log", False), ("a.txt", False)]:
        original = (root / path).read_bytes()
        write_files(root, {path: "changed"})
        assert recorded(cli, root, digest)["current"] == holds
        write_files(root, {path: original})
    apply(cli, root, digest)
    assert recorded(cli, root, digest)["current"]


def test_the_time_limit_ends_the_whole_process_tree(root, cli, tmp_path):
    answer = verify(cli, root, a_plan(root), SPAWNS.format(tmp_path / "pids"), "--timeout", "1")
    assert answer.code == 1
    assert answer.json["status"] == "timeout"
    assert answer.json["exitCode"] is None
    await_their_end(tmp_path / "pids")


def test_output_streams_and_a_signal_cancels_without_hiding_the_last_result(root, cli, tmp_path):
    digest = a_plan(root)
    verify(cli, root, digest, "true")
    arguments = ["test", digest, "--root", root, "--command", SPAWNS.format(tmp_path / "pids")]
    with subprocess.Popen(
        [sys.executable, "-m", "axiom_tui", *arguments], stdout=subprocess.PIPE, text=True
    ) as process:
        assert "│ spawned\n" in process.stdout
        process.send_signal(signal.SIGTERM)
        assert "was cancelled" in process.stdout.read()
    await_their_end(tmp_path / "pids")
    assert recorded(cli, root, digest)["status"] == "passed"


def test_output_is_bounded_and_stays_text(root, cli):
    command = r"seq 5000; printf '10%%\r99%%\r\n\033[31mred\033[0m \033]0;title\007 \377'"
    digest = a_plan(root)
    printed = cli(root, "test", digest, "--command", command).out
    assert "│ 1\n" in printed
    assert "│ 99%\n│ red " in printed
    assert ("\x1b" in printed) is False
    lines = recorded(cli, root, digest)["output"].split("\n")
    assert lines[0] == "[3,001 earlier lines are not kept]"
    assert len(lines) == MOST_LINES + 2


def test_the_command_is_the_users_or_is_confirmed_once_and_never_a_scripts(root, cli):
    write_files(root, {"Makefile": "test:\n\t@echo made\n", ".gitignore": "big\n", "big": ""})
    digest = a_plan(root)
    assert cli(root, "test", digest, "--json").refusal == (2, "ERR_USAGE")
    assert verify(cli, root, digest, "true", "--remember").refusal == (2, "ERR_USAGE")
    configure('[verify]\ncommand = "test ! -e big"\ncopy_ignored = false\n')
    assert cli(root, "test", digest).code == 0

    configure("")
    with in_a_terminal("test", digest, "--root", root) as terminal:
        terminal.sees("Verify command [make test]:")
        terminal.type("\r")
        assert terminal.exit_code() == 0
    assert "made" in cli(root, "test", digest, "--json").json["output"].split("\n")


def test_a_stale_plan_runs_nothing(root, cli, tmp_path):
    digest = a_plan(root)
    write_files(root, {"a.txt": "mine"})
    answer = verify(cli, root, digest, f"touch {tmp_path / 'ran'}")
    assert answer.refusal == (1, "ERR_PREIMAGE_CHANGED")
    assert (tmp_path / "ran").exists() is False


def test_a_rejection_can_carry_the_run_without_its_credentials(root, cli):
    digest = a_plan(root)
    rejection = ("reject", digest, "-m", "Fix it", "--with-test", "--json")
    assert cli(root, *rejection).refusal == (2, "ERR_NOT_FOUND")
    write_files(root, {"log": 'boom\npassword = "correct-horse-42-battery"\n'})
    verify(cli, root, digest, "cat log; false")
    cli(root, *rejection)
    told = cli(root, "show", digest, "--json").json["briefing"]
    assert "`cat log; false` failed with exit code 1" in told
    assert "boom" in told
    assert ("horse" in told) is False


def test_a_copied_environment_leads_into_the_copy(root, cli, monkeypatch):
    scripts = {".venv/bin/where": f"#!/bin/sh\necho {root}/.venv {root}-other\n"}
    write_files(root, {".venv/pyvenv.cfg": "", **scripts})
    (root / ".venv/bin/where").chmod(0o755)
    monkeypatch.setenv("PATH", f"{root}/.venv/bin", prepend=":")
    said, copy = verify(cli, root, a_plan(root), "where; pwd").json["output"].split("\n")
    assert said == f"{copy}/.venv {root}-other"
    assert (root / ".venv/bin/where").read_text() == scripts[".venv/bin/where"]


def test_a_pass_hides_no_other_commands_failure(root, cli, tmp_path):
    digest, mended = a_plan(root), tmp_path / "mended"
    for command in (f"test -e {mended}", "no-such-command", "true"):
        verify(cli, root, digest, command)
    assert recorded(cli, root, digest)["earlierFailure"]["run"] == 1
    mended.touch()
    verify(cli, root, digest, f"test -e {mended}")
    assert recorded(cli, root, digest)["earlierFailure"] is None


def test_a_slow_listener_still_gets_the_last_words(tmp_path, monkeypatch):
    monkeypatch.setattr(processes, "_LAST_WORDS_SECONDS", 0.2)
    heard = []

    def listen_slowly(chunk):
        heard.append(chunk)
        time.sleep(0.1)

    command = "dd if=/dev/zero bs=400000 count=1 2>/dev/null; echo END"
    processes.run_to_its_end(command, tmp_path, 60, listen_slowly, threading.Event())
    assert b"".join(heard) == bytes(400000) + b"END\n"
