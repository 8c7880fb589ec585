"""The shape of one `axiom.json`, the presets, and how a file lies on top of what it extends."""

import re
from collections.abc import Iterator
from typing import Annotated, Any, Literal, Self, TypeVar

import regex
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator

from axiom_tui.engine.checks.globs import GlobSet
from axiom_tui.engine.checks.profiles import DEFAULT, merge_by_key, merge_checks
from axiom_tui.model.errors import AxiomError
from axiom_tui.model.report import PROFILE_NAME, FactSwitches, Limits
from axiom_tui.model.wire import ApiVersion, Check, Omittable, Positive, Text, Wire

NEWEST_VERSION = 3
MAX_EXTENDS = 32
DENIED_BY_DEFAULT = [
    ".git/**",
    ".axiom/**",
    "**/*.lock",
    "pnpm-lock.yaml",
    ".env",
    ".env.*",
    "**/node_modules/**",
]
CHOICES = {
    "mode": ("warn", "enforce"),
    "outside": ("allow", "warn", "deny"),
    "steer": ("off", "hint", "require"),
    "pack": ("none", "core", "shared-clone", "house"),
    "decision": ("ask", "deny"),
}
"""The values of each such key, mildest first."""

_LONGEST_PATTERN = 500
_GLOB_LISTS = ("deny", "ask", "allow", "no_secrets_exclude", "steer_globs")
_ADDED_TO = ("deny", "ask", "hard", "allow")
_Part = TypeVar("_Part", bound=BaseModel)


def _usable_globs(globs: list[str]) -> list[str]:
    try:
        GlobSet(globs)
    except AxiomError as error:
        raise ValueError(error.message.rstrip(".")) from error
    return globs


def _usable_pattern(pattern: str) -> str:
    try:
        regex.compile(pattern)
    except regex.error as error:
        raise ValueError(f"it is no regular expression: {error}") from error
    return pattern


def _version(text: str) -> str:
    if not re.match(r"v?\d", text):
        raise ValueError("it is no version, such as 4.0.0")
    return text


_Globs = Annotated[list[Text], AfterValidator(_usable_globs)]
_Pattern = Annotated[Text, Field(max_length=_LONGEST_PATTERN), AfterValidator(_usable_pattern)]


class ChecksSection(Wire):
    """A Profile's fields, all optional. An unknown key is refused: a typo would drop checks."""

    api_version: Omittable[ApiVersion] = None
    kind: Omittable[Literal["Profile"]] = None
    name: Annotated[str, Field(pattern=PROFILE_NAME)] = "axiom"
    extends: Omittable[str] = None
    checks: Omittable[list[Check]] = None
    limits: Limits = Field(default_factory=Limits)
    facts: FactSwitches = Field(default_factory=FactSwitches)

    def under(self, later: Self) -> Self:
        combined = {
            "checks": merge_checks(self.checks or [], later.checks or []),
            "limits": merge_by_key(self.limits, later.limits),
            "facts": merge_by_key(self.facts, later.facts),
        }
        given = {key: combined.get(key, getattr(later, key)) for key in later.model_fields_set}
        return self.model_copy(update=given)


class _Open(Wire):
    """A newer AXIOM may know more keys, so an unknown one is a warning."""

    model_config = ConfigDict(extra="allow")


class CommandRule(_Open):
    id: Text = "command.deny"
    pattern: Omittable[_Pattern] = None
    argv: list[Text] = Field(default_factory=list)
    unless: Omittable[_Pattern] = None
    reason: Text
    fix: Omittable[Text] = None
    decision: str = "deny"
    case_sensitive: bool = False
    advisory: bool = False
    once_per_session: bool = False

    @model_validator(mode="after")
    def _matches_something(self) -> Self:
        if self.pattern is None and not self.argv:
            raise ValueError("a rule needs `pattern` or `argv`")
        return self


class Commands(_Open):
    deny: list[CommandRule] = Field(default_factory=list)
    pack: str = "none"
    packs: list[Text] = Field(default_factory=list)


