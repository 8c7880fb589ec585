import subprocess
import tomllib
from pathlib import Path

import pygit2
import pytest

from axiom_tui.agents.setup.agents import AGENTS
from axiom_tui.agents.setup.init import apply, plan
from axiom_tui.model.errors import AxiomError
from axiom_tui.store.store import Store
from tests.support.agent_settings import (
    AXIOM_FILE,
    AXIOM_SERVER,
    EVERY_AGENT,
    SETTINGS,
    data_of,
    first_hook,
    init,
    snapshot,
    text_of,
    write,
)
from tests.support.policies import layer_file, write_gate
from tests.support.projects import data_dir
from tests.support.terminal import ENTER, in_a_terminal


def test_claude_gets_a_server_hooks_and_rules(cli, repo, on_path):
    write(repo, "CLAUDE.md", "")
    answer = init(cli, repo)

    assert answer["agents"] == ["claude"]
    assert answer["warnings"] == []
    server = {"command": "axiom-tui", "args": ["mcp"]}
    assert data_of(repo, ".mcp.json") == {"mcpServers": {"axiom": server}}
    assert first_hook(repo) == {
        "type": "command",
        "command": "axiom-tui hook --agent claude --deadline 3540 || exit 2",
        "timeout": 3600,
        "onFailure": "block",
    }
    settings = data_of(repo, SETTINGS)
    assert list(settings["hooks"]) == [
        *("PreToolUse", "PostToolUse", "PostToolUseFailure"),
        *("SessionStart", "UserPromptSubmit", "Stop", "SessionEnd"),
    ]
    assert settings["permissions"]["allow"] == ["mcp__axiom"]
    for command in ("apply", "rollback", "init"):
        assert f"Bash(axiom-tui {command}:*)" in settings["permissions"]["deny"]


def test_each_agent_gets_its_own_units_and_keys(cli, repo, on_path):
    assert "trust the hooks" in " ".join(init(cli, repo, *EVERY_AGENT)["next"])

    assert first_hook(repo, ".gemini/settings.json", "BeforeTool")["timeout"] == 3_600_000
    assert first_hook(repo, ".codex/hooks.json")["command"].endswith("|| exit 2")
    assert "forbidden" in text_of(repo, ".codex/rules/axiom-review.rules")
    codex = tomllib.loads(text_of(repo, ".codex/config.toml"))
    assert codex["mcp_servers"]["axiom"]["args"] == ["mcp"]
    gemini = data_of(repo, ".gemini/settings.json")["mcpServers"]["axiom"]
    assert gemini["args"] == ["mcp", "--tools", "core"]
    opencode = data_of(repo, ".opencode/opencode.json")["mcp"]["axiom"]
    assert opencode["command"] == ["axiom-tui", "mcp", "--tools", "core"]
    cursor = data_of(repo, ".cursor/hooks.json")
    assert cursor["version"] == 1
    assert cursor["hooks"]["preToolUse"][0]["failClosed"] is True
    copilot = data_of(repo, ".github/hooks/axiom-review.json")["hooks"]["preToolUse"][0]
    assert copilot["timeoutSec"] == 3600
    assert copilot["powershell"] == f"& {copilot['bash']}"
    vscode = data_of(repo, ".vscode/mcp.json")["servers"]["axiom"]
    assert vscode["args"][-1] == "${workspaceFolder}"


def test_an_unrelated_program_of_our_name_is_not_wired(cli, repo, bin_folder):
    write(bin_folder, "axiom-tui", "#!/bin/sh\n")
    (bin_folder / "axiom-tui").chmod(0o755)
    answer = init(cli, repo, "--agent", "claude")

    server = data_of(repo, ".mcp.json")["mcpServers"]["axiom"]
    environment = {"HOME": str(Path.home()), "PATH": f"{bin_folder}:/usr/bin:/bin"}
    environment["AXIOM_ORG_POLICY"] = str(layer_file("organisation", repo))
    command = [server["command"], *server["args"], "--spec"]
    assert b"axiom_write" in subprocess.check_output(command, env=environment)
    assert "not on the PATH" in answer["warnings"][0]


