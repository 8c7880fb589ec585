"""The `gate` sections of all layers as one policy. Where they disagree, the strictest wins."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from axiom_tui.engine.checks.layers.sections import (
    CHOICES,
    DENIED_BY_DEFAULT,
    CommandRule,
    GateSection,
)

_NOT_ENFORCED = ("sessions", "coordination", "override", "overrides")
_REPLACED_BY_THE_LOG = ("record", "undo", "journal")
_NOT_ENFORCED_FOR_GIT = {"clean_tree_for": "git.cleanTreeFor", "branch": "git.branch"}


@dataclass(frozen=True)
class GatePolicy:
    deny: list[str]
    ask: list[str]
    allow: list[list[str]]
    """A path must match each layer's list."""
    only_as_plans: list[str]
    """The `steerGlobs`, under `steer: require`."""
    no_secrets: bool
    pii: bool
    no_secrets_exclude: list[list[str]]
    """A path is excluded only if it matches each layer's list."""
    max_bytes: int | None
    outside: str
    command_rules: list[CommandRule]
    packs: list[str]
    require_pathspec: bool
    only_warns: bool
    shadow: bool
    hard: list[str]
    not_enforced: list[str]
    """The keys that are set, and that axiom-tui does not act on."""
    replaced_by_the_log: list[str]

    def is_hard(self, code: str) -> bool:
        prefixes = tuple(each[:-1] for each in self.hard if each == "*" or each.endswith(".*"))
        return code in self.hard or code.startswith(prefixes)


def strictest_of(sections: list[GateSection]) -> GatePolicy:
    """A layer that does not name a key has no say in it."""
    commands = [each.commands for each in sections]
    packs = {_strictest("pack", [each], "none") for each in _said(commands, "pack")} - {"none"}
    requires_plans = _strictest("steer", _said(sections, "steer"), "off") == "require"
    return GatePolicy(
        deny=_united(sections, "deny") if _said(sections, "deny") else DENIED_BY_DEFAULT,
        ask=_united(sections, "ask"),
        allow=[globs for globs in _said(sections, "allow") if globs],
        only_as_plans=_united(sections, "steer_globs") if requires_plans else [],
        no_secrets=any(_said(sections, "no_secrets") or [True]),
        pii=any(_said(sections, "pii")),
        no_secrets_exclude=_said(sections, "no_secrets_exclude"),
        max_bytes=min(_said(sections, "max_bytes"), default=None),
        outside=_strictest("outside", _said(sections, "outside"), "deny"),
        command_rules=_united(commands, "deny"),
        packs=sorted(packs),
        require_pathspec=any(each.git.require_pathspec for each in sections),
        only_warns=_strictest("mode", _said(sections, "mode"), "enforce") == "warn",
        shadow=all(_said(sections, "shadow") or [False]),
        hard=_united(sections, "hard"),
        not_enforced=sorted(set(_not_enforced(sections))),
        replaced_by_the_log=[key for key in _REPLACED_BY_THE_LOG if any(_said(sections, key))],
    )


def without_locked(section: GateSection, locked: set[str]) -> tuple[GateSection, list[str]]:
    """The section as if it did not name these keys, and those of them that it does name."""
    given = section.model_dump(by_alias=True, exclude_unset=True)
    kept = {key: value for key, value in given.items() if key not in locked}
    voided = sorted(locked & given.keys())
    return GateSection.model_validate(kept) if voided else section, voided


def _said(parts: list[Any], key: str) -> list[Any]:
    return [getattr(each, key) for each in parts if key in each.model_fields_set]


def _united(parts: list[Any], key: str) -> list[Any]:
    united: list[Any] = []
    for values in _said(parts, key):
        united += [each for each in values if each not in united]
    return united


def _strictest(key: str, values: list[str], default: str) -> str:
    choices = CHOICES[key]
    known = (each if each in choices else choices[-1] for each in values)
    return max(known, key=choices.index, default=default)


def _not_enforced(sections: list[GateSection]) -> Iterator[str]:
    for section in sections:
        yield from ["commands.packs"] if section.commands.packs else []
        yield from (key for key in _NOT_ENFORCED if getattr(section, key))
        yield from (
            name for key, name in _NOT_ENFORCED_FOR_GIT.items() if getattr(section.git, key)
        )
