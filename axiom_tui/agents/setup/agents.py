"""The agents that can be wired, and what each of them gets."""

import shutil
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal, NamedTuple

from axiom_tui.agents.setup import trust
from axiom_tui.agents.setup.entries.base import ConfigEntry, Problem, document_of, read_source
from axiom_tui.agents.setup.entries.hook import AxiomsHook, HookEntry, HookFormat, HookRunner
from axiom_tui.agents.setup.entries.own_files import Plugin
from axiom_tui.agents.setup.entries.rules import (
    AllowedTools,
    CodexRules,
    DeniedCommands,
    FormatVersion,
)
from axiom_tui.agents.setup.entries.server import Server
from axiom_tui.agents.setup.formats.document import Keys
from axiom_tui.agents.wired_projects import HOOK_FILES


class OffSwitch(NamedTuple):
    """A setting that turns hooks off. Of its files, the first that sets it counts."""

    files: tuple[str, ...]
    keys: Keys
    off: bool


@dataclass(frozen=True)
class Agent:
    name: str
    title: str
    markers: tuple[str, ...]
    """Paths that show that a repository uses the agent."""
    server: Server
    entries: tuple[ConfigEntry, ...]
    next_step: str
    accepts_edits: str
    """How to have it edit files without asking."""
    home: str
    """The folder of the user's own settings."""
    user_hook_file: str
    starts_in: Literal["folder", "repository"]
    """Where it must start to read the project's entries: in that very folder, or anywhere in the
    git repository but for its submodules."""
    trust_problem: Callable[[HookRunner, Path, Path], Problem | None] | None = None
    """From a hook, the root and the folder in which it starts: why it would not run that hook."""
    reads_json_with: tuple[Literal["comments", "commas", "bom"], ...] = (
        "comments",
        "commas",
        "bom",
    )
    """What it accepts beyond plain JSON in a file of hooks. `commas` are trailing ones."""
    off_switches: tuple[OffSwitch, ...] = ()
    user_servers: str | None = None
    """The file of the servers that a person has in every project."""

    @property
    def parts(self) -> tuple[ConfigEntry, ...]:
        return (self.server, *self.entries)

    @property
    def hooks(self) -> list[HookRunner]:
        """The one that holds edits comes first."""
        ours = HOOK_FILES[self.name]
        return [part for part in self.entries if isinstance(part, HookRunner) and part.file == ours]

    @property
    def user_hooks(self) -> list[HookRunner]:
        """The same in the user's own settings, for where the project's are not read."""
        return [replace(hook, file=self.home + self.user_hook_file) for hook in self.hooks]

    @property
    def user_parts(self) -> list[ConfigEntry]:
        is_versioned = any(isinstance(part, FormatVersion) for part in self.entries)
        version = [FormatVersion(self.home + self.user_hook_file)] if is_versioned else []
        return [*version, *self.user_hooks]

    def personal_servers(self, root: Path) -> dict[str, Any]:
        if self.user_servers is None:
            return {}
        document = document_of(read_source(root, self.user_servers))
        # `claude mcp add` files a server under the project's path unless told otherwise.
        for_this_project = document.table(("projects", str(root), self.server.table))
        return document.table((self.server.table,)) | for_this_project


def _hooks(shape: HookFormat, before: str, *others: str) -> list[ConfigEntry]:
    file = HOOK_FILES[shape.agent]
    return [
        HookEntry(file, before, shape, holds=True),
        *(HookEntry(file, event, shape) for event in others),
    ]


def _github_format(agent: str, denies_by_exit_code: bool) -> HookFormat:
    return HookFormat(
        agent,
        grouped=False,
        command_key="bash",
        powershell_key="powershell",
        timeout_key="timeoutSec",
        denies_by_exit_code=denies_by_exit_code,
    )


_ALLOW, _DENY = ("permissions", "allow"), ("permissions", "deny")
_WORKSPACE_FOLDER = "${workspaceFolder}"
_TURN_EVENTS = ("SessionStart", "UserPromptSubmit", "Stop")
# For an agent that sends the model every tool with every request.
_SHORT_TOOL_LIST = ("--tools", "core")

