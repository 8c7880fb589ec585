"""The profile that every plan faces: the reviewer's choice, and the layers of `axiom.json`."""

import re
from contextlib import suppress

from axiom_tui.engine.checks.layers.sections import ChecksSection
from axiom_tui.engine.checks.layers.stack import (
    ORGANISATION,
    PROJECT,
    USER,
    load_layers,
    policy_paths,
)
from axiom_tui.engine.checks.profiles import (
    DEFAULT,
    SELF_PROTECT,
    load_profile,
    merge_by_key,
    profile_exists,
    stand_in,
    with_parents,
)
from axiom_tui.model.errors import AxiomError
from axiom_tui.model.report import Finding, Limits, Profile
from axiom_tui.model.wire import API_VERSION, Check
from axiom_tui.store.fs.tree import Tree

_DENY = "path.deny"
_WARNING = "policy.warning"


def layered_profile(tree: Tree | None, name: str | None, fallback: str) -> Profile:
    """The named profile, else the checks section of the layers, else the `fallback`.

    As in AXIOM, the section also answers to `default` and to its own name.
    """
    profile = None
    if name is None or name == DEFAULT or not profile_exists(name, tree):
        configured = configured_profile(tree, DEFAULT if name else fallback)
        if configured and name in (None, DEFAULT, configured.name):
            profile = configured
    if profile is None:
        named = load_profile(stand_in(fallback, tree) if name is None else name, tree)
        profile = _with_outer_checks(named, tree)
    return _protecting(policy_paths(tree.root), profile) if tree else profile


def configured_profile(tree: Tree | None, fallback: str = DEFAULT) -> Profile | None:
    """The merged section as a resolved profile; None if no layer has one."""
    layers = load_layers(tree.root if tree else None)
    section = layers.checks_of(PROJECT, USER, ORGANISATION)
    if not section.model_fields_set:
        return None
    # Only the project's own list stands alone. One of the user's must not end the secret scan.
    if section.extends is None and layers.checks_of(PROJECT).checks is None:
        section = section.model_copy(update={"extends": stand_in(fallback, tree)})
    return _resolved(section, tree)


def layer_warnings(tree: Tree | None) -> list[Finding]:
    """They are in every report, where the reviewer looks. A fault is raised with the profile."""
    warnings: list[str] = []
    with suppress(AxiomError):
        warnings = load_layers(tree.root if tree else None).warnings
    return [
        Finding(id=_WARNING, severity="warn", predicate=_WARNING, message=each) for each in warnings
    ]


def _resolved(section: ChecksSection, tree: Tree | None) -> Profile:
    profile = Profile(
        api_version=API_VERSION,
        kind="Profile",
        name=section.name,
        extends=section.extends,
        checks=section.checks or [],
        limits=section.limits,
        facts=section.facts,
    )
    return with_parents(profile, tree)


def _with_outer_checks(profile: Profile, tree: Tree | None) -> Profile:
    """A named profile takes the place of the project's section, and of no other layer."""
    section = load_layers(tree.root if tree else None, only_outer=True).checks_of(
        USER, ORGANISATION
    )
    if not section.model_fields_set:
        return profile
    outer = _resolved(section, tree)
    taken = {check.id for check in outer.checks}
    own = [
        check.model_copy(update={"id": f"{profile.name}.{check.id}"})
        if check.id in taken
        else check
        for check in profile.checks
        if check not in outer.checks
    ]
    limits = profile.limits.to_wire()
    for key, limit in outer.limits.to_wire().items():
        limits[key] = min(limit, limits.get(key, limit))
    facts = merge_by_key(profile.facts, section.facts)
    if outer.checks and outer.facts.allow_repo:
        facts = facts.model_copy(update={"allow_repo": True})
    merged = {"checks": outer.checks + own, "limits": Limits.model_validate(limits), "facts": facts}
    return profile.model_copy(update=merged)


def _protecting(paths: list[str], profile: Profile) -> Profile:
    """A file that a layer extends is as much the policy as `axiom.json` is, under any profile."""
    if not paths:
        return profile
    globs = [re.sub(r"[^\w/.@-]", r"\\\g<0>", path) for path in paths]
    check = Check(id=SELF_PROTECT, predicate=_DENY, params={"globs": globs})
    return profile.model_copy(update={"checks": [*profile.checks, check]})
