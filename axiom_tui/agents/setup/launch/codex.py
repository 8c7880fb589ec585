"""Codex takes hooks, and the trust in exactly those, as `-c` overrides."""

import json
import tomllib
from itertools import takewhile
from typing import Any

from axiom_tui.agents.setup.entries.hook import HookItem
from axiom_tui.agents.setup.launch.base import Launch, other_server
from axiom_tui.agents.setup.trust import codex_trust

# What Codex calls the file of a hook that came from the command line.
_SOURCE = "/<session-flags>/config.toml"
# Its terminal app hands the work to a shared daemon, which sees the project as its starter did.
_NO_DAEMON = "--no-daemon"


def add_hooks(launch: Launch) -> None:
    if launch.has_option("--remote"):
        raise other_server("codex --remote")
    hooks, arguments = _without_hook_overrides(launch.arguments)
    for event, (group,) in launch.hook_table("codex").items():
        groups = hooks.setdefault(event, [])
        item = HookItem((len(groups), "hooks", 0), group["hooks"][0], matcher=None)
        key, digest = codex_trust(_SOURCE, event, item)
        groups.append(group)
        hooks.setdefault("state", {})[key] = {"trusted_hash": digest}
    daemon = [] if launch.has_option(_NO_DAEMON) else [_NO_DAEMON]
    launch.arguments = [*daemon, "-c", f"hooks={_toml(hooks)}", *arguments]


def _without_hook_overrides(arguments: list[str]) -> tuple[dict[str, Any], list[str]]:
    """The user's own `-c hooks…`, and the rest. Of two overrides of a key, only the last counts."""
    options = list(takewhile(lambda word: word != "--", arguments))
    hooks: dict[str, Any] = {}
    taken: set[int] = set()
    for position, word in enumerate(options):
        stands_apart = position > 0 and options[position - 1] in ("-c", "--config")
        override = word if stands_apart else _attached_override(word)
        if given := _hooks_in(override):
            state = hooks.get("state", {}) | given.get("state", {})
            hooks |= given | {"state": state}
            taken |= {position - 1, position} if stands_apart else {position}
    return hooks, [word for position, word in enumerate(arguments) if position not in taken]


def _attached_override(word: str) -> str:
    prefix = next((each for each in ("--config=", "-c=", "-c") if word.startswith(each)), None)
    return word.removeprefix(prefix) if prefix else ""


def _hooks_in(override: str) -> dict[str, Any]:
    """Nothing for another key, or for a value that Codex will refuse in its own words."""
    try:
        hooks = tomllib.loads(override).get("hooks")
    except tomllib.TOMLDecodeError:
        return {}
    if not isinstance(hooks, dict):
        return {}
    is_valid = all(isinstance(hooks[key], dict if key == "state" else list) for key in hooks)
    return hooks if is_valid else {}


def _toml(value: object) -> str:
    if isinstance(value, dict):
        return "{" + ",".join(f"{_toml(key)}={_toml(each)}" for key, each in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ",".join(map(_toml, value)) + "]"
    return json.dumps(value, ensure_ascii=False, default=str)
