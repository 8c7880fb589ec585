"""The layout and the wrapping that were last chosen by key, which outlast the app."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal, get_args

from platformdirs import user_state_path

from axiom_tui.ui.config.settings import Config, Layout, load_config

_VALUES: dict[str, tuple[object, ...]] = {"layout": get_args(Layout), "wrap": (True, False)}


def with_remembered_view(config: Config) -> Config:
    """A choice holds until the setting that it overrode is changed in `config.toml`."""
    for name, choice in _choices().items():
        if choice.get("setting") == getattr(config, name) and choice.get("value") in _VALUES[name]:
            setattr(config, name, choice["value"])
    return config


def remember_view(config: Config, name: Literal["layout", "wrap"]) -> None:
    """If it cannot be saved, the choice lasts while the app runs."""
    choice = {"value": getattr(config, name), "setting": getattr(load_config(), name)}
    with suppress(OSError):
        _file().parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        _file().write_text(json.dumps(_choices() | {name: choice}))


def _choices() -> dict[str, dict[str, Any]]:
    try:
        stored = dict(json.loads(_file().read_bytes()))
        return {name: dict(stored[name]) for name in _VALUES if name in stored}
    except (OSError, ValueError, TypeError):
        return {}


def _file() -> Path:
    return user_state_path("axiom-tui", appauthor=False) / "view.json"
