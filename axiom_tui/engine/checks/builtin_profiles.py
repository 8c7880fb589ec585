"""AXIOM's three profiles. Their checks are hashed into `factsDigest`, so order matters."""

from typing import Any

from axiom_tui.model.limits import MAX_ARTIFACTS, MAX_PLAN_BYTES
from axiom_tui.model.wire import API_VERSION

DEFAULT = "default"
SELF_PROTECT = "self.protect"

_POLICY_FILES = ["axiom.json", "gate-profile.json", "profiles/**", "trust/**"]
GATE_FILES = [
    ".git/**",
    *(f".axiom/{name}" for name in _POLICY_FILES),
    ".axiom/mcp-pins.json",
    *(f"**/.axiom/{name}" for name in _POLICY_FILES),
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


BUILTIN_PROFILES = {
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
