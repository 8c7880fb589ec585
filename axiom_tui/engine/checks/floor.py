"""Which checks a plan faces: the approver's floor, and what the plan may add to it."""

from typing import NamedTuple

from axiom_tui.engine.checks.config import layer_warnings, layered_profile
from axiom_tui.engine.checks.findings import SEVERITY_RANK, provider_error
from axiom_tui.engine.checks.predicates.content import NoSecrets
from axiom_tui.engine.checks.profiles import DEFAULT
from axiom_tui.engine.checks.registry import OURS, predicate_of, reads_repository
from axiom_tui.model.bundle import Manifest
from axiom_tui.model.digests import canonical_digest
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.model.guards import GUARD
from axiom_tui.model.report import FactSwitches, Finding, Limits, Profile
from axiom_tui.model.wire import Check
from axiom_tui.store.fs.tree import Tree
from axiom_tui.store.store import Store


class Policy(NamedTuple):
    profile: Profile
    """The floor with all that the plan adds, its own checks last."""
    refusals: list[Finding]
    """What the plan asked for and did not get."""


def load_floor(tree: Tree | None, name: str | None = None, fallback: str = DEFAULT) -> Profile:
    """The caller's profile, else the layers of `axiom.json`, else the `fallback`."""
    return layered_profile(tree, name, fallback)


def policy_for(
    manifest: Manifest, tree: Tree | None, floor_name: str | None, fallback: str
) -> Policy:
    """Raises if the floor cannot be loaded. A fault of the plan's making is a refusal."""
    profile = load_floor(tree, floor_name, fallback)
    refusals = layer_warnings(tree)
    try:
        profile = _raised(profile, _named_profile(manifest, profile, tree))
    except AxiomError as error:
        message = f"The profile that the plan names cannot be used. {error}"
        refusals.append(provider_error("manifest.profile", "manifest.profile", error.code, message))
    checks = list(profile.checks)
    taken = {check.id: check for check in checks}
    for check in manifest.checks:
        if blocker := _blocker_of(check, taken.get(check.id), profile):
            refusals.append(provider_error(check.id, check.predicate, Code.POLICY_FLOOR, blocker))
        elif check.id not in taken:
            checks.append(check)
    return Policy(profile.model_copy(update={"checks": checks}), refusals)


def checks_dropped_by(
    manifest: Manifest, store: Store, profile: str | None = None, fallback: str = DEFAULT
) -> list[str]:
    """The ids of the floor's checks that the plan's profile lacks or weakens. They still run."""
    floor = load_floor(store.tree, profile, fallback)
    try:
        named = _named_profile(manifest, floor, store.tree)
    except AxiomError:
        return []
    if named is floor:
        return []
    offered = {check.id: check for check in named.checks if is_enabled(check, named)}
    return [
        check.id
        for check in floor.checks
        if is_enabled(check, floor) and not _upholds(offered.get(check.id), check)
        # AXIOM's profiles cannot have ours, and its own secret scan is their counterpart.
        if not (check.predicate in OURS and NoSecrets.name in offered)
    ]


def is_enabled(check: Check, profile: Profile) -> bool:
    """`allowRepo: false` turns off `repo.*`, but does not hide a predicate that we cannot run."""
    return profile.facts.allow_repo or not reads_repository(check.predicate)


def _named_profile(manifest: Manifest, floor: Profile, tree: Tree | None) -> Profile:
    # A plan that names no profile is sealed with `default`, so that name asks for nothing.
    if manifest.profile in (DEFAULT, floor.name):
        return floor
    return load_floor(tree, manifest.profile)


def _raised(floor: Profile, named: Profile) -> Profile:
    """The floor with the other profile's new ids and tighter settings."""
    floor_ids = {check.id for check in floor.checks}
    added = [check for check in named.checks if check.id not in floor_ids]
    limits = _tighter_limits(floor.limits, named.limits)
    facts = _tighter_facts(floor.facts, named.facts)
    adds_nothing = (
        not added and limits == floor.limits and facts.allow_repo == floor.facts.allow_repo
    )
    name = floor.name if adds_nothing else f"{floor.name}.{named.name}"
    raised = {"name": name, "checks": floor.checks + added, "limits": limits, "facts": facts}
    return floor.model_copy(update=raised)


def _tighter_limits(floor: Limits, named: Limits) -> Limits:
    limits = floor.to_wire()
    for key, limit in named.to_wire().items():
        limits[key] = min(limit, limits.get(key, limit))
    return Limits.model_validate(limits)


def _tighter_facts(floor: FactSwitches, named: FactSwitches) -> FactSwitches:
    return FactSwitches(
        allow_repo=floor.allow_repo or named.allow_repo,
        allow_guards=floor.allow_guards and named.allow_guards,
        allow_plan_guards=floor.allow_plan_guards and named.allow_plan_guards,
    )


def _blocker_of(check: Check, namesake: Check | None, profile: Profile) -> str | None:
    """Why one of the plan's own checks may not join the profile's."""
    if check.predicate in OURS:
        return f"AXIOM cannot run {check.predicate}, so no plan may hold it. Put it in a profile."
    if namesake is not None:
        if _identical(check, namesake):
            return None
        return f"The plan redefines the profile's check {check.id}. Give its check another id."
    if check.predicate == GUARD and not profile.facts.allow_plan_guards:
        return (
            f"The plan's check {check.id} would start a program, which only a profile's may. "
            "Move the check into the profile, or set `facts.allowPlanGuards` there."
        )
    return None


def _identical(one: Check, other: Check) -> bool:
    # Python's == would take true for 1.
    return canonical_digest(one.to_wire()) == canonical_digest(other.to_wire())


def _upholds(offered: Check | None, required: Check) -> bool:
    if offered is None or offered.predicate != required.predicate:
        return False
    if SEVERITY_RANK[offered.severity] > SEVERITY_RANK[required.severity]:
        return False
    try:
        return predicate_of(offered).covers(predicate_of(required))
    except AxiomError:
        return _identical(offered, required)
