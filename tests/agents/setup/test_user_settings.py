"""The entries in the user's own settings, and what `doctor` and the app make of trust."""

import json
import shutil
import sys
from pathlib import Path

import pytest

from axiom_tui.agents.setup.agents import AGENTS
from axiom_tui.agents.setup.doctor.coverage import why_not_held
from tests.support.agent_settings import (
    EVERY_AGENT,
    SETTINGS,
    change,
    data_of,
    init,
    snapshot,
    text_of,
    write,
)
from tests.support.cli import in_a_process
from tests.support.projects import data_dir
from tests.support.reviewer import NARROW, reviewing

pytestmark = pytest.mark.processes

# What Codex records for the entry that `init` writes.
CODEX_TRUST = """
[projects."{root}"]
trust_level = "trusted"
[hooks.state."{root}/.codex/hooks.json:pre_tool_use:0:0"]
trusted_hash = "sha256:026f7a1447bcf3ea446867bb784eb58a7519e6a429db78e1beaca0a249055c94"
"""


def problem(root, agent, folder=""):
    found = why_not_held(root, root / folder, AGENTS[agent])
    return found and found.cause


def test_the_project_gets_no_path_of_this_machine(cli, repo):
    init(cli, repo, *EVERY_AGENT)
    files = [path for path in repo.rglob("*") if path.is_file()]
    wiring = [path for path in files if {".git", ".axiom"}.isdisjoint(path.parts)]
    assert len(wiring) > len(AGENTS)
    for path in wiring:
        for place in (repo, Path.home(), sys.prefix):
            assert str(place) not in path.read_text()


def test_init_shows_the_users_entry_and_remove_gives_the_home_folder_back(cli, repo):
    write(Path.home(), SETTINGS, '{"model":   "opus"}')
    before = snapshot(Path.home())

    shown = cli(repo, "init", "--dry-run", *EVERY_AGENT).out
    assert "change ~/.claude/settings.json" in shown
    assert snapshot(Path.home()) == before

    init(cli, repo, *EVERY_AGENT)
    assert "--scope user" in text_of(Path.home(), SETTINGS)
    assert not init(cli, repo, *EVERY_AGENT)["written"]

    init(cli, repo, "--remove")
    assert snapshot(Path.home()) == before


def test_the_users_entry_stays_until_the_last_project_is_unwired(cli, repo, tmp_path):
    other = tmp_path / "other"
    for root in (repo, other):
        root.mkdir(exist_ok=True)
        init(cli, root, "--agent", "claude")

    assert str(other) in init(cli, repo, "--remove")["warnings"][0]
    assert problem(other, "claude", "sub") is None
    init(cli, other.rename(tmp_path / "moved"), "--remove")
    assert snapshot(Path.home()) == {}


def test_the_users_entry_stays_for_a_project_that_may_have_moved(cli, repo, tmp_path):
    other = tmp_path / "other"
    for root in (repo, other):
        root.mkdir(exist_ok=True)
        init(cli, root, "--agent", "claude")
    moved = other.rename(tmp_path / "moved")

    assert "may only have been moved" in init(cli, repo, "--remove")["warnings"][0]
    assert problem(moved, "claude", "sub") is None
    init(cli, repo, "--remove")
    assert snapshot(Path.home()) == {}


@pytest.mark.parametrize(
    ("agent", "content", "is_read"),
    [
        ("claude", "\ufeff{}", True),
        ("claude", '{\n// mine\n"a": 1}', False),
        ("gemini", '{\n/* mine */ "a": "//"}', True),
        ("gemini", '{"a": [1,]}', False),
        ("codex", "\ufeff{}", False),
    ],
)
def test_a_file_that_the_agent_cannot_read_is_named(cli, repo, on_path, agent, content, is_read):
    write(Path.home(), AGENTS[agent].user_hooks[0].file.removeprefix("~/"), content)
    write(repo, "sub/.git", "")
    warnings = init(cli, repo, "--agent", agent)["warnings"]
    assert ("cannot read" in str(warnings)) != is_read
    assert ("cannot read" in str(problem(repo, agent, "sub"))) != is_read


def test_commands_in_a_submodule_work_on_the_wired_project(cli, repo, on_path):
    init(cli, repo, "--agent", "claude")
    write(repo, "mod/.git", "")
    assert in_a_process("status", "--json", cwd=repo / "mod").json["root"] == str(repo)


