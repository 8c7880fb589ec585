"""The agents' own configuration, which no agent changes without a person."""

from pathlib import PurePath

# Whoever can write one of these, in a project or a home folder, can switch the hook off,
# give our server more autonomy, or lift the rules that keep an agent from approving plans.
AGENT_CONFIGURATION = (
    ".claude.json",
    ".claude/settings.json",
    ".claude/settings.local.json",
    ".codex/config.toml",
    ".codex/hooks.json",
    ".codex/rules/axiom-review.rules",
    ".copilot/config.json",
    ".copilot/hooks/*.json",
    ".copilot/mcp-config.json",
    ".copilot/settings.json",
    ".cursor/cli.json",
    ".cursor/hooks.json",
    ".cursor/mcp.json",
    ".gemini/settings.json",
    ".github/hooks/*.json",
    ".github/mcp.json",
    ".mcp.json",
    ".vscode/mcp.json",
)


def configures_an_agent(path: str) -> bool:
    return any(map(PurePath(path.casefold()).match, AGENT_CONFIGURATION))