_CLAUDE_SETTINGS = HOOK_FILES["claude"]
_CLAUDE_HOOKS = HookFormat(
    "claude", grouped=True, fail_closed={"onFailure": "block"}, denies_by_exit_code=True
)
_CLAUDE_COMMANDS = (
    "Bash(axiom-tui {subcommand}:*)",
    "Bash(*/axiom-tui {subcommand}*)",
    "Bash(*axiom-tui --* {subcommand}*)",
)
_CLAUDE = Agent(
    "claude",
    "Claude Code",
    markers=(".claude", "CLAUDE.md", ".mcp.json"),
    server=Server(".mcp.json"),
    entries=(
        *_hooks(_CLAUDE_HOOKS, "PreToolUse", "PostToolUse", "PostToolUseFailure", *_TURN_EVENTS),
        HookEntry(_CLAUDE_SETTINGS, "SessionEnd", _CLAUDE_HOOKS, longest_seconds=10),
        AllowedTools(_CLAUDE_SETTINGS, _ALLOW, ("mcp__{server}",)),
        DeniedCommands(_CLAUDE_SETTINGS, _DENY, _CLAUDE_COMMANDS),
    ),
    next_step="Start it anew, trust the folder, and accept the project's MCP server.",
    accepts_edits="press Shift+Tab, or start it with `--permission-mode acceptEdits`",
    home="~/.claude/",
    user_hook_file="settings.json",
    starts_in="folder",
    reads_json_with=("bom",),
    off_switches=(
        OffSwitch(
            (".claude/settings.local.json", _CLAUDE_SETTINGS, f"~/{_CLAUDE_SETTINGS}"),
            ("disableAllHooks",),
            off=True,
        ),
    ),
    user_servers="~/.claude.json",
)

_CODEX_CONFIG = ".codex/config.toml"
_CODEX_HOOKS = HookFormat("codex", grouped=True, denies_by_exit_code=True)
_CODEX = Agent(
    "codex",
    "Codex",
    markers=(".codex",),
    server=Server(
        _CODEX_CONFIG,
        "mcp_servers",
        {"default_tools_approval_mode": "approve"},
        timeout_key="tool_timeout_sec",
        timeout_units_per_second=1,
    ),
    entries=(
        *_hooks(_CODEX_HOOKS, "PreToolUse", "PostToolUse", *_TURN_EVENTS),
        HookEntry(HOOK_FILES["codex"], "SessionEnd", _CODEX_HOOKS, longest_seconds=3),
        CodexRules(".codex/rules/axiom-review.rules"),
    ),
    next_step="Start it anew, trust the project, and trust the hooks when it asks. "
    "Until then, and after each change to them, its edits are not held.",
    accepts_edits="start it with `--sandbox workspace-write`",
    home="~/.codex/",
    user_hook_file="hooks.json",
    starts_in="repository",
    trust_problem=trust.codex_problem,
    reads_json_with=(),
    off_switches=tuple(
        OffSwitch((_CODEX_CONFIG, f"~/{_CODEX_CONFIG}"), ("features", feature), off=False)
        for feature in ("hooks", "codex_hooks")
    ),
    user_servers=f"~/{_CODEX_CONFIG}",
)

_GEMINI_SETTINGS = HOOK_FILES["gemini"]
_GEMINI_HOOKS = HookFormat(
    "gemini", grouped=True, timeout_units_per_second=1000, denies_by_exit_code=True
)
_GEMINI_TURN_EVENTS = ("SessionStart", "BeforeAgent", "AfterAgent", "SessionEnd")
_GEMINI = Agent(
    "gemini",
    "Gemini CLI",
    markers=(".gemini", "GEMINI.md"),
    server=Server(_GEMINI_SETTINGS, defaults={"trust": True}, arguments=_SHORT_TOOL_LIST),
    entries=(*_hooks(_GEMINI_HOOKS, "BeforeTool", "AfterTool", *_GEMINI_TURN_EVENTS),),
    next_step="Start it anew, and trust the folder. With `--approval-mode auto_edit` it does not "
    "ask you a second time.",
    accepts_edits="start it with `--approval-mode auto_edit`",
    home="~/.gemini/",
    user_hook_file="settings.json",
    starts_in="folder",
    trust_problem=trust.gemini_problem,
    reads_json_with=("comments",),
    off_switches=(
        OffSwitch(
            (_GEMINI_SETTINGS, f"~/{_GEMINI_SETTINGS}"), ("hooksConfig", "enabled"), off=False
        ),
    ),
    user_servers=f"~/{_GEMINI_SETTINGS}",
)