def test_a_hook_that_the_user_wrote_for_every_project_is_left_alone(cli, repo, on_path):
    theirs = {"hooks": [{"type": "command", "command": "axiom-tui hook --agent claude"}]}
    write(Path.home(), SETTINGS, {"hooks": {"PreToolUse": [theirs]}})
    init(cli, repo, "--agent", "claude")
    assert data_of(Path.home(), SETTINGS)["hooks"]["PreToolUse"][0] == theirs


def test_an_agents_moved_folder_is_followed(cli, repo, tmp_path, on_path, monkeypatch):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path / "elsewhere"))
    init(cli, repo, "--agent", "claude")
    assert "--scope user" in text_of(tmp_path, "elsewhere/settings.json")
    assert not (Path.home() / ".claude").exists()


def test_without_the_users_entry_doctor_fails_only_below_the_top(cli, repo, on_path, monkeypatch):
    init(cli, repo, "--agent", "claude", "--no-user-settings")
    assert snapshot(Path.home()) == {}
    at_top = cli(repo, "doctor")
    assert at_top.code == 0
    assert "warn  claude here: Started in a subfolder" in at_top.out

    write(repo, "mod/.git/HEAD", "")
    monkeypatch.chdir(repo / "mod")
    below = cli(repo / "mod", "doctor")
    assert below.code == 1
    assert "fail  claude here: Started in this folder" in below.out


def test_codex_is_held_only_by_an_entry_that_it_trusts_as_it_is(cli, repo, on_path):
    init(cli, repo, "--agent", "codex")
    assert "does not trust this project" in problem(repo, "codex")

    write(Path.home(), ".codex/config.toml", CODEX_TRUST.format(root=repo))
    write(repo, "mod/.git", "gitdir: elsewhere")
    assert problem(repo, "codex") is None
    assert problem(repo, "codex", "sub") is None
    assert "does not trust the hook" in problem(repo, "codex", "mod")

    change(repo, ".codex/hooks.json", "3600", "3700")
    assert "does not trust the hook" in problem(repo, "codex")


def test_gemini_runs_no_hook_in_a_folder_that_it_does_not_trust(cli, repo, on_path):
    init(cli, repo, "--agent", "gemini")
    assert "does not trust" in problem(repo, "gemini")

    rules = {str(repo / "sub"): "DO_NOT_TRUST", str(repo / "any"): "TRUST_PARENT"}
    write(Path.home(), ".gemini/trustedFolders.json", rules)
    assert problem(repo, "gemini") is None
    assert "does not trust" in problem(repo, "gemini", "sub/deep")


@pytest.mark.parametrize("user_settings", [True, False])
def test_copilot_needs_trust_only_for_the_projects_entry(cli, repo, on_path, user_settings):
    init(cli, repo, "--agent", "copilot", *([] if user_settings else ["--no-user-settings"]))
    assert (problem(repo, "copilot") is None) == user_settings

    trusted = json.dumps({"trustedFolders": [str(repo)]})
    write(Path.home(), ".copilot/config.json", f"// Managed automatically.\n{trusted}")
    assert problem(repo, "copilot") is None


def test_an_entry_with_this_checkouts_path_is_found_and_mended(cli, repo, on_path):
    init(cli, repo, "--agent", "claude")
    change(repo, ".mcp.json", '"mcp"', f'"mcp", "--root", "{repo}"')
    assert "from a worktree or a clone" in cli(repo, "doctor").out
    init(cli, repo)
    assert data_of(repo, ".mcp.json")["mcpServers"]["axiom"]["args"] == ["mcp"]


async def test_the_header_names_an_agent_that_is_not_held(cli, repo, on_path):
    init(cli, repo, "--agent", "codex", "--agent", "claude")
    async with reviewing(repo, NARROW) as reviewer:
        await reviewer.sees("codex not held")
        (Path.home() / SETTINGS).unlink()
        write(Path.home(), ".codex/config.toml", CODEX_TRUST.format(root=repo))
        await reviewer.sees("claude not held in subfolders")


async def test_the_header_is_silent_about_an_agent_that_only_a_teammate_uses(cli, repo, on_path):
    init(cli, repo, "--agent", "codex", "--agent", "gemini")
    shutil.rmtree(data_dir(repo))
    shutil.rmtree(repo / ".axiom")
    shutil.rmtree(Path.home() / ".gemini")
    async with reviewing(repo) as reviewer:
        await reviewer.sees("not held")
        assert "gemini" not in reviewer.screen
