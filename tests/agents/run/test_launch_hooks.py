"""What each CLI is started with. tests/real_agents shows that they take it."""

import json
import os
import shlex
import sys
import tomllib
from pathlib import Path

import pytest

from axiom_tui.agents.run.launch_hooks import agent_name, keep_settings, with_hooks
from axiom_tui.model.errors import AxiomError
from tests.support.projects import write_files


@pytest.fixture
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("launch")


@pytest.mark.parametrize(
    ("command", "name"),
    [
        ("claude -p codex", "claude"),
        ("/opt/tools/codex exec", "codex"),
        ("gemini.cmd", "gemini"),
        ("npx -y @anthropic-ai/claude-code@latest", "claude"),
        ("npx -p @openai/codex codex", "codex"),
        ("bunx opencode-ai@1.19.5 run", "opencode"),
        ("pnpm dlx @github/copilot", "copilot"),
        ("env -u A B=c node lib/gemini.js", "gemini"),
        ("npx eslint claude", "npx"),
        ("/bin/sh -c claude", "sh"),
        ("grep claude", "grep"),
        ("env", "env"),
    ],
)
def test_the_name_of_a_command(command, name):
    assert agent_name(command.split()) == name


def test_an_unknown_program_is_left_alone(folder):
    assert with_hooks(["make", "claude"], {"A": "b"}, folder) == (["make", "claude"], {"A": "b"})
    assert list(folder.iterdir()) == []


@pytest.mark.parametrize(
    ("command", "start"),
    [
        ("npx -y @github/copilot -p hi", "npx -y @github/copilot --plugin-dir"),
        ("npm exec @github/copilot -- -p hi", "npm exec -- @github/copilot --plugin-dir"),
        ("npm exec -- @github/copilot -p hi", "npm exec -- @github/copilot --plugin-dir"),
    ],
)
def test_our_options_go_to_the_agent_and_not_to_its_runner(folder, command, start):
    words, _ = with_hooks(command.split(), {}, folder)
    assert words == [*start.split(), str(folder / "copilot"), "-p", "hi"]


def test_claude_gets_one_more_plugin_which_holds_no_edit(folder):
    given = {"CLAUDE_CODE_PLUGIN_DIRS": "/mine"}
    command, variables = with_hooks(["claude", "mcp", "list"], given, folder)

    assert command == ["claude", "mcp", "list"]
    assert given == {"CLAUDE_CODE_PLUGIN_DIRS": "/mine"}
    mine, ours = variables["CLAUDE_CODE_PLUGIN_DIRS"].split(":")
    assert mine == "/mine"
    hooks = json.loads(Path(ours, "hooks/hooks.json").read_text())["hooks"]
    assert "PreToolUse" not in hooks
    assert {"SessionStart", "UserPromptSubmit", "PostToolUse", "Stop", "SessionEnd"} <= set(hooks)
    hook = "-P -m axiom_tui hook --scope workspace --agent claude --deadline 3540"
    assert shlex.split(hooks["Stop"][0]["hooks"][0]["command"]) == [sys.executable, *hook.split()]


@pytest.mark.parametrize("option", ["-c ", "--config ", "--config=", "-c"])
def test_codex_keeps_the_users_hook_and_trusts_only_ours(folder, option):
    own = f'{option}hooks.Stop=[{{hooks=[{{type="command",command="mine"}}]}}]'.split()
    rest = ["-c", "model=x", "--", "-c", "hooks.Stop=[]"]
    command, _ = with_hooks(["codex", "exec", *own, *rest], {}, folder)

    assert command[:3] + command[4:] == ["codex", "--no-daemon", "-c", "exec", *rest]
    hooks = tomllib.loads(command[3])["hooks"]
    mine, ours = (group["hooks"][0]["command"] for group in hooks["Stop"])
    assert mine == "mine"
    assert "--agent codex" in ours
    assert [key[-9:] for key in hooks["state"] if ":stop:" in key] == [":stop:1:0"]