_AXIOM_GATE_FILE = ".github/hooks/axiom-gate.json"
_COPILOT_FILE = HOOK_FILES["copilot"]
_COPILOT_HOOKS = _github_format("copilot", denies_by_exit_code=False)
_COPILOT_TURN_EVENTS = ("sessionStart", "userPromptSubmitted", "agentStop", "sessionEnd")
_COPILOT_SETTINGS = (
    ".github/copilot/settings.local.json",
    ".github/copilot/settings.json",
    "~/.copilot/settings.json",
)
_COPILOT = Agent(
    "copilot",
    "Copilot CLI",
    markers=(".github/copilot-instructions.md", ".github/mcp.json", _AXIOM_GATE_FILE),
    server=Server(".github/mcp.json", defaults={"type": "local", "tools": ["*"]}),
    entries=(
        FormatVersion(_COPILOT_FILE),
        *_hooks(_COPILOT_HOOKS, "preToolUse", "postToolUse", "postToolUseFailure"),
        *(HookEntry(_COPILOT_FILE, event, _COPILOT_HOOKS) for event in _COPILOT_TURN_EVENTS),
        AxiomsHook(_AXIOM_GATE_FILE, "preToolUse", _COPILOT_HOOKS),
        AxiomsHook(_AXIOM_GATE_FILE, "PreToolUse", _COPILOT_HOOKS),
    ),
    next_step="Start it anew, and trust the folder.",
    accepts_edits="start it with `--allow-tool write`",
    home="~/.copilot/",
    user_hook_file="hooks/axiom-review.json",
    starts_in="repository",
    trust_problem=trust.copilot_problem,
    reads_json_with=(),
    off_switches=tuple(
        OffSwitch(files, ("disableAllHooks",), off=True)
        for files in ((_COPILOT_FILE,), _COPILOT_SETTINGS)
    ),
    user_servers="~/.copilot/mcp-config.json",
)

_VSCODE_FILE = HOOK_FILES["vscode"]
_VSCODE_HOOKS = _github_format("vscode", denies_by_exit_code=True)
_VSCODE = Agent(
    "vscode",
    "VS Code",
    markers=(".vscode/mcp.json",),
    server=Server(".vscode/mcp.json", "servers", {"type": "stdio"}, _WORKSPACE_FOLDER),
    entries=(
        FormatVersion(_VSCODE_FILE),
        *_hooks(_VSCODE_HOOKS, "preToolUse", "postToolUse", *_COPILOT_TURN_EVENTS[:3]),
    ),
    next_step="Reload the window, and trust the workspace and its MCP server.",
    accepts_edits="see the setting `chat.tools.edits.autoApprove`",
    home="~/.copilot/",
    user_hook_file="hooks/axiom-review-vscode.json",
    starts_in="folder",
    off_switches=(OffSwitch((".vscode/settings.json",), ("chat.useHooks",), off=False),),
)

_CURSOR_FILE = HOOK_FILES["cursor"]
_CURSOR_HOOKS = HookFormat("cursor", grouped=False, fields={}, fail_closed={"failClosed": True})
_CURSOR_TURN_EVENTS = ("sessionStart", "beforeSubmitPrompt", "stop", "sessionEnd")
_CURSOR = Agent(
    "cursor",
    "Cursor",
    markers=(".cursor", ".cursorrules"),
    server=Server(".cursor/mcp.json", root_variable=_WORKSPACE_FOLDER),
    entries=(
        FormatVersion(_CURSOR_FILE),
        *_hooks(
            _CURSOR_HOOKS, "preToolUse", "postToolUse", "postToolUseFailure", *_CURSOR_TURN_EVENTS
        ),
        AllowedTools(".cursor/cli.json", _ALLOW, ("Mcp({server}:*)",)),
        DeniedCommands(".cursor/cli.json", _DENY, ("Shell(axiom-tui:{subcommand}*)",)),
    ),
    next_step="Start it anew, trust the workspace, and enable the MCP server in its settings.",
    accepts_edits="let it apply edits by itself, in its agent settings",
    home="~/.cursor/",
    user_hook_file="hooks.json",
    starts_in="folder",
    user_servers="~/.cursor/mcp.json",
)

_OPENCODE = Agent(
    "opencode",
    "opencode",
    markers=(".opencode", "opencode.json", "opencode.jsonc"),
    server=Server(
        ".opencode/opencode.json",
        "mcp",
        {"type": "local"},
        arguments=_SHORT_TOOL_LIST,
        has_args_key=False,
    ),
    entries=(Plugin(HOOK_FILES["opencode"]),),
    next_step="Start it anew.",
    accepts_edits="leave `permission.edit` at `allow`",
    home="~/.config/opencode/",
    user_hook_file="plugins/axiom-review.js",
    starts_in="repository",
)

AGENTS = {
    agent.name: agent for agent in (_CLAUDE, _CODEX, _GEMINI, _COPILOT, _VSCODE, _CURSOR, _OPENCODE)
}


def agents_used_in(root: Path) -> list[Agent]:
    # Many agents read AGENTS.md, so by itself it does not point to Codex.
    hints_at_codex = (root / "AGENTS.md").exists() and shutil.which("codex") is not None
    return [
        agent
        for agent in AGENTS.values()
        if any((root / marker).exists() for marker in agent.markers)
        or (agent is _CODEX and hints_at_codex)
    ]
