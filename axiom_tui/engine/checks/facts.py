"""`factsDigest`: a hash of what was checked and against which checks, as AXIOM 4.0 makes it."""

from collections import Counter

from axiom_tui.engine.checks.subject import Subject
from axiom_tui.model.bundle import Bundle
from axiom_tui.model.digests import canonical_digest
from axiom_tui.model.report import Profile


def facts_digest(subject: Subject, profile: Profile) -> str:
    manifest = subject.manifest
    manifest_facts = {
        "artifactCount": len(manifest.artifacts),
        # A float, as in JavaScript: false sizes can add up to more than JSON's integers hold.
        "totalBytes": float(subject.declared_bytes),
        "paths": manifest.paths,
        "hasDeletes": any(artifact.op == "delete" for artifact in manifest.artifacts),
        "signed": _is_signed(subject.bundle),
        "byExt": Counter(_extension(path) for path in manifest.paths),
    }
    checks = [check.to_wire() for check in profile.checks]
    return canonical_digest(
        {"manifestFacts": manifest_facts, "profileName": profile.name, "checks": checks}
    )


def _is_signed(bundle: Bundle) -> bool:
    envelope = bundle.envelope or {}
    return bool(bundle.signatures or bundle.keyless_signatures or envelope.get("signatures"))


def _extension(path: str) -> str:
    stem, dot, extension = path.rpartition("/")[2].rpartition(".")
    return dot + extension.lower() if stem else ""
