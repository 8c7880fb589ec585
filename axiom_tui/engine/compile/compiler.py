"""Sealing a Plan into a bundle. Nothing is written here."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

from axiom_tui.engine.compile import sources
from axiom_tui.engine.compile.sealed_plan import attest, seal_plan
from axiom_tui.model.bundle import (
    Artifact,
    Blob,
    Bundle,
    Manifest,
    PreImage,
    Toolchain,
    require_blobs_fit,
)
from axiom_tui.model.change import Versions, image_of
from axiom_tui.model.digests import ABSENT, PREFIX, canonical_digest, hex_of, sha256_hex
from axiom_tui.model.errors import AxiomError
from axiom_tui.model.limits import MAX_BUNDLE_BLOB_BYTES, MAX_INLINE_BYTES, require_plan_fits
from axiom_tui.model.plan import PatchSource, Plan, PlanArtifact
from axiom_tui.model.wire import Sha256
from axiom_tui.store.store import Store

TOOLCHAIN_VERSION = "2.0.0"

Storage = Literal["inline", "cas"]


@dataclass(frozen=True)
class Compiled:
    bundle: Bundle
    sealed_plan: dict[str, Any]
    outside: list[bytes]
    """The contents that the bundle does not hold. They belong in the CAS."""


@dataclass(frozen=True)
class AtHand:
    """What a caller has read already, in place of the store."""

    base: Versions
    contents: Mapping[str, bytes]
    """By path."""


def compile_plan(plan: Plan, store: Store | AtHand | None, storage: Storage = "inline") -> Compiled:
    """Without a store the manifest has no `preImage`, and only inline sources can be used."""
    wanted = sorted(plan.artifacts, key=lambda artifact: artifact.path)
    artifacts, contents = _resolve_all(wanted, store)
    sealed_plan = seal_plan(plan, artifacts)
    manifest = Manifest(
        api_version=plan.api_version,
        kind="Manifest",
        name=plan.name,
        profile=plan.profile,
        plan_digest=canonical_digest(sealed_plan),
        artifacts=artifacts,
        checks=sorted(plan.checks, key=lambda check: check.id),
        toolchain=Toolchain(axiom=TOOLCHAIN_VERSION, emitters={}),
        counter=plan.counter,
        pre_image=[_pre_image(store, each) for each in wanted] if store else None,
    )
    digest = manifest.digest()
    carried = _carried(artifacts, contents) if storage == "inline" else set()
    bundle = Bundle(
        manifest=manifest,
        manifest_digest=digest,
        attestation=attest(manifest, digest),
        blobs={PREFIX + sha: Blob.of(data) for sha, data in contents.items() if sha in carried},
    )
    outside = [data for sha, data in contents.items() if sha not in carried]
    return Compiled(bundle, sealed_plan, outside)


def _resolve_all(
    planned: list[PlanArtifact], store: Store | AtHand | None
) -> tuple[list[Artifact], dict[str, bytes]]:
    artifacts, contents, total = [], {}, 0
    for wanted in planned:
        if wanted.source is None:
            artifacts.append(Artifact(path=wanted.path, op=wanted.op, mode=wanted.mode))
            continue
        if isinstance(store, AtHand):
            content = store.contents[wanted.path]
        else:
            content = sources.resolve(wanted.path, wanted.source, store)
        total += len(content)
        require_plan_fits(total)
        sha256 = sha256_hex(content)
        contents[sha256] = content
        artifacts.append(
            Artifact(
                path=wanted.path,
                op=wanted.op,
                mode=wanted.mode,
                digest=Sha256(sha256=sha256),
                bytes=len(content),
                origin=wanted.source.type,
            )
        )
    return artifacts, contents


def _pre_image(store: Store | AtHand, wanted: PlanArtifact) -> PreImage:
    path = wanted.path
    if isinstance(store, AtHand):
        return PreImage(path=path, sha256=image_of(store.base[path]))
    if isinstance(wanted.source, PatchSource):
        # A second look could record an edit that the patched content does not hold.
        return PreImage(path=path, sha256=hex_of(wanted.source.pre_image))
    try:
        return PreImage(path=path, sha256=image_of(store.tree.version(path)))
    except AxiomError:  # a folder or a link is recorded as absent, and refused at apply
        return PreImage(path=path, sha256=ABSENT)


def _carried(artifacts: list[Artifact], contents: dict[str, bytes]) -> set[str]:
    """The hashes that travel in the bundle: all inline content, and CAS content that fits."""
    carried = {a.sha256 for a in artifacts if a.sha256 and a.origin in ("inline", "patch")}
    total = sum(len(contents[sha256]) for sha256 in carried)
    require_blobs_fit(total)
    for artifact in artifacts:
        if artifact.sha256 and artifact.origin == "cas" and artifact.sha256 not in carried:
            size = len(contents[artifact.sha256])
            if size <= MAX_INLINE_BYTES and total + size <= MAX_BUNDLE_BLOB_BYTES:
                carried.add(artifact.sha256)
                total += size
    return carried
