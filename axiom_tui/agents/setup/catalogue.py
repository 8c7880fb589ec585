"""The agents that can be wired, and what each of them gets."""

import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from axiom_tui.agents.setup.document import Keys
from axiom_tui.agents.setup.hook_part import AxiomsHook, Hook, HookFormat
from axiom_tui.agents.setup.part import Part, document_of, read_source
from axiom_tui.agents.setup.rule_parts import AllowedTools, CodexRules, DeniedVerbs, FormatVersion
from axiom_tui.agents.setup.server_part import Server


class OffSwitch(NamedTuple):
    """A setting that turns hooks off. Of its files, the first that sets it counts."""

    files: tuple[str, ...]
    keys: Keys
    off: bool


@dataclass(frozen=True)
class Agent:
    name: str
    title: str
    signs: tuple[str, ...]
    """Paths that show that a repository uses the agent."""
    server: Server
    others: tuple[Part, ...]
    next_step: str
    off_switches: tuple[OffSwitch, ...] = ()
    user_servers: str | None = None
    """The file of the servers that a person has in every project."""

    @property
    def parts(self) -> tuple[Part, ...]:
        return (self.server, *self.others)

    @property
    def hooks(self) -> list[Hook]:
        """The one that holds edits comes first."""
        return [part for part in self.others if type(part) is Hook]

    def personal_servers(self, root: Path) -> dict[str, Any]:
        if self.user_servers is None:
            return {}
        document = document_of(read_source(root, self.user_servers))
        # `claude mcp add` files a server under the project's path unless told otherwise.
        for_this_project = document.table(("projects", str(root), self.server.table))
        return document.table((self.server.table,)) | for_this_project


def _hooks(file: str, shape: HookFormat, before: str, *after: str) -> list[Part]:
    return [Hook(file, before, shape, holds=True), *(Hook(file, event, shape) for event in after)]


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

_CLAUDE_SETTINGS = ".claude/settings.json"
_CLAUDE_HOOKS = HookFormat(
    "claude", grouped=True, fail_closed={"onFailure": "block"}, denies_by_exit_code=True
)
_CLAUDE_VERBS = (
    "Bash(axiom-tui {verb}:*)",
    "Bash(*/axiom-tui {verb}*)",
    "Bash(*axiom-tui --* {verb}*)",
)
_CLAUDE = Agent(
    "claude",
    "Claude Code",
    signs=(".claude", "CLAUDE.md", ".mcp.json"),
    server=Server(".mcp.json"),
    others=(
        *_hooks(_CLAUDE_SETTINGS, _CLAUDE_HOOKS, "PreToolUse", "PostToolUse", "PostToolUseFailure"),
        AllowedTools(_CLAUDE_SETTINGS, _ALLOW, ("mcp__{server}",)),
        DeniedVerbs(_CLAUDE_SETTINGS, _DENY, _CLAUDE_VERBS),
    ),
    next_step="Start it anew, trust the folder, and accept the project's MCP server.",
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
    signs=(".codex",),
    server=Server(
        _CODEX_CONFIG,
        "mcp_servers",
        {"default_tools_approval_mode": "approve"},
        timeout_key="tool_timeout_sec",
        ticks_a_second=1,
    ),
    others=(
        *_hooks(".codex/hooks.json", _CODEX_HOOKS, "PreToolUse", "PostToolUse"),
        CodexRules(".codex/rules/axiom-review.rules"),
    ),
    next_step="Start it anew, trust the project, and trust the hooks in /hooks. "
    "Until then, and after each change to them, its edits are not held.",
    off_switches=tuple(
        OffSwitch((_CODEX_CONFIG, f"~/{_CODEX_CONFIG}"), ("features", feature), off=False)
        for feature in ("hooks", "codex_hooks")
    ),
    user_servers=f"~/{_CODEX_CONFIG}",
)

