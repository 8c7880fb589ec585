"""The in-toto provenance statement that AXIOM puts beside a manifest. No digest covers it."""

from typing import Any

from axiom_tui.model.bundle import Manifest
from axiom_tui.model.digests import hex_of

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
