"""ApplyResults."""

from axiom_tui.model.bundle import Artifact, Bundle, Manifest
from axiom_tui.model.change import Change, Versions
from axiom_tui.model.digests import ABSENT
from axiom_tui.model.errors import AxiomError
from axiom_tui.model.journal import (
    ApplyMode,
    ApplyResult,
    ApplyStatus,
    ErrorInfo,
    FileResult,
    FileStatus,
    Journal,
    Step,
)
from axiom_tui.model.wire import API_VERSION, Op, Sha256
from axiom_tui.model.wording import storable
from axiom_tui.store import layout
from axiom_tui.store.store import Store


def committed(store: Store, journal: Journal) -> ApplyResult:
    digest = journal.manifest_digest
    result = _result(store, digest, "fs", "applied", [_step_result(s) for s in journal.steps])
    path = store.root / layout.document(layout.JOURNALS, digest)
    return result.model_copy(update={"journal": str(path)})


def applied(store: Store, bundle: Bundle, tree: Versions) -> ApplyResult:
    """`tree` is as it was before."""
    digest = bundle.manifest_digest
    path = store.root / layout.document(layout.JOURNALS, digest)
    result = dry_run(store, digest, bundle.manifest, tree)
    return result.model_copy(update={"mode": "fs", "journal": str(path)})


def dry_run(store: Store, digest: str, manifest: Manifest, tree: Versions) -> ApplyResult:
    files = [file_result(each, tree[each.path] is not None) for each in manifest.artifacts]
    return _result(store, digest, "dry-run", "applied", files)


def of_changes(
    store: Store, digest: str, changes: list[Change], mode: ApplyMode, is_noop: bool = False
) -> ApplyResult:
    """For a plan that has no manifest. Its paths may be such as a manifest cannot hold."""
    files = []
    for path, before, after in changes:
        op: Op = "delete" if after is None else "overwrite" if before else "create"
        status: FileStatus = "unchanged" if is_noop else _status(op, existed=True)
        hashed = after and Sha256(sha256=after.sha256)
        files.append(
            FileResult.model_construct(path=storable(path), op=op, status=status, digest=hashed)
        )
    return _result(store, digest, mode, "noop" if is_noop else "applied", files)


def approved(store: Store, digest: str) -> ApplyResult:
    return _result(store, digest, "fs", "approved", [])


def kept(store: Store, digest: str, mode: ApplyMode = "fs") -> ApplyResult:
    """Unreviewed work is in the tree already, so no file is written."""
    return _result(store, digest, mode, "applied", [])


def file_result(artifact: Artifact, existed: bool) -> FileResult:
    return _file(artifact.path, artifact.op, _status(artifact.op, existed), artifact.sha256)


def noop(store: Store, digest: str, manifest: Manifest, mode: ApplyMode) -> ApplyResult:
    files = [_file(each.path, each.op, "unchanged", each.sha256) for each in manifest.artifacts]
    return _result(store, digest, mode, "noop", files)


def failure(
    store: Store,
    digest: str,
    error: AxiomError,
    mode: ApplyMode = "fs",
    status: ApplyStatus = "failed",
) -> ApplyResult:
    return _result(store, digest, mode, status, [], ErrorInfo.of(error))


def _result(
    store: Store,
    digest: str,
    mode: ApplyMode,
    status: ApplyStatus,
    files: list[FileResult],
    error: ErrorInfo | None = None,
) -> ApplyResult:
    return ApplyResult(
        api_version=API_VERSION,
        kind="ApplyResult",
        manifest_digest=digest,
        mode=mode,
        status=status,
        root=str(store.root),
        files=files,
        error=error,
    )


def _step_result(step: Step) -> FileResult:
    return _file(step.path, step.op, _status(step.op, step.pre_image != ABSENT), step.post_image)


def _status(op: Op, existed: bool) -> FileStatus:
    if op != "delete":
        return "written"
    return "deleted" if existed else "skipped"


def _file(path: str, op: Op, status: FileStatus, sha256: str | None) -> FileResult:
    digest = Sha256(sha256=sha256) if sha256 else None
    return FileResult(path=path, op=op, status=status, digest=digest)
