"""How each CLI takes hooks for one launch."""

import os
from collections.abc import Callable

from axiom_tui.agents.setup.entries.base import document_of
from axiom_tui.agents.setup.entries.hook import DEADLINE_SECONDS
from axiom_tui.agents.setup.entries.own_files import plugin_text
from axiom_tui.agents.setup.formats.document import ConfigText
from axiom_tui.agents.setup.launch import codex, gemini
from axiom_tui.agents.setup.launch.base import HOOK, PLUGIN_NAME, Launch, other_server

_CLAUDE_PLUGINS = "CLAUDE_CODE_PLUGIN_DIRS"
_OPENCODE_SETTINGS = "OPENCODE_CONFIG_CONTENT"


def _claude(launch: Launch) -> None:
    manifest = launch.write_json("claude/.claude-plugin/plugin.json", {"name": PLUGIN_NAME})
    launch.write_json("claude/hooks/hooks.json", {"hooks": launch.hook_table("claude")})
    folders = [launch.variables.get(_CLAUDE_PLUGINS), str(manifest.parents[1])]
    launch.variables[_CLAUDE_PLUGINS] = os.pathsep.join(filter(None, folders))


def _copilot(launch: Launch) -> None:
    manifest = launch.write_json("copilot/plugin.json", {"name": PLUGIN_NAME})
    launch.write_json("copilot/hooks.json", {"version": 1, "hooks": launch.hook_table("copilot")})
    launch.arguments = ["--plugin-dir", str(manifest.parent), *launch.arguments]


def _opencode(launch: Launch) -> None:
    if launch.arguments[:1] == ["attach"] or launch.has_option("--attach"):
        raise other_server("An attached opencode")
    hook = HOOK.with_option("--agent", "opencode").with_option("--deadline", str(DEADLINE_SECONDS))
    plugin = launch.write(f"opencode/{PLUGIN_NAME}.js", plugin_text(hook, launch.has_a_gate))
    settings = ConfigText(_OPENCODE_SETTINGS, launch.variables.get(_OPENCODE_SETTINGS, ""))
    document = document_of(settings)
    document.put(document.next_in(("plugin",)), plugin.as_uri())
    launch.variables[_OPENCODE_SETTINGS] = settings.text


ADD_HOOKS: dict[str, Callable[[Launch], None]] = {
    "claude": _claude,
    "codex": codex.add_hooks,
    "gemini": gemini.add_hooks,
    "copilot": _copilot,
    "opencode": _opencode,
}
