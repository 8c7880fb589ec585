"""A Plan in the form that `planDigest` hashes, and the provenance statement beside a manifest."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from axiom_tui.model.digests import PREFIX, canonical_digest, hex_of

if TYPE_CHECKING:
    from axiom_tui.model.bundle import Artifact, Manifest
    from axiom_tui.model.plan import Plan


def seal_plan(plan: Plan, artifacts: list[Artifact]) -> dict[str, Any]:
    header = plan.model_dump(exclude={"artifacts"})
    return header | {"artifacts": [_shrunk(artifact) for artifact in artifacts]}


def verified_intent(sealed_plan: Any, manifest: Manifest) -> str | None:
    """The Plan's intent, if this very Plan compiles to the manifest.

    A matching planDigest is not enough: a manifest can claim any Plan's digest.
    """
    try:
        rebuilt = {
            "apiVersion": sealed_plan["apiVersion"],
            "name": sealed_plan["name"],
            "profile": sealed_plan["profile"],
            "counter": sealed_plan.get("counter"),
            "checks": sorted(sealed_plan["checks"], key=lambda check: check["id"]),
            "planDigest": canonical_digest(sealed_plan),
        }
        artifacts, intent = sealed_plan["artifacts"], sealed_plan["intent"]
    except (KeyError, TypeError, ValueError):
        return None
    actual = manifest.model_dump(exclude={"artifacts", "pre_image"})
    agrees = all(actual.get(key) == value for key, value in rebuilt.items())
    if agrees and artifacts == [_shrunk(artifact) for artifact in manifest.artifacts]:
        return str(intent)
    return None


def _shrunk(artifact: Artifact) -> dict[str, Any]:
    entry: dict[str, Any] = {"path": artifact.path, "mode": artifact.mode, "op": artifact.op}
    if artifact.sha256:
        kind = "inline" if artifact.origin == "patch" else artifact.origin
        entry["source"] = {"type": kind, "digest": PREFIX + artifact.sha256}
    return entry


_SPEC = "https://dragoscv.github.io/axiom/spec"


def attest(manifest: Manifest, digest: str) -> dict[str, Any]:
    toolchain = {"axiom": manifest.toolchain.axiom}
    definition = {
        "buildType": f"{_SPEC}/build/plan@v2",
        "externalParameters": {
            "plan": {"sha256": hex_of(manifest.plan_digest)},
            "profile": manifest.profile,
        },
        "internalParameters": {"toolchain": toolchain},
        "resolvedDependencies": [],
    }
    byproducts = [
        {"name": artifact.path, "digest": {"sha256": artifact.sha256}}
        for artifact in manifest.artifacts
        if artifact.sha256
    ]
    builder = {"id": f"{_SPEC}/builder/mcp@v2", "version": toolchain}
    return {
        "_type": "https://in-toto.io/Statement/v1",
        "subject": [{"name": manifest.name, "digest": {"sha256": hex_of(digest)}}],
        "predicateType": "https://slsa.dev/provenance/v1",
        "predicate": {
            "buildDefinition": definition,
            "runDetails": {"builder": builder, "byproducts": byproducts},
        },
    }