class GitRules(_Open):
    require_pathspec: bool = False
    clean_tree_for: Any = None
    untracked: Any = None
    branch: Any = None


class GateSection(_Open):
    deny: _Globs = Field(default_factory=list)
    ask: _Globs = Field(default_factory=list)
    allow: _Globs = Field(default_factory=list)
    no_secrets: bool = True
    pii: bool = False
    no_secrets_exclude: _Globs = Field(default_factory=list)
    max_bytes: Omittable[Positive] = None
    steer: str = "off"
    steer_globs: _Globs = Field(default_factory=list)
    outside: str = "deny"
    commands: Commands = Field(default_factory=Commands)
    git: GitRules = Field(default_factory=GitRules)
    mode: str = "enforce"
    hard: list[Text] = Field(default_factory=list)
    shadow: bool = False
    locked: list[Text] = Field(default_factory=list)
    min_axiom_version: Omittable[Annotated[str, AfterValidator(_version)]] = None
    override: bool = False
    record: bool = False
    undo: bool = False
    sessions: Any = None
    coordination: Any = None
    journal: Any = None
    overrides: Any = None

    @property
    def is_empty(self) -> bool:
        return not _given(self)

    def under(self, later: Self) -> Self:
        """As `extends` has it: four lists grow, and in all else the later one wins."""
        return _overlaid(self, later)


class Config(_Open):
    version: Omittable[Positive] = None
    extends: Annotated[list[Text], Field(max_length=MAX_EXTENDS)] = Field(default_factory=list)
    allow_npm_packs: bool = False
    gate: GateSection = Field(default_factory=GateSection)
    checks: ChecksSection = Field(default_factory=ChecksSection)

    def under(self, later: Self) -> Self:
        sections = {"gate": self.gate.under(later.gate), "checks": self.checks.under(later.checks)}
        return self.model_copy(update=sections)


def _preset(profile: str, **gate: Any) -> dict[str, Any]:
    return {"checks": {"extends": profile}, "gate": {"deny": DENIED_BY_DEFAULT} | gate}


PRESETS = {
    "axiom:default": _preset(DEFAULT),
    "axiom:strict": _preset(
        "strict",
        deny=[*DENIED_BY_DEFAULT, ".github/workflows/**"],
        outside="deny",
        noSecrets=True,
        pii=True,
        commands={"pack": "house"},
    ),
    "axiom:permissive": _preset("permissive", deny=[".git/**", ".axiom/**"], outside="warn"),
    "axiom:core": _preset(DEFAULT, commands={"pack": "core"}),
    "axiom:shared-clone": _preset(DEFAULT, commands={"pack": "shared-clone"}),
}


def not_understood(part: BaseModel, place: str = "") -> Iterator[str]:
    """A sentence for each unknown key or value, and each glob that can match nothing."""
    for key in part.model_extra or {}:
        if key not in ("$schema", "version"):
            yield f"The key {place}{key[:80]} is unknown, and has no effect."
    for key in _given(part):
        value = getattr(part, key)
        if key in CHOICES and value not in CHOICES[key]:
            yield f"{place}{key} has an unknown value, and is read as {CHOICES[key][-1]}."
        for each in value if isinstance(value, list) else [value]:
            if key in _GLOB_LISTS and isinstance(each, str) and "/" in (each[:1], each[-1:]):
                yield f"{each[:80]} in {place}{key} matches no file. Write it as in src/**."
            if isinstance(each, _Open):
                yield from not_understood(each, f"{place}{key}.")


def _given(part: BaseModel) -> list[str]:
    return [key for key in type(part).model_fields if key in part.model_fields_set]


def _overlaid(earlier: _Part, later: _Part) -> _Part:
    update = {}
    for key in _given(later):
        below, value = getattr(earlier, key), getattr(later, key)
        if isinstance(value, BaseModel):
            value = _overlaid(below, value)
        elif key in _ADDED_TO:
            value = below + [each for each in value if each not in below]
        update[key] = value
    return earlier.model_copy(update=update)
