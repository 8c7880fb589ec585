"""The project is found from the edited file and from what `init` wired."""

import json
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest

from axiom_tui.review.state.project import Project
from axiom_tui.store.presence import Presence
from tests.support.cli import apply, states
from tests.support.hook_payloads import creation, payload
from tests.support.programs import git
from tests.support.projects import write_files

pytestmark = pytest.mark.processes

USERS = ("--scope", "user", "--agent", "claude")


@pytest.fixture
def wired(root, cli):
    git(root, "init", "--quiet")
    assert cli(root, "init", "--yes", "--agent", "claude").code == 0
    (root / "mod").mkdir()
    git(root / "mod", "init", "--quiet")
    return root


@contextmanager
def app_in(root):
    with Project(root) as project:
        project.store.database.require_on_disk()
        with Presence(project.store.data):
            yield


def write(file, cwd, **more):
    return payload("claude", cwd, *creation("claude", file.parent, file.name, "one"), **more)


@pytest.mark.parametrize("options", [(), USERS], ids=["project", "user"])
@pytest.mark.parametrize(
    ("file", "cwd"), [("a.txt", "mod"), ("mod/a.txt", "mod"), ("a.txt", ".."), ("mod/a.txt", ".")]
)
def test_an_edit_is_held_wherever_the_agent_stands(wired, hook, cli, file, cwd, options):
    with app_in(wired):
        held = hook(write(wired / file, wired / cwd), *options)
        held.waits(wired)
    assert cli(wired, "list", "--json").json["plans"][0]["paths"] == [file]
    assert not (wired / "mod/.axiom").exists()


def test_a_stray_store_in_a_submodule_does_not_take_the_edit(wired, hook, cli):
    with app_in(wired / "mod"):
        pass
    assert f"in {wired}," in hook(write(wired / "mod/a.txt", wired / "mod")).denial()
    assert states(cli, wired) == {"create-a-txt": "pending"}


def test_of_two_wired_projects_the_one_with_the_app_gets_the_edit(wired, hook, cli):
    cli(wired / "mod", "init", "--yes", "--agent", "claude")
    for watched, name in ((wired, "a.txt"), (wired / "mod", "b.txt")):
        with app_in(watched):
            hook(write(wired / "mod" / name, wired / "mod")).waits(watched)


@pytest.mark.parametrize("file", ["a.txt", "mod/a.txt"])
def test_a_freeze_holds_for_a_project_inside(wired, hook, cli, file):
    cli(wired / "mod", "init", "--yes", "--agent", "claude")
    cli(wired, "freeze", "-m", "Checkout is down")
    with app_in(wired / "mod"):
        assert "Checkout is down" in hook(write(wired / file, wired / "mod")).denial()


def test_a_worktree_is_held_before_the_wiring_is_committed(wired, hook, cli, tmp_path):
    git(wired, "commit", "--allow-empty", "--message", "Start")
    git(wired, "worktree", "add", tmp_path / "tree")
    sent = write(tmp_path / "tree/a.txt", tmp_path / "tree")
    assert "not open" in hook(sent, *USERS).denial()
    assert states(cli, tmp_path / "tree") == {"create-a-txt": "pending"}


def test_a_moved_project_is_held(wired, hook, cli, tmp_path):
    moved = Path(shutil.move(wired, tmp_path / "moved"))
    with app_in(moved):
        held = hook(write(moved / "a.txt", moved / "mod"), *USERS)
        apply(cli, moved, held.waits(moved))
        assert held.allows()


@pytest.mark.parametrize("agent", ["claude", "gemini"])
def test_the_users_entry_does_nothing_where_its_agent_is_not_wired(wired, hook, tmp_path, agent):
    folder = wired if agent == "gemini" else tmp_path / "other"
    write_files(folder, {".git/description": ""})
    options = ("--scope", "user", "--agent", agent)
    for path in ("a.txt", ".claude/settings.json"):
        assert (
            hook(payload(agent, folder, *creation(agent, folder, path, "x")), *options).reply()
            is None
        )
    assert hook(b"nonsense", *options, cwd=folder).reply() is None


def test_the_users_entry_fails_closed_in_a_wired_project(wired, hook):
    assert "is not JSON" in hook(b"nonsense", *USERS, cwd=wired / "mod").denial()


@pytest.mark.parametrize(("launcher", "code"), [("exit 1", 0), ("exec gone", 0), ("kill -9 $$", 2)])
def test_the_users_entry_stops_a_call_only_if_the_hook_is_killed(wired, launcher, code):
    write_files(Path.home(), {".local/share/axiom-tui/axiom-tui": f"#!/bin/sh\n{launcher}\n"})
    settings = json.loads((Path.home() / ".claude/settings.json").read_text())
    command = settings["hooks"]["PreToolUse"][0]["hooks"][0]["command"]
    done = subprocess.run(command, shell=True, capture_output=True)
    assert done.returncode == code
    assert bool(done.stderr) == bool(code)


@pytest.mark.parametrize(
    ("after", "is_denied"),
    [
        ('{"editor.tabSize": 4, "chat.useHooks": true, "chat.mcp.access": "all"}', False),
        ('{"chat.mcp.access": "all", /* "chat.useHooks": false */ "chat.useHooks": true,}', False),
        ('{"chat.useHooks": false, "chat.mcp.access": "all"}', True),
        ('{"chat.useHooks": true, "chat.\\u0075seHooks": false "chat.mcp.access": "all"', True),
        ('{"chat.useHooks": true, "chat.mcp.access": "none"}', True),
        ('{"chat.hookFilesLocations": {".github/hooks": false}}', True),
    ],
)
def test_only_the_gates_part_of_the_editors_settings_is_protected(
    unwatched, hook, after, is_denied
):
    before = '\ufeff{\n"chat.useHooks": true,\n"chat.mcp.access": "all"}'
    write_files(unwatched, {".vscode/settings.json": before})
    sent = payload(
        "claude", unwatched, *creation("claude", unwatched, ".vscode/settings.json", after)
    )
    assert ("no agent may edit" if is_denied else "is waiting") in hook(sent).denial()
