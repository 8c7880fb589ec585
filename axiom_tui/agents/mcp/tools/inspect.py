"""Tools that look at bundles and roots."""

import os
from typing import Any

from axiom_tui.agents.mcp.arguments import (
    BundleOrDigest,
    Root,
    RootArguments,
    bundle_from,
    digest_from,
    project_if_any,
    stored_anywhere,
    whole_bundle,
)
from axiom_tui.agents.mcp.context import ToolCall
from axiom_tui.agents.mcp.status import RootStatus, root_status
from axiom_tui.agents.mcp.tool import READS, Reply, tool
from axiom_tui.engine.compile.manifest_diff import ManifestDiff, diff_manifests
from axiom_tui.engine.signing.verification import SignatureReport, signature_report
from axiom_tui.engine.snapshot import RepoSnapshot, SnapshotOptions, take_snapshot
from axiom_tui.model.bundle import Bundle, Manifest
from axiom_tui.model.digests import PREFIX
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.model.journal import ErrorInfo
from axiom_tui.model.wire import Digest, Omittable, Wire
from axiom_tui.review.state.project import Project


class VerifyArguments(Wire):
    bundle: BundleOrDigest
    root: Root = None


class Verification(Wire):
    ok: bool
    manifest_digest: Omittable[Digest] = None
    canonical: bool
    signed: bool
    missing: list[str]
    errors: list[ErrorInfo]
    signatures: Omittable[SignatureReport] = None


@tool(READS, Verification)
def manifest_verify(call: ToolCall, arguments: VerifyArguments) -> Reply:
    """Verify a bundle's hashes.

    Its digest, contents and attestation must agree with its manifest. The result lists the
    contents that are missing. With a trust store, it verifies the signatures too.
    """
    project = project_if_any(call, arguments.bundle, arguments.root)
    try:
        bundle = whole_bundle(call, arguments.bundle, project)
        missing = _missing_from(bundle, project)
    except AxiomError as error:
        if error.code == Code.NOT_FOUND:
            raise
        return Reply(_unsound(error))
    signatures = signature_report(bundle, project.store.tree) if project else None
    verification = Verification(
        ok=signatures is None or signatures.ok,
        manifest_digest=bundle.manifest_digest,
        canonical=True,
        signed=bool(signatures and signatures.keyids),
        missing=missing,
        errors=[],
        signatures=signatures,
    )
    return Reply(verification)


class DiffArguments(Wire):
    a: BundleOrDigest
    b: BundleOrDigest


@tool(READS, ManifestDiff)
def manifest_diff(call: ToolCall, arguments: DiffArguments) -> Reply:
    """Compare two bundles.

    The result lists the paths that b adds, removes and changes, compared with a.
    """
    return Reply(diff_manifests(_manifest(call, arguments.a), _manifest(call, arguments.b)))


class NoArguments(Wire):
    pass


class RootEntry(Wire):
    path: str
    writable: bool
    has_git: bool


class RootList(Wire):
    roots: list[RootEntry]


@tool(READS, RootList)
def roots_list(call: ToolCall, arguments: NoArguments) -> Reply:
    """List the values for root."""
    may_write = call.settings.autonomy != "read-only"
    entries = [
        RootEntry(
            path=str(root),
            writable=may_write and os.access(root, os.W_OK),
            has_git=(root / ".git").exists(),
        )
        for root in call.roots.listed
    ]
    return Reply(RootList(roots=entries))


class SnapshotArguments(SnapshotOptions):
    root: Root = None


@tool(READS, RepoSnapshot)
def repo_snapshot(call: ToolCall, arguments: SnapshotArguments) -> Reply:
    """List files and their hashes.

    Sizes and modes come with them. Globs take *, ** and ?.
    """
    return Reply(take_snapshot(call.project(arguments.root).store.tree, arguments))


@tool(READS, RootStatus)
def status(call: ToolCall, arguments: RootArguments) -> Reply:
    """Show waiting plans and the lock.

    It also tells whether a write was interrupted and whether the history is whole.
    """
    return Reply(root_status(call.project(arguments.root).store))


def _manifest(call: ToolCall, argument: Any) -> Manifest:
    project = stored_anywhere(call, digest_from(argument)) if isinstance(argument, str) else None
    return bundle_from(argument, project).manifest


def _unsound(error: AxiomError) -> Verification:
    has_other_digest = error.code == Code.DIGEST_MISMATCH and "expected" in error.details
    is_malformed = error.code in (Code.INVALID_MANIFEST, Code.NOT_CANONICAL)
    canonical = not (is_malformed or has_other_digest)
    errors = [ErrorInfo.of(error)]
    return Verification(ok=False, canonical=canonical, signed=False, missing=[], errors=errors)


def _missing_from(bundle: Bundle, project: Project | None) -> list[str]:
    missing = []
    for artifact in bundle.manifest.artifacts:
        sha256 = artifact.sha256
        if sha256 is None or PREFIX + sha256 in bundle.blobs:
            continue
        if project is None or project.store.bundles.read_cas(sha256, artifact.path) is None:
            missing.append(artifact.path)
    return missing
