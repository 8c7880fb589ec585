"""Themes: validated TOML files, ours and the user's."""

import re
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, ConfigDict, ValidationError

from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.model.wire import validation_issues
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


def _colour(text: str) -> str:
    if not _COLOUR.fullmatch(text):
        raise ValueError('should be "#rrggbb", an ANSI colour such as "red", or "default"')
    return text


Colour = Annotated[str, AfterValidator(_colour)]


class _Table(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid", frozen=True, defer_build=True)


class UiColours(_Table):
    background: Colour
    surface: Colour
    selection: Colour
    border: Colour
    text: Colour
    muted: Colour
    accent: Colour
    good: Colour
    warning: Colour
    bad: Colour


class DiffColours(_Table):
    added: Colour
    added_word: Colour
    added_sign: Colour
    removed: Colour
    removed_word: Colour
    removed_sign: Colour


class SyntaxColours(_Table):
    keyword: Colour
    string: Colour
    number: Colour
    comment: Colour
    function: Colour
    type: Colour
    constant: Colour
    operator: Colour
    tag: Colour
    attribute: Colour
    heading: Colour


class ThemeFile(_Table):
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
    try:
        return ThemeFile.model_validate(_document(path))
    except ValidationError as error:
        issue = validation_issues(error)[0]
        message = f"{path.name}: {issue['path']}: {issue['message']}."
        raise AxiomError(Code.INVALID_INPUT, message) from error


def _document(path: Path) -> dict[str, Any]:
    document = read_toml(path)
    parent = document.pop("extends", None)
    if parent is None:
        return document
    built_in = {each.stem: each for each in sorted(_BUILT_IN.glob("*.toml"))}
    if not isinstance(parent, str) or parent not in built_in:
        message = f"{path.name}: extends: should be one of {', '.join(built_in)}."
        raise AxiomError(Code.INVALID_INPUT, message)
    merged = _document(built_in[parent])
    for key, value in document.items():
        both_tables = isinstance(value, dict) and isinstance(merged.get(key), dict)
        merged[key] = merged[key] | value if both_tables else value
    return merged
