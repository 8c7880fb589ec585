"""Codex takes hooks, and the trust in them, as `-c` overrides."""

import json

from axiom_tui.agents.setup.entries.hook import HookItem
from axiom_tui.agents.setup.launch.base import Launch, hook_table
from axiom_tui.agents.setup.trust import codex_trust

_SOURCE = "/<session-flags>/config.toml"


def add_hooks(launch: Launch) -> None:
    table = hook_table("codex")
    trusted = [
        codex_trust(_SOURCE, event, HookItem((0, "hooks", 0), groups[0]["hooks"][0], None))
        for event, groups in table.items()
    ]
    state = {key: {"trusted_hash": digest} for key, digest in trusted}
    overrides = [
        f"hooks.{name}={_toml(value)}" for name, value in (table | {"state": state}).items()
    ]
    launch.arguments = [*(word for each in overrides for word in ("-c", each)), *launch.arguments]


def _toml(value: object) -> str:
    if isinstance(value, dict):
        return "{" + ",".join(f"{_toml(key)}={_toml(each)}" for key, each in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ",".join(map(_toml, value)) + "]"
    return json.dumps(value, ensure_ascii=False)