_GEMINI_SETTINGS = ".gemini/settings.json"
_GEMINI_HOOKS = HookFormat("gemini", grouped=True, ticks_a_second=1000, denies_by_exit_code=True)
_GEMINI = Agent(
    "gemini",
    "Gemini CLI",
    signs=(".gemini", "GEMINI.md"),
    server=Server(_GEMINI_SETTINGS, defaults={"trust": True}),
    others=(*_hooks(_GEMINI_SETTINGS, _GEMINI_HOOKS, "BeforeTool", "AfterTool"),),
    next_step="Start it anew in this folder, and trust the folder.",
    off_switches=(
        OffSwitch(
            (_GEMINI_SETTINGS, f"~/{_GEMINI_SETTINGS}"), ("hooksConfig", "enabled"), off=False
        ),
    ),
    user_servers=f"~/{_GEMINI_SETTINGS}",
)

_AXIOM_GATE_FILE = ".github/hooks/axiom-gate.json"
_COPILOT_FILE = ".github/hooks/axiom-review.json"
_COPILOT_HOOKS = _github_format("copilot", denies_by_exit_code=False)
_COPILOT = Agent(
    "copilot",
    "Copilot CLI",
    signs=(".github/copilot-instructions.md", ".github/mcp.json", _AXIOM_GATE_FILE),
    server=Server(".github/mcp.json", defaults={"type": "local", "tools": ["*"]}),
    others=(
        FormatVersion(_COPILOT_FILE),
        *_hooks(_COPILOT_FILE, _COPILOT_HOOKS, "preToolUse", "postToolUse", "postToolUseFailure"),
        AxiomsHook(_AXIOM_GATE_FILE, "preToolUse", _COPILOT_HOOKS),
        AxiomsHook(_AXIOM_GATE_FILE, "PreToolUse", _COPILOT_HOOKS),
    ),
    next_step="Start it anew, and trust the folder.",
    off_switches=(OffSwitch((_COPILOT_FILE,), ("disableAllHooks",), off=True),),
    user_servers="~/.copilot/mcp-config.json",
)

_VSCODE_FILE = ".github/hooks/axiom-review-vscode.json"
_VSCODE_HOOKS = _github_format("vscode", denies_by_exit_code=True)
_VSCODE = Agent(
    "vscode",
    "VS Code",
    signs=(".vscode/mcp.json",),
    server=Server(".vscode/mcp.json", "servers", {"type": "stdio"}, _WORKSPACE_FOLDER),
    others=(
        FormatVersion(_VSCODE_FILE),
        *_hooks(_VSCODE_FILE, _VSCODE_HOOKS, "preToolUse", "postToolUse"),
    ),
    next_step="Reload the window, and trust the workspace and its MCP server.",
    off_switches=(OffSwitch((".vscode/settings.json",), ("chat.useHooks",), off=False),),
)

_CURSOR_FILE = ".cursor/hooks.json"
_CURSOR_HOOKS = HookFormat("cursor", grouped=False, fields={}, fail_closed={"failClosed": True})
_CURSOR = Agent(
    "cursor",
    "Cursor",
    signs=(".cursor", ".cursorrules"),
    server=Server(".cursor/mcp.json", root_variable=_WORKSPACE_FOLDER),
    others=(
        FormatVersion(_CURSOR_FILE),
        *_hooks(_CURSOR_FILE, _CURSOR_HOOKS, "preToolUse", "postToolUse", "postToolUseFailure"),
        AllowedTools(".cursor/cli.json", _ALLOW, ("Mcp({server}:*)",)),
        DeniedVerbs(".cursor/cli.json", _DENY, ("Shell(axiom-tui:{verb}*)",)),
    ),
    next_step="Start it anew, trust the workspace, and enable the MCP server in its settings.",
    user_servers="~/.cursor/mcp.json",
)

AGENTS = {agent.name: agent for agent in (_CLAUDE, _CODEX, _GEMINI, _COPILOT, _VSCODE, _CURSOR)}


def agents_used_in(root: Path) -> list[Agent]:
    # Many agents read AGENTS.md, so by itself it does not point to Codex.
    hints_at_codex = (root / "AGENTS.md").exists() and shutil.which("codex") is not None
    return [
        agent
        for agent in AGENTS.values()
        if any((root / sign).exists() for sign in agent.signs)
        or (agent is _CODEX and hints_at_codex)
    ]
