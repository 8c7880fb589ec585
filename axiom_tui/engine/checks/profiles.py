"""The built-in profiles, finding a profile by name, and resolving what it extends."""

import re
from functools import cache
from typing import Any, TypeVar

from axiom_tui.model.errors import AxiomError, Code, coded
from axiom_tui.model.limits import MAX_ARTIFACTS, MAX_PLAN_BYTES
from axiom_tui.model.report import PROFILE_NAME, Profile
from axiom_tui.model.wire import API_VERSION, Check, Wire
from axiom_tui.store import layout
from axiom_tui.store.fs.tree import Tree

DEFAULT = "default"
REVIEW = "review"
SELF_PROTECT = "self.protect"

POLICY_FILES = ["axiom.json", "gate-profile.json", "profiles/**", "trust/**"]
GATE_FILES = [
    ".git/**",
    *(f".axiom/{name}" for name in POLICY_FILES),
    ".axiom/mcp-pins.json",
    *(f"**/.axiom/{name}" for name in POLICY_FILES),
    ".github/hooks/axiom-gate.json",
    ".kiro/hooks/axiom-gate.json",
    ".opencode/plugins/axiom-gate.js",
    ".clinerules/hooks/PreToolUse",
    ".clinerules/hooks/PreToolUse.ps1",
]
_NEVER_OVERWRITTEN = [".git/**", ".axiom/**", "**/*.lock", "pnpm-lock.yaml", ".env*"]


def _check(predicate: str, check_id: str | None = None, **params: Any) -> dict[str, Any]:
    return {"id": check_id or predicate, "predicate": predicate, "params": params}


def _profile(name: str, **fields: Any) -> dict[str, Any]:
    return {"apiVersion": API_VERSION, "kind": "Profile", "name": name, **fields}


AXIOM_PROFILES = {
    DEFAULT: _profile(
        DEFAULT,
        checks=[
            _check("path.reservedNames"),
            _check("path.deny", SELF_PROTECT, globs=GATE_FILES),
            _check("content.noSecrets"),
            _check("manifest.maxArtifacts", max=MAX_ARTIFACTS),
            _check("manifest.maxTotalBytes", max=MAX_PLAN_BYTES),
            _check("repo.noOverwriteOf", globs=_NEVER_OVERWRITTEN),
        ],
        limits={"maxArtifacts": MAX_ARTIFACTS, "maxTotalBytes": MAX_PLAN_BYTES},
    ),
    "strict": _profile(
        "strict",
        extends=DEFAULT,
        checks=[
            _check("manifest.noDeletes"),
            _check("deps.max", max=50),
            _check("path.deny", globs=["**/node_modules/**"]),
        ],
    ),
    "permissive": _profile("permissive", checks=[_check("path.reservedNames")]),
}
BUILTIN_PROFILES = {
    REVIEW: _profile(
        REVIEW,
        checks=[
            _check("path.reservedNames"),
            _check("path.deny", SELF_PROTECT, globs=GATE_FILES),
            _check("path.noEnvFiles"),
            _check("content.noNewSecrets"),
        ],
    ),
    **AXIOM_PROFILES,
}


_Settings = TypeVar("_Settings", bound=Wire)


def load_profile(name: str, tree: Tree | None) -> Profile:
    """The repository's profile of this name, else the built-in one, with its parents merged in."""
    profile = _find_profile(name, tree)
    if profile is None:
        raise _unknown(f"There is no profile named {name[:80]}.", tree)
    return with_parents(profile, tree)


def profile_exists(name: str, tree: Tree | None) -> bool:
    return _find_profile(name, tree) is not None


def stand_in(fallback: str, tree: Tree | None) -> str:
    """The profile for a project that names none. A `default.json` of its own does name one."""
    has_own_default = read_policy_file(_file_of(DEFAULT), tree) is not None
    return DEFAULT if has_own_default else fallback


def with_parents(profile: Profile, tree: Tree | None) -> Profile:
    ancestors: list[str] = []
    while (name := profile.extends) is not None:
        if name in ancestors:
            circle = " extends ".join([*ancestors[ancestors.index(name) :], name])
            message = f"Profiles form a circle: {circle}. Change an `extends` in {layout.PROFILES}."
            raise AxiomError(Code.INVALID_PROFILE, message)
        parent = _find_profile(name, tree)
        if parent is None:
            child = ancestors[-1] if ancestors else profile.name
            raise _unknown(f"The profile {child} extends {name[:80]}, which does not exist.", tree)
        ancestors.append(name)
        profile = _inherit(profile, parent)
    return profile


def merge_checks(earlier: list[Check], later: list[Check]) -> list[Check]:
    """A reused id replaces the earlier check in its place; new ids follow."""
    earlier_ids = {check.id for check in earlier}
    later_by_id = {check.id: check for check in later}
    replaced = [later_by_id.get(check.id, check) for check in earlier]
    return replaced + [check for check in later if check.id not in earlier_ids]


def merge_by_key(earlier: _Settings, later: _Settings) -> _Settings:
    """The earlier settings, overridden by those that the later ones spell out."""
    return earlier.model_copy(update={key: getattr(later, key) for key in later.model_fields_set})


def read_policy_file(path: str, tree: Tree | None) -> bytes | None:
    """None only if the file is absent: skipping one that cannot be read would drop its checks."""
    try:
        return tree.read(path) if tree else None
    except (AxiomError, OSError) as error:
        message = f"{path} cannot be read, so its checks are unknown: {coded(error)}"
        raise AxiomError(Code.INVALID_PROFILE, message, path) from error


def needs_correcting(error: AxiomError, path: str) -> AxiomError:
    """A parser's complaint about a policy file, with the next step."""
    return AxiomError(error.code, f"{error} Correct the file.", path, **error.details)


def _inherit(child: Profile, parent: Profile) -> Profile:
    facts = child.facts
    # The other two switches have defaults, so the child always decides them.
    if facts.allow_plan_guards is None:
        facts = facts.model_copy(update={"allow_plan_guards": parent.facts.allow_plan_guards})
    inherited = {
        "extends": parent.extends,
        "checks": merge_checks(parent.checks, child.checks),
        "limits": merge_by_key(parent.limits, child.limits),
        "facts": facts,
    }
    return child.model_copy(update=inherited)


def _unknown(cause: str, tree: Tree | None) -> AxiomError:
    otherwise = f"add it to {layout.PROFILES}" if tree else "give the root that holds it"
    remedy = f"Use one of {', '.join(BUILTIN_PROFILES)}, or {otherwise}."
    return AxiomError(Code.INVALID_PROFILE, f"{cause} {remedy}")


@cache
def _builtin_profile(name: str) -> Profile:
    return Profile.from_wire(BUILTIN_PROFILES[name], Code.INVALID_PROFILE, name)


def _file_of(name: str) -> str:
    return f"{layout.PROFILES}/{name}.json"


def _find_profile(name: str, tree: Tree | None) -> Profile | None:
    # A plan chooses this name, and it becomes part of a path.
    if not re.fullmatch(PROFILE_NAME, name):
        return None
    path = _file_of(name)
    data = read_policy_file(path, tree)
    if data is None:
        return _builtin_profile(name) if name in BUILTIN_PROFILES else None
    try:
        profile = Profile.from_json(data, Code.INVALID_PROFILE, path)
    except AxiomError as error:
        raise needs_correcting(error, path) from error
    if profile.name != name:
        message = f"{path} calls itself {profile.name}. Make its name and the file's agree."
        raise AxiomError(Code.INVALID_PROFILE, message, path)
    return profile
