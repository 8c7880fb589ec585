"""Laying out configuration files, and reading them back."""

import json

from axiom_tui.agents.setup.agents import AGENTS
from axiom_tui.agents.setup.formats.json import parse

EVERY_AGENT = [word for name in AGENTS for word in ("--agent", name)]
SETTINGS = ".claude/settings.json"
AXIOM_SERVER = {"command": "npx", "args": ["-y", "@codai/axiom-mcp@3", "mcp", "--root", "/x"]}
THEIR_SETTINGS = (
    "\ufeff{\r\n"
    "\t// ours, not theirs\r\n"
    '\t"permissions": {"allow": ["mcp__axiom"], "deny": []},\r\n'
    '\t"hooks": {\r\n'
    '\t\t"PreToolUse": [\r\n'
    '\t\t\t{"matcher": "Bash", "hooks": [{"type": "command", "command": "lint"}]}, // lint\r\n'
    "\t\t],\r\n"
    "\t},\r\n"
    "}"
)
THEIR_CODEX = '# mine\nmodel = "o"\n\n[mcp_servers.docs]\ncommand = "docs" # keep\n'
AXIOM_FILE = """{
  "mcpServers": {
    "axiom": {
      "command": "npx", // pinned
      "args": ["-y", "@codai/axiom-mcp@3", "mcp"]
    }
  }
}
"""


def write(root, name, content):
    text = content if isinstance(content, str) else json.dumps(content, indent=2) + "\n"
    (root / name).parent.mkdir(parents=True, exist_ok=True)
    (root / name).write_bytes(text.encode())


def text_of(root, name):
    return (root / name).read_bytes().decode()


def data_of(root, name):
    return parse(text_of(root, name)).value


def change(root, name, old, new):
    assert old in text_of(root, name)
    write(root, name, text_of(root, name).replace(old, new))


def snapshot(root):
    """Every name outside .git, with its mode and bytes."""
    return {
        path.relative_to(root).as_posix(): (
            path.lstat().st_mode,
            path.read_bytes() if path.is_file() else None,
        )
        for path in root.rglob("*")
        if ".git" not in path.parts
    }


def init(cli, root, *options):
    answer = cli(root, "init", "--yes", "--json", *options)
    assert answer.code == 0, answer.out
    return answer.json


def first_hook(root, file=SETTINGS, event="PreToolUse"):
    return data_of(root, file)["hooks"][event][0]["hooks"][0]