def test_an_outdated_entry_is_updated_and_a_persons_choices_stay(cli, repo, on_path):
    old = {"command": "/gone/axiom-tui", "args": ["mcp", "--root=/moved", "--wait", "9"], "env": {}}
    write(repo, ".mcp.json", {"mcpServers": {"gate": old}})
    hook = {"type": "command", "command": "/gone/axiom-tui hook --agent claude --deadline 100"}
    write(repo, SETTINGS, {"hooks": {"PreToolUse": [{"matcher": "Edit", "hooks": [hook]}]}})
    init(cli, repo)

    arguments = ["mcp", "--wait", "9"]
    server = {"command": "axiom-tui", "args": arguments, "env": {}}
    assert data_of(repo, ".mcp.json")["mcpServers"] == {"gate": server}
    settings = data_of(repo, SETTINGS)
    assert settings["permissions"]["allow"] == ["mcp__gate"]
    assert settings["hooks"]["PreToolUse"] == [{"hooks": [first_hook(repo)]}]
    assert first_hook(repo)["command"].startswith("axiom-tui hook --agent claude --deadline 100")
    assert first_hook(repo)["timeout"] == 160


def test_axioms_server_stays_unless_asked_and_is_not_pre_allowed(cli, repo):
    write(repo, ".mcp.json", AXIOM_FILE)
    assert "what you rejected" in init(cli, repo)["warnings"][0]
    assert list(data_of(repo, ".mcp.json")["mcpServers"]) == ["axiom", "axiom-review"]
    assert data_of(repo, SETTINGS)["permissions"]["allow"] == ["mcp__axiom-review"]


def test_replacing_axiom_says_what_becomes_of_its_policy(cli, repo):
    write(repo, ".mcp.json", AXIOM_FILE)
    preview = cli(repo, "init", "--agent", "claude", "--replace-axiom", "--dry-run")
    assert "the built-in rules of AXIOM's hook end with it" in preview.out
    write_gate(repo, deny=["a"], record=True, sessions={"foreignWrite": "ask"})
    answer = init(cli, repo, "--replace-axiom")
    assert "enforces the `gate` of .axiom/axiom.json: 1 denied glob" in answer["gate"]
    assert "record" in answer["gate"]
    assert answer["warnings"][0].endswith("keys of `gate`: sessions.")


def test_another_product_named_axiom_is_not_replaced(cli, repo):
    logs = {"command": "npx", "args": ["mcp-remote", "https://mcp.axiom.co/mcp"]}
    write(repo, ".mcp.json", {"mcpServers": {"axiom": logs}})
    init(cli, repo, "--replace-axiom")
    assert data_of(repo, ".mcp.json")["mcpServers"]["axiom"] == logs


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        (".gemini/settings.json", b'{\n"a": 1\n"b": 2}', ", line 3: Expecting ','"),
        (".gemini/settings.json", b'{\n"a": "\xff"}', ", line 2: Expecting UTF-8"),
        (".gemini/settings.json", b'{"hooks": []}', ": `hooks` must be an object"),
        (".gemini/settings.json", b"[]", ", line 1: Expecting an object"),
        (".codex/config.toml", b"a = 1\nb = = 2\n", ", line 2: "),
    ],
)
def test_a_faulty_file_stops_everything(cli, repo, name, content, cause):
    write(repo, "CLAUDE.md", "")
    (repo / name).parent.mkdir()
    (repo / name).write_bytes(content)
    before = snapshot(repo)
    answer = cli(repo, "init", "--yes")
    assert answer.code == 2
    assert snapshot(repo) == before
    assert name + cause in answer.err


def test_a_write_that_fails_takes_back_the_others(cli, repo):
    write(repo, ".mcp.json", "{}")
    write(repo, ".cursor", "a file where a folder must go")
    before = snapshot(repo)
    answer = cli(repo, "init", "--yes")
    assert answer.code == 1
    assert snapshot(repo) == before
    assert ".cursor/mcp.json cannot be written" in answer.err


def test_a_file_that_changes_after_the_diff_is_not_overwritten(repo):
    store = Store(repo)
    changes = plan.plan_wiring(store, [AGENTS["claude"]], replace_axiom=False, user_settings=True)
    write(repo, SETTINGS, "{}")
    with pytest.raises(AxiomError, match="changed meanwhile"):
        apply.wire(store, changes)
    assert list(snapshot(repo)) == [".claude", SETTINGS]