def test_codex_is_not_given_an_option_twice(folder):
    command, _ = with_hooks(["codex", "--no-daemon"], {}, folder)
    assert command.count("--no-daemon") == 1


@pytest.mark.parametrize(
    "command", ["codex --remote=unix://", "opencode attach URL", "opencode run --attach URL hi"]
)
def test_an_agent_cannot_leave_the_work_to_a_server_outside(folder, command):
    with pytest.raises(AxiomError, match="server outside the workspace"):
        with_hooks(command.split(), {}, folder)


def test_opencode_keeps_the_settings_in_the_users_variable(folder):
    given = {"OPENCODE_CONFIG_CONTENT": '{"model": "m", "plugin": ["mine"]}'}
    _, variables = with_hooks(["opencode"], given, folder)

    (plugin,) = folder.glob("opencode/*.js")
    settings = json.loads(variables["OPENCODE_CONFIG_CONTENT"])
    assert settings == {"model": "m", "plugin": ["mine", plugin.as_uri()]}
    assert '"--scope", "workspace"' in plugin.read_text()


def test_gemini_sees_the_users_home_and_what_it_saves_gets_there(tmp_path, folder):
    files = [".env", ".gemini/extensions/mine/GEMINI.md", "dotfiles/settings.json"]
    write_files(tmp_path, dict.fromkeys(files, "{}"))
    (tmp_path / ".gemini/settings.json").symlink_to("../dotfiles/settings.json")
    _, variables = with_hooks(["gemini"], {"HOME": str(tmp_path)}, folder)

    home = Path(variables["GEMINI_CLI_HOME"])
    assert [(home / file).read_text() for file in files] == ["{}"] * 3
    assert (home / ".gemini/extensions/axiom-workspace/hooks/hooks.json").exists()
    write_files(home / ".gemini", {"tmp/chat": "hi", "draft": "saved", "commands/new": "new"})
    assert (tmp_path / ".gemini/tmp/chat").read_text() == "hi"

    (home / ".gemini/draft").replace(home / ".gemini/settings.json")
    keep_settings(["gemini"], folder, has_ended=False)
    assert (tmp_path / "dotfiles/settings.json").read_text() == "saved"
    assert not (tmp_path / ".gemini/commands").exists()

    (tmp_path / "dotfiles/settings.json").write_text("edited since")
    os.utime(home / ".gemini/settings.json", (0, 0))
    keep_settings(["gemini"], folder, has_ended=True)
    assert (tmp_path / "dotfiles/settings.json").read_text() == "edited since"
    assert (tmp_path / ".gemini/commands/new").read_text() == "new"
    assert [path.name for path in (tmp_path / ".gemini/extensions").iterdir()] == ["mine"]


def test_gemini_loads_our_extension_beside_the_named_ones(tmp_path, folder):
    command, _ = with_hooks(["gemini", "-e", "none"], {"HOME": str(tmp_path)}, folder)
    assert command == ["gemini", "--extensions=axiom-workspace", "-e", "none"]


@pytest.mark.parametrize(
    ("command", "settings"),
    [
        ("gemini extensions list", "{}"),
        ("gemini --sandbox", "{}"),
        ("gemini", '{"tools": {"sandbox": "docker"}}'),
    ],
)
def test_gemini_keeps_its_home_where_ours_would_not_work(tmp_path, folder, command, settings):
    write_files(tmp_path, {".gemini/settings.json": settings})
    given = {"HOME": str(tmp_path)}
    assert with_hooks(command.split(), given, folder) == (command.split(), given)
    keep_settings(command.split(), folder, has_ended=True)
    assert (tmp_path / ".gemini/settings.json").read_text() == settings


@pytest.mark.parametrize("has_a_gate", [False, True])
def test_only_a_gate_section_adds_a_hook_before_each_tool(has_a_gate, folder):
    command, _ = with_hooks(["codex"], {}, folder, has_a_gate)
    assert ("PreToolUse" in " ".join(command)) == has_a_gate
