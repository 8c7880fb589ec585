"""Where the files in the user's home folder are. Their names start with `~/`."""

import os
from pathlib import Path

OUR_FOLDER = ".local/share/axiom-tui"
LAUNCHER = f"~/{OUR_FOLDER}/axiom-tui"
USER_RECEIPT = f"~/{OUR_FOLDER}/setup.json"

# An agent's folder, the variable that moves it, and what the agent appends to that variable.
_MOVED_BY = (
    ("~/.claude/", "CLAUDE_CONFIG_DIR", ""),
    ("~/.codex/", "CODEX_HOME", ""),
    ("~/.gemini/", "GEMINI_CLI_HOME", ".gemini"),
    ("~/.copilot/", "COPILOT_HOME", ""),
    ("~/.config/", "XDG_CONFIG_HOME", ""),
)


def is_users(name: str) -> bool:
    return name.startswith("~/")


def path_of(root: Path, name: str) -> Path:
    for folder, variable, below in _MOVED_BY:
        if name.startswith(folder) and (moved := os.environ.get(variable)):
            return Path(moved, below, name.removeprefix(folder))
    return root / os.path.expanduser(name)