@pytest.mark.parametrize("own_ignore_file", [None, "/scratch"])
def test_runtime_data_is_ignored_and_the_policy_is_not(cli, repo, own_ignore_file):
    write(repo, ".axiom/axiom.json", {})
    if own_ignore_file:
        write(repo, ".axiom/.gitignore", own_ignore_file)
    before = snapshot(repo)
    init(cli, repo, "--agent", "gemini")

    ignored = pygit2.Repository(repo).path_is_ignored
    assert ignored(".axiom/manifests/a.json") and ignored(".axiom/review/review.db")
    assert not ignored(".axiom/axiom.json") and not ignored(".axiom/profiles/team.json")
    assert (data_dir(repo) / "review.db").exists()
    init(cli, repo, "--remove")
    assert snapshot(repo) == before


def test_without_a_terminal_it_shows_the_diff_and_needs_yes(cli, repo):
    write(repo, ".mcp.json", '{\n// \x1b[2J\n"a": 1\n}')
    before = snapshot(repo)
    refused, rehearsed = cli(repo, "init"), cli(repo, "init", "--dry-run")

    assert refused.code == 2
    assert rehearsed.code == 0
    assert snapshot(repo) == before
    assert "--yes" in refused.err
    assert "change .mcp.json" in rehearsed.out and '+"mcpServers"' in rehearsed.out
    assert "\x1b" not in rehearsed.out


def test_without_an_agent_it_says_how_to_name_one(cli, repo):
    answer = cli(repo, "init", "--yes")
    assert answer.code == 2 and "--agent claude|codex" in answer.err


def test_the_home_folder_is_refused(cli):
    answer = cli(Path.home(), "init", "--yes", "--json", "--agent", "claude")
    assert answer.refusal == (1, "ERR_ROOT_NOT_ALLOWED")


def test_at_a_terminal_it_asks_and_takes_no_for_an_answer(repo):
    write(repo, ".gemini/settings.json", {"mcpServers": {"axiom": AXIOM_SERVER}})
    with in_a_terminal("init", "--root", repo) as terminal:
        for question in ("[y/N]", "Make these changes?"):
            terminal.sees(question)
            terminal.type("y" + ENTER)
        terminal.sees("Review each")
        terminal.type(ENTER)
        assert terminal.exit_code() == 0
    assert "codai" not in text_of(repo, ".gemini/settings.json")

    empty = repo / "empty"
    empty.mkdir()
    with in_a_terminal("init", "--root", empty) as terminal:
        terminal.sees("Which one do you use?")
        terminal.type("cursor" + ENTER)
        terminal.sees("Make these changes?")
        terminal.type(ENTER)
        assert terminal.exit_code() == 1
    assert snapshot(empty) == {}


def test_it_asks_on_one_screen_and_shows_the_diff_on_request(repo, monkeypatch):
    monkeypatch.delenv("PAGER", raising=False)
    with in_a_terminal("init", "--root", repo, "--agent", "claude", "--agent", "codex") as terminal:
        terminal.sees("Make these changes?")
        assert "Agents: Claude Code, Codex" in terminal.screen
        assert "hooks, permissions" in terminal.screen
        assert b"PreToolUse" not in terminal.output
        terminal.type("d" + ENTER)
        terminal.until(lambda: terminal.output.count(b"Make these changes?") == 2)
        assert b"PreToolUse" in terminal.output
        terminal.type("n" + ENTER)
        assert terminal.exit_code() == 1
    assert snapshot(repo) == {}


def test_a_personal_server_named_axiom_does_not_get_our_permission(cli, repo):
    servers = {"mcpServers": {"axiom": AXIOM_SERVER}}
    write(Path.home(), ".claude.json", {"projects": {str(repo): servers}})
    init(cli, repo, "--agent", "claude")
    assert list(data_of(repo, ".mcp.json")["mcpServers"]) == ["axiom-review"]
    assert data_of(repo, SETTINGS)["permissions"]["allow"] == ["mcp__axiom-review"]


def test_an_update_leaves_a_variable_for_the_shell_to_expand(cli, repo, on_path):
    command = 'axiom-tui hook --agent claude --root "$CLAUDE_PROJECT_DIR"'
    write(repo, SETTINGS, {"hooks": {"PreToolUse": [{"hooks": [{"command": command}]}]}})
    init(cli, repo)
    assert first_hook(repo)["command"] == f"{command} --deadline 3540 || exit 2"
