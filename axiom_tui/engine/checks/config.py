"""The checks section of `.axiom/axiom.json`, merged with the files and presets it extends."""

import posixpath
from typing import Annotated, Any, Literal

from pydantic import ConfigDict, Field

from axiom_tui.engine.checks.profiles import (
    AXIOM_PROFILES,
    DEFAULT,
    merge_by_key,
    merge_checks,
    needs_correcting,
    read_policy_file,
    stand_in,
    with_parents,
)
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.model.json_text import parse_json
from axiom_tui.model.paths import path_errors
from axiom_tui.model.report import PROFILE_NAME, FactSwitches, Limits, Profile
from axiom_tui.model.wire import API_VERSION, ApiVersion, Check, Omittable, Positive, Text, Wire
from axiom_tui.store import layout
from axiom_tui.store.fs.tree import Tree, folder_of

NEWEST_VERSION = 3
MAX_EXTENDS = 32
MAX_EXTENDS_DEPTH = 8

_PRESETS = {
    **{f"axiom:{name}": name for name in AXIOM_PROFILES},
    "axiom:core": DEFAULT,
    "axiom:shared-clone": DEFAULT,
}


class _Section(Wire):
    """A Profile's fields, all optional. An unknown key is refused: a typo would drop checks."""

    api_version: Omittable[ApiVersion] = None
    kind: Omittable[Literal["Profile"]] = None
    name: Annotated[str, Field(pattern=PROFILE_NAME)] = "axiom"
    extends: Omittable[str] = None
    checks: Omittable[list[Check]] = None
    limits: Limits = Field(default_factory=Limits)
    facts: FactSwitches = Field(default_factory=FactSwitches)


class _Config(Wire):
    # The other keys configure AXIOM's hooks, not its checks.
    model_config = ConfigDict(extra="ignore")

    version: Omittable[Positive] = None
    extends: Annotated[list[Text], Field(max_length=MAX_EXTENDS)] = Field(default_factory=list)
    checks: _Section = Field(default_factory=_Section)


def configured_profile(tree: Tree | None, fallback: str = DEFAULT) -> Profile | None:
    """The section as a resolved profile; None if there is no file or the section is empty."""
    data = read_policy_file(layout.CONFIG, tree)
    if data is None:
        return None
    section = _Layers(tree).merge(layout.CONFIG, data, depth=0)
    if not section.model_fields_set:
        return None
    only_adjusts = section.checks is None and section.extends is None
    profile = Profile(
        api_version=API_VERSION,
        kind="Profile",
        name=section.name,
        extends=stand_in(fallback, tree) if only_adjusts else section.extends,
        checks=section.checks or [],
        limits=section.limits,
        facts=section.facts,
    )
    return with_parents(profile, tree)


class _Layers:
    def __init__(self, tree: Tree | None) -> None:
        self._tree = tree
        # Files that extend the same files would otherwise be read an exponential number of times.
        self._merged: dict[str, _Section] = {}

    def merge(self, path: str, data: bytes, depth: int) -> _Section:
        """The file's own section on top of everything it extends, in order."""
        config = _parse(path, data)
        section = _Section()
        for entry in config.extends:
            section = _overlay(section, self._extended(entry, path, depth + 1))
        return _overlay(section, config.checks)

    def _extended(self, entry: str, source: str, depth: int) -> _Section:
        if entry in _PRESETS:
            return _Section(extends=_PRESETS[entry])
        path = _file_named(entry, source)
        if depth > MAX_EXTENDS_DEPTH:
            problem = (
                f"leads in a circle or over {MAX_EXTENDS_DEPTH} files deep. Shorten the chain."
            )
            raise _bad_entry(entry, source, problem)
        if path not in self._merged:
            data = read_policy_file(path, self._tree)
            if data is None:
                raise _bad_entry(entry, source, f"is not at {path}. Add it or remove the entry.")
            self._merged[path] = self.merge(path, data, depth)
        return self._merged[path]


def _parse(path: str, data: bytes) -> _Config:
    try:
        document = parse_json(data, Code.INVALID_PROFILE, path)
        # A newer file may have another shape, so its version is read first.
        if not _is_too_new(document):
            return _Config.from_wire(document, Code.INVALID_PROFILE, path)
    except AxiomError as error:
        raise needs_correcting(error, path) from error
    message = f"{path} is newer than version {NEWEST_VERSION}. Upgrade axiom-tui to read it."
    raise AxiomError(Code.PROFILE_VERSION, message, path)


def _is_too_new(document: Any) -> bool:
    version = document.get("version") if isinstance(document, dict) else None
    return isinstance(version, int) and version > NEWEST_VERSION


def _overlay(earlier: _Section, later: _Section) -> _Section:
    combined = {
        "checks": merge_checks(earlier.checks or [], later.checks or []),
        "limits": merge_by_key(earlier.limits, later.limits),
        "facts": merge_by_key(earlier.facts, later.facts),
    }
    spelled_out = {key: combined.get(key, getattr(later, key)) for key in later.model_fields_set}
    return earlier.model_copy(update=spelled_out)


def _file_named(entry: str, source: str) -> str:
    """The path under the root of an entry, which is relative to the file that holds it."""
    if entry.startswith("axiom:"):
        raise _bad_entry(entry, source, f"is no preset. Use one of {', '.join(_PRESETS)}.")
    if not entry.startswith(("./", "../", "/")):
        problem = (
            "reads as an npm pack, and axiom-tui loads none. "
            "Copy it into the project and name the file, starting with ./ or ../."
        )
        raise _bad_entry(entry, source, problem)
    path = posixpath.normpath(posixpath.join(folder_of(source), entry))
    if path_errors(path):
        problem = "is not a relative path inside the project. Copy the file in and name it there."
        raise _bad_entry(entry, source, problem)
    return path


def _bad_entry(entry: str, source: str, problem: str) -> AxiomError:
    return AxiomError(Code.INVALID_PROFILE, f"{source} extends {entry}, which {problem}", source)
