"""The report's account of its facts: where they came from, and their digest."""

import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal

from axiom_tui.engine.checks.inputs import CheckInputs
from axiom_tui.engine.checks.integrity import SIZES
from axiom_tui.model.bundle import Bundle
from axiom_tui.model.digests import canonical_digest
from axiom_tui.model.report import Finding, Profile, ProviderRun


def facts_digest(inputs: CheckInputs, profile: Profile) -> str:
    manifest = inputs.manifest
    manifest_facts = {
        "artifactCount": len(manifest.artifacts),
        # A float, as in JavaScript: false sizes can add up to more than JSON's integers hold.
        "totalBytes": float(inputs.declared_bytes),
        "paths": manifest.paths,
        "hasDeletes": any(artifact.op == "delete" for artifact in manifest.artifacts),
        "signed": _is_signed(inputs.bundle),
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


_IN_REPORT_ORDER = ("manifest", "content", SIZES, "repo", "guard")
_BY_FAMILY = {"content": "content", "deps": "content", "repo": "repo", "guard": "guard"}


class Providers:
    def __init__(self) -> None:
        self.findings: list[Finding] = []
        self._seconds: dict[str, float] = defaultdict(float)
        self._failed: set[str] = set()

    @contextmanager
    def using(self, name: str) -> Iterator[list[Finding]]:
        """Charge the block's time, and the findings it adds to the list, to one provider."""
        started = time.perf_counter()
        found: list[Finding] = []
        yield found
        self._seconds[name] += time.perf_counter() - started
        self.findings += found
        if any(finding.could_not_run for finding in found):
            self._failed.add(name)

    def runs(self) -> list[ProviderRun]:
        return [
            ProviderRun(name=name, status=self._status(name), ms=self._milliseconds(name))
            for name in _IN_REPORT_ORDER
        ]

    def _status(self, name: str) -> Literal["ok", "skipped", "error"]:
        if name in self._failed:
            return "error"
        return "ok" if name in self._seconds else "skipped"

    def _milliseconds(self, name: str) -> int:
        return round(self._seconds.get(name, 0) * 1000)


def provider_of(predicate: str) -> str:
    return _BY_FAMILY.get(predicate.partition(".")[0], "manifest")
