"""How each CLI takes hooks for one launch."""

import json
import os
from collections.abc import Callable

from axiom_tui.agents.setup.entries.hook import DEADLINE_SECONDS
from axiom_tui.agents.setup.entries.own_files import plugin_text
from axiom_tui.agents.setup.launch import codex
from axiom_tui.agents.setup.launch.base import HOOK, PLUGIN_NAME, Launch, hook_table


def _claude(launch: Launch) -> None:
    manifest = launch.write_json("claude/.claude-plugin/plugin.json", {"name": PLUGIN_NAME})
    launch.write_json("claude/hooks/hooks.json", {"hooks": hook_table("claude")})
    folders = [launch.variables.get("CLAUDE_CODE_PLUGIN_DIRS"), str(manifest.parents[1])]
    launch.variables["CLAUDE_CODE_PLUGIN_DIRS"] = os.pathsep.join(filter(None, folders))
    launch.variables["CLAUDE_CODE_DISABLE_AGENT_VIEW"] = "1"


def _copilot(launch: Launch) -> None:
    manifest = launch.write_json("copilot/plugin.json", {"name": PLUGIN_NAME})
    launch.write_json("copilot/hooks.json", {"version": 1, "hooks": hook_table("copilot")})
    launch.arguments = ["--plugin-dir", str(manifest.parent), *launch.arguments]


def _opencode(launch: Launch) -> None:
    hook = HOOK.with_option("--agent", "opencode").with_option("--deadline", str(DEADLINE_SECONDS))
    plugin = launch.write(f"opencode/{PLUGIN_NAME}.js", plugin_text(hook))
    launch.variables.setdefault(
        "OPENCODE_CONFIG_CONTENT", json.dumps({"plugin": [plugin.as_uri()]})
    )


ADD_HOOKS: dict[str, Callable[[Launch], None]] = {
    "claude": _claude,
    "codex": codex.add_hooks,
    "copilot": _copilot,
    "opencode": _opencode,
}
