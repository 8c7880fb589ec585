import os

import pygit2
import pytest

from axiom_tui.agents.setup.agents import AGENTS
from axiom_tui.agents.setup.init import plan
from tests.support.agent_settings import (
    AXIOM_FILE,
    EVERY_AGENT,
    SETTINGS,
    THEIR_CODEX,
    THEIR_SETTINGS,
    change,
    data_of,
    init,
    snapshot,
    text_of,
    write,
)
from tests.support.projects import data_dir


@pytest.mark.parametrize("name", AGENTS)
def test_a_second_run_changes_nothing_and_remove_leaves_nothing(cli, repo, name):
    init(cli, repo, "--agent", name)
    wired = snapshot(repo)

    again = init(cli, repo)
    assert again["agents"] == [name]
    assert again["written"] is False
    assert snapshot(repo) == wired

    init(cli, repo, "--remove")
    assert snapshot(repo) == {}


def test_merging_loses_nothing_and_remove_gives_back_the_bytes(cli, repo, tmp_path):
    write(repo, SETTINGS, THEIR_SETTINGS)
    (repo / SETTINGS).chmod(0o600)
    write(repo, ".codex/config.toml", THEIR_CODEX)
    write(tmp_path, "dotfiles/mcp.json", {"mcpServers": {"docs": {"command": "docs"}}})
    (repo / ".mcp.json").symlink_to(tmp_path / "dotfiles/mcp.json")
    before = snapshot(repo)
    init(cli, repo)

    merged = text_of(repo, SETTINGS)
    rest = iter(merged)
    assert all(character in rest for character in THEIR_SETTINGS)
    assert merged.count("\n") == merged.count("\r\n")
    assert text_of(repo, ".codex/config.toml").startswith(THEIR_CODEX)
    assert list(data_of(tmp_path, "dotfiles/mcp.json")["mcpServers"]) == ["docs", "axiom"]
    assert all(snapshot(repo)[name][0] == mode for name, (mode, _) in before.items())

    init(cli, repo, "--remove")
    assert snapshot(repo) == before


def test_remove_keeps_edits_made_since_even_across_an_update(cli, repo):
    write(repo, SETTINGS, THEIR_SETTINGS)
    init(cli, repo)
    change(repo, SETTINGS, '"lint"', '"lint --fix"')
    change(repo, SETTINGS, "3600", "5")
    init(cli, repo)
    change(repo, SETTINGS, "not theirs", "edited")
    change(repo, ".mcp.json", '"mcpServers": {', '"mcpServers": {\n    "docs": {},')
    init(cli, repo, "--remove")

    edited = THEIR_SETTINGS.replace('"lint"', '"lint --fix"').replace("not theirs", "edited")
    assert text_of(repo, SETTINGS) == edited
    assert data_of(repo, ".mcp.json") == {"mcpServers": {"docs": {}}}


def test_remove_works_in_a_clone_that_has_no_receipt(cli, repo):
    write(repo, ".codex/config.toml", THEIR_CODEX)
    init(cli, repo, *EVERY_AGENT)
    (data_dir(repo) / "setup.json").unlink()
    init(cli, repo, "--remove")

    files = {name for name, (_, content) in snapshot(repo).items() if content is not None}
    assert {name for name in files if not name.startswith(".axiom")} == {".codex/config.toml"}
    assert text_of(repo, ".codex/config.toml").strip() == THEIR_CODEX.strip()


def test_removing_one_agent_leaves_the_other_and_the_store(cli, repo):
    init(cli, repo, "--agent", "claude", "--agent", "cursor")
    init(cli, repo, "--remove", "--agent", "cursor")
    assert sorted(os.listdir(repo)) == [".axiom", ".claude", ".git", ".mcp.json"]
    init(cli, repo, "--remove")
    assert snapshot(repo) == {}


def test_two_agents_can_share_a_file_by_a_link(cli, repo):
    write(repo, ".mcp.json", "{}")
    (repo / ".cursor").mkdir()
    (repo / ".cursor/mcp.json").symlink_to("../.mcp.json")
    before = snapshot(repo)
    init(cli, repo)
    assert init(cli, repo)["files"] == []
    init(cli, repo, "--remove")
    assert snapshot(repo) == before


def test_remove_keeps_the_history_and_keeps_it_out_of_git(cli, busy):
    pygit2.init_repository(busy)
    init(cli, busy, "--agent", "claude")
    plans = cli(busy, "list", "--json").json["plans"]
    digest = next(plan["manifestDigest"] for plan in plans if plan["state"] == "pending")
    cli(busy, "reject", digest, "-m", "no")
    log = cli(busy, "log", "--json").json
    init(cli, busy, "--remove")

    assert cli(busy, "log", "--json").json == log
    assert pygit2.Repository(busy).path_is_ignored(".axiom/manifests/x.json")
    assert not (busy / ".claude").exists()


@pytest.mark.parametrize("later_edit", ["", "\n"])
def test_replaced_axiom_entries_come_back(cli, repo, later_edit):
    gate = {"type": "command", "command": "axiom gate --stdin"}
    originals = {
        ".mcp.json": AXIOM_FILE,
        ".codex/config.toml": '[mcp_servers.axiom]\ncommand = "axiom" # global\nargs = ["mcp"]\n',
        SETTINGS: {"hooks": {"PreToolUse": [{"matcher": "Write", "hooks": [gate]}]}},
        ".github/hooks/axiom-gate.json": {
            "hooks": {"preToolUse": [{"exec": "axiom", "args": ["gate", "--stdin"]}]}
        },
    }
    for name, content in originals.items():
        write(repo, name, content)
    before = {name: text_of(repo, name) for name in originals}
    agents = [AGENTS[name] for name in init(cli, repo, "--replace-axiom")["agents"]]
    assert plan.foreign_entries_of(repo, agents) == []
    assert list(data_of(repo, ".mcp.json")["mcpServers"]) == ["axiom"]

    for name in originals:
        write(repo, name, later_edit + text_of(repo, name))
    init(cli, repo, "--remove")
    for name, text in before.items():
        assert text_of(repo, name).strip() == text.strip()


def test_a_broken_file_of_an_agent_that_is_not_wired_is_in_nobodys_way(cli, repo):
    write(repo, ".cursor/mcp.json", "{,")
    before = snapshot(repo)
    init(cli, repo, "--agent", "claude")
    init(cli, repo, "--remove")
    assert snapshot(repo) == before
