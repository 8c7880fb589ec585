"""The user's `config.toml`. A mistake costs that one setting, and is named at the start."""

import os
import re
import shlex
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from textual.keys import Keys

from axiom_tui.model.errors import AxiomError
from axiom_tui.ui.config.files import config_folder, read_toml
from axiom_tui.ui.config.themes import DEFAULT_THEME, theme_paths
from axiom_tui.ui.keymap import ACTIONS, RARE_ACTIONS

Layout = Literal["auto", "split", "unified"]

_MODIFIERS = re.compile(r"^((ctrl|alt|shift)\+)+")
_SHELL_OPERATORS = {"|", "||", "&&", "&", ";", ">", ">>", "<"}
_NAMED_KEYS = {key.value for key in Keys} | {"space"}


def _whole_number(least: int, most: int) -> Callable[[object], bool]:
    return lambda value: type(value) is int and least <= value <= most


def _is_flag(value: object) -> bool:
    return isinstance(value, bool)


def _is_command(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(each, str) for each in value)


def _is_theme(value: object) -> bool:
    return isinstance(value, str) and value in theme_paths()


_SETTINGS: dict[str, tuple[Callable[[object], bool], str]] = {
    "theme": (_is_theme, "a theme's name"),
    "confirm_chars": (_whole_number(4, 64), "a whole number from 4 to 64"),
    "quick_confirm": (_is_flag, "true or false"),
    "notify": (_is_flag, "true or false"),
    "notify.terminal": (_is_flag, "true or false"),
    "notify.command": (_is_command, 'a program and its arguments, such as ["ntfy", "pub", "me"]'),
    "view.layout": (lambda value: value in ("auto", "split", "unified"), "auto, split or unified"),
    "view.wrap": (_is_flag, "true or false"),
    "view.context": (_whole_number(0, 1000), "a whole number from 0 to 1000"),
    "verify.command": (lambda value: isinstance(value, str), "a shell command, in quotes"),
    "verify.timeout": (_whole_number(1, 86400), "a whole number of seconds from 1 to 86400"),
    "verify.copy_ignored": (_is_flag, "true or false"),
}


@dataclass
class Config:
    theme: str = DEFAULT_THEME
    confirm_chars: int = 4
    quick_confirm: bool = True
    layout: Layout = "auto"
    wrap: bool = True
    context: int = 3
    keys: dict[str, list[str]] = field(default_factory=dict)
    notify_terminal: bool = True
    notify_command: list[str] = field(default_factory=list)
    verify_command: str = ""
    verify_timeout: int = 600
    verify_copy_ignored: bool = True
    mistakes: list[str] = field(default_factory=list)


def load_config() -> Config:
    config, path = Config(), config_folder() / "config.toml"
    try:
        document = read_toml(path) if os.path.exists(path) else {}
    except AxiomError as error:
        return Config(mistakes=[error.message, *_notify_given_twice(path)])
    for key, value in _flattened(document).items():
        if mistake := _take(config, key, value):
            config.mistakes.append(f"{path.name}: {key}: {mistake}.")
    while theft := _stolen_key(config.keys):
        thief, key, owner = theft
        del config.keys[thief]
        remedy = f"give {owner} another, or [] for none"
        config.mistakes.append(f"{path.name}: keys.{thief}: {key} is {owner}'s only key; {remedy}.")
    return config


def _notify_given_twice(path: Path) -> list[str]:
    """TOML lets `notify` be a flag or a table, and its own message names neither."""
    try:
        text = path.read_text("utf-8-sig")
    except (OSError, UnicodeDecodeError):
        return []
    if re.search(r"(?m)^notify\s*=", text) and re.search(r"(?m)^(\[notify\]|notify\.)", text):
        return ["Delete the line `notify = …`. Beside notify.command, it is notify.terminal."]
    return []


def _stolen_key(rebound: dict[str, list[str]]) -> tuple[str, str, str] | None:
    """A rebinding that leaves another action with no key: the taker, the key and that action."""
    takers = {key: action for action, keys in rebound.items() for key in keys}
    for name, action in ACTIONS.items():
        needs_its_key = name not in rebound and name not in RARE_ACTIONS
        if needs_its_key and action.keys and all(key in takers for key in action.keys):
            return takers[action.keys[0]], action.keys[0], name
    return None


def _flattened(document: dict[str, Any]) -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for name, value in document.items():
        if isinstance(value, dict):
            flat |= {f"{name}.{key}": inner for key, inner in value.items()}
        else:
            flat[name] = value
    return flat


def _take(config: Config, key: str, value: object) -> str | None:
    """Apply one setting, or say what is wrong with it."""
    if key.startswith("keys."):
        return _rebind(config, key.removeprefix("keys."), value)
    if key not in _SETTINGS:
        return f"unknown key; there are {', '.join(_SETTINGS)} and keys.ACTION"
    accepts, expected = _SETTINGS[key]
    if key == "notify.command" and isinstance(value, str):
        value = _arguments_in(value)
    if not accepts(value):
        choices = f": {', '.join(theme_paths())}" if key == "theme" else ""
        return f"should be {expected}{choices}"
    name = "notify.terminal" if key == "notify" else key
    setattr(config, name.removeprefix("view.").replace(".", "_"), value)
    return None


def _arguments_in(line: str) -> list[str] | None:
    """None for a line that only a shell could run."""
    try:
        arguments = shlex.split(line)
    except ValueError:
        return None
    return arguments if _SHELL_OPERATORS.isdisjoint(arguments) else None


def _rebind(config: Config, action: str, value: object) -> str | None:
    if action not in ACTIONS:
        return "no action has this name; the command palette lists them"
    keys: list[Any] = value if isinstance(value, list) else [value]
    for key in keys:
        if not _is_key(key):
            return 'should be a key such as "a", "A", "ctrl+a" or "f2", or a list of keys'
        for other, taken in config.keys.items():
            if key in taken:
                return f"{key} is given to {other} already"
    config.keys[action] = keys
    return None


def _is_key(key: object) -> bool:
    if not isinstance(key, str):
        return False
    bare = _MODIFIERS.sub("", key)
    if len(bare) != 1:
        return bare in _NAMED_KEYS
    # A terminal sends "A" for Shift-a, and "ctrl+a" for Ctrl-A: the other spellings never arrive.
    arrives = key == bare or (key != f"shift+{bare}" and not bare.isupper())
    return arrives and bare.isprintable() and bare != " "
