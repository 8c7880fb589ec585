"""Themes: validated TOML files, ours and the user's."""

import re
from pathlib import Path
from typing import Any, NamedTuple

from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.ui.config.files import config_folder, read_toml

DEFAULT_THEME = "dark"
TERMINAL_THEME = "terminal"
UNSET = "default"

_PACKAGE = Path(__file__).parents[2]
# A wheel has them inside the package; a checkout, beside it.
_BUILT_IN = _PACKAGE / "themes" if (_PACKAGE / "themes").is_dir() else _PACKAGE.parent / "themes"
_COLOUR = re.compile(
    r"#[0-9a-fA-F]{6}|default|(bright_)?(black|red|green|yellow|blue|magenta|cyan|white)"
)


class UiColours(NamedTuple):
    background: str
    surface: str
    selection: str
    border: str
    text: str
    muted: str
    accent: str
    good: str
    warning: str
    bad: str


class DiffColours(NamedTuple):
    added: str
    added_word: str
    added_sign: str
    removed: str
    removed_word: str
    removed_sign: str


class SyntaxColours(NamedTuple):
    keyword: str
    string: str
    number: str
    comment: str
    function: str
    type: str
    constant: str
    operator: str
    tag: str
    attribute: str
    heading: str


class ThemeFile(NamedTuple):
    dark: bool
    ui: UiColours
    diff: DiffColours
    syntax: SyntaxColours


def theme_paths() -> dict[str, Path]:
    """By name. A user's theme takes the place of ours of the same name."""
    folders = (_BUILT_IN, config_folder() / "themes")
    return {path.stem: path for folder in folders for path in sorted(folder.glob("*.toml"))}


def load_theme(name: str) -> ThemeFile:
    paths = theme_paths()
    if name not in paths:
        raise AxiomError(Code.NOT_FOUND, f"No theme is named {name}. Use {', '.join(paths)}.")
    return _load(paths[name])


def built_in_theme(name: str) -> ThemeFile:
    return _load(_BUILT_IN / f"{name}.toml")


def _load(path: Path) -> ThemeFile:
    document = _document(path)
    _require_keys(path, "", document, ThemeFile._fields)
    if not isinstance(document["dark"], bool):
        raise _mistake(path, "dark", "should be true or false")
    return ThemeFile(
        document["dark"],
        UiColours(**_colours(path, document, "ui", UiColours._fields)),
        DiffColours(**_colours(path, document, "diff", DiffColours._fields)),
        SyntaxColours(**_colours(path, document, "syntax", SyntaxColours._fields)),
    )


def _colours(
    path: Path, document: dict[str, Any], name: str, roles: tuple[str, ...]
) -> dict[str, str]:
    table = document[name]
    if not isinstance(table, dict):
        raise _mistake(path, name, "should be a table")
    _require_keys(path, f"{name}.", table, roles)
    for role, colour in table.items():
        if not isinstance(colour, str) or not _COLOUR.fullmatch(colour):
            advice = 'should be "#rrggbb", an ANSI colour such as "red", or "default"'
            raise _mistake(path, f"{name}.{role}", advice)
    return table


def _require_keys(path: Path, prefix: str, table: dict[str, Any], keys: tuple[str, ...]) -> None:
    if unknown := [key for key in table if key not in keys]:
        raise _mistake(path, prefix + unknown[0], "unknown key")
    if missing := [key for key in keys if key not in table]:
        raise _mistake(path, prefix + missing[0], "is missing")


def _mistake(path: Path, key: str, problem: str) -> AxiomError:
    return AxiomError(Code.INVALID_INPUT, f"{path.name}: {key}: {problem}.")


def _document(path: Path) -> dict[str, Any]:
    document = read_toml(path)
    parent = document.pop("extends", None)
    if parent is None:
        return document
    built_in = {each.stem: each for each in sorted(_BUILT_IN.glob("*.toml"))}
    if not isinstance(parent, str) or parent not in built_in:
        raise _mistake(path, "extends", f"should be one of {', '.join(built_in)}")
    merged = _document(built_in[parent])
    for key, value in document.items():
        both_tables = isinstance(value, dict) and isinstance(merged.get(key), dict)
        merged[key] = merged[key] | value if both_tables else value
    return merged
