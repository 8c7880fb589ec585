"""The agents' own configuration, which no agent changes without a person."""

import json
import re
from contextlib import suppress

from axiom_tui.model.change import Change, ReadContent

# Whoever can write one of these, in a project or a home folder, can switch the hook off,
# give our server more autonomy, or lift the rules that keep an agent from approving plans.
AGENT_CONFIGURATION = (
    ".claude.json",
    ".claude/settings.json",
    ".claude/settings.local.json",
    ".codex/config.toml",
    ".codex/hooks.json",
    ".codex/rules/axiom-review.rules",
    ".config/opencode/plugin/*",
    ".config/opencode/plugins/*",
    ".copilot/config.json",
    ".copilot/hooks/*.json",
    ".copilot/mcp-config.json",
    ".copilot/settings.json",
    ".cursor/cli.json",
    ".cursor/hooks.json",
    ".cursor/mcp.json",
    ".gemini/settings.json",
    ".gemini/trustedfolders.json",
    ".github/copilot/settings.json",
    ".github/copilot/settings.local.json",
    ".github/hooks/*.json",
    ".github/mcp.json",
    ".local/share/axiom-tui/axiom-tui",
    ".mcp.json",
    ".opencode/opencode.json",
    ".opencode/plugin/*",
    ".opencode/plugins/*",
    ".vscode/mcp.json",
    "code*/user/settings.json",
    "opencode.json",
    "opencode.jsonc",
)

# These are everyday files, in which only the settings about hooks and servers are the gate's.
_EDITOR_SETTINGS = (".vscode/settings.json", "*.code-workspace")
_GATE_SETTING = re.compile(r"(?:chat\.)?(?:use\w*hooks|hookfileslocations)|(?:chat\.)?mcp(?:\..+)?")
_TOKEN = re.compile(r'"(?:[^"\\\n]|\\.)*"|//[^\r\n]*|/\*(?s:.*?)(?:\*/|\Z)|[\w.+-]+|\S')


def _ending_in(globs: tuple[str, ...]) -> re.Pattern[str]:
    patterns = (re.escape(glob).replace(r"\*", "[^/]*") for glob in globs)
    return re.compile(rf"(?:\A|/)(?:{'|'.join(patterns)})\Z")


_AGENT_FILE = _ending_in(AGENT_CONFIGURATION)
_EDITOR_FILE = _ending_in(_EDITOR_SETTINGS)


def configures_an_agent(path: str) -> bool:
    return _AGENT_FILE.search(path.casefold()) is not None


def is_editor_settings(path: str) -> bool:
    return _EDITOR_FILE.search(path.casefold()) is not None


def protected_among(changes: list[Change], read: ReadContent) -> list[str]:
    """The paths at which they change what only a person may."""
    found = []
    for path, *versions in changes:
        if is_editor_settings(path):
            is_protected = changes_gate_settings(
                *(each and read(path, each.sha256) for each in versions)
            )
        else:
            is_protected = configures_an_agent(path)
        found += [path] if is_protected else []
    return found


def changes_gate_settings(before: bytes | None, after: bytes | None) -> bool:
    """For two versions of a file that `is_editor_settings`."""
    return _gate_settings(before or b"") != _gate_settings(after or b"")


def _gate_settings(content: bytes) -> list[list[str]]:
    """The tokens of each such setting. VS Code also reads a file that no parser would accept."""
    text = content.decode(errors="replace")
    tokens = [each for each in _TOKEN.findall(text) if not each.startswith(("//", "/*"))]
    settings: list[list[str]] = []
    depth, setting_depth = 0, None
    for token in tokens:
        if depth == setting_depth and token in ",}":
            setting_depth = None
        if setting_depth is not None:
            settings[-1].append(token)
        elif _GATE_SETTING.fullmatch(name := _unquoted(token).lower()):
            settings.append([str(depth), name])
            setting_depth = depth
        depth += (token in "{[") - (token in "}]")
    return sorted(settings)


def _unquoted(token: str) -> str:
    with suppress(ValueError):
        return str(json.loads(token))
    return token
