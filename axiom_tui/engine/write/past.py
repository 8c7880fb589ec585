"""What a past write changed, and where the bytes of a past version can still be found.

For our own writes, the log and our copies say it all. AXIOM's are read from its files, once.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING

from axiom_tui.engine.write.prepare import PLAIN_MODE
from axiom_tui.model.change import Change, Version
from axiom_tui.model.digests import ABSENT, PREFIX, sha256_hex, short
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.model.operation import Effect, Folders, Operation
from axiom_tui.model.paths import parents_of, require_writable_paths
from axiom_tui.store import layout
from axiom_tui.store.git.history import find_in_commits
from axiom_tui.store.store import Store

if TYPE_CHECKING:
    from axiom_tui.model.bundle import Artifact, Bundle
    from axiom_tui.model.journal import Journal, Step

UNKNOWN = ""
"""The hash of a version that existed but of which no record is left."""


def find_content(store: Store, plan: Bundle | str | None, path: str, sha256: str) -> bytes | None:
    """The bytes with this hash, from wherever they survive. `plan` may be a digest."""
    for content in _candidates(store, plan, path, sha256):
        if content is not None and sha256_hex(content) == sha256:
            return content
    return None


def _candidates(
    store: Store, plan: Bundle | str | None, path: str, sha256: str
) -> Iterator[bytes | None]:
    if sha256 == UNKNOWN:
        return
    if plan is None or isinstance(plan, str):
        digest = plan
    else:
        digest = plan.manifest_digest
        yield _blob(plan, sha256)
    yield store.copies.read(sha256)
    for place in [path, layout.cas(sha256), *([backup_path(digest, path)] if digest else [])]:
        with suppress(AxiomError, OSError):
            found = store.tree.load_current(place)
            yield found and found[1]
    if isinstance(plan, str):
        yield _blob(store.bundles.find(plan), sha256)
    for other in store.plan_index.writers_of(sha256):
        yield _blob(store.bundles.find(other), sha256)
    yield find_in_commits(store.root, path, sha256)


def _blob(bundle: Bundle | None, sha256: str) -> bytes | None:
    blob = bundle.blobs.get(PREFIX + sha256) if bundle else None
    return blob.content() if blob else None


def backup_path(digest: str, path: str) -> str:
    return f"{layout.named(layout.BACKUPS, digest)}/{path}"


def changes_of(store: Store, operation: Operation) -> list[Change]:
    if operation.decision is None and store.changes.folders(operation.id) is None:
        _import_changes(store, operation)
    return store.changes.of(operation.id)


def import_changes(store: Store, since: int = 0) -> None:
    """Of all of AXIOM's writes from this operation on, as far as its files can be trusted."""
    for operation in store.operations.not_imported(since):
        with suppress(AxiomError, OSError):
            _import_changes(store, operation)


def _import_changes(store: Store, operation: Operation) -> None:
    digest = operation.digest or ""
    if operation.about:
        applied = changes_of(store, store.operations.get(operation.about))
        effects = [Effect(operation.about, each.path, "done", "rolled-back") for each in applied]
        with store.database.transaction():
            store.changes.add(operation.id, map(Change.reversed, applied), Folders([], {}))
            store.changes.add_effects(operation.id, effects)
        return
    journal = store.journals.load(digest)
    bundle = bundle_behind(store, journal) if journal else store.bundles.load(digest)
    require_writable_paths(bundle.manifest.paths)
    changes = foreign_changes(store, bundle, journal)
    if store.database.on_disk:
        store.bundles.keep_contents(bundle)
        keep_backups(store, digest)
    is_latest = store.operations.latest_attempt(digest) == store.operations.get(operation.id)
    with store.database.transaction():
        store.plan_index.add([bundle])
        store.bundles.keep(digest, bundle.to_json())
        if journal and is_latest and operation.started_at is None:
            store.operations.update(operation.id, started_at=journal.started_at)
        if operation.event == "rolled-back":  # of an apply that AXIOM undid at once
            changes = [change.reversed() for change in changes]
        status = store.operations.get(operation.id).status
        store.changes.add(operation.id, changes, likely_folders(changes), status=status)


def keep_backups(store: Store, digest: str) -> None:
    """Copy each file of a set of AXIOM's backups. Raises if one is too large for that.

    The files are read, not the journal: that may be gone, and a backup is a hard link through
    which a program that had the file open may have written more.
    """
    folder = layout.named(layout.BACKUPS, digest)
    paths = list(store.tree.files_under(folder))
    if paths:
        with store.copies.keeping(syncs_known=False) as keep:
            for path in paths:
                if found := store.tree.load(path):
                    keep(found[0].sha256, found[1])


def foreign_changes(store: Store, bundle: Bundle, journal: Journal | None) -> list[Change]:
    """Those of the apply that left this journal, as exactly as they are known."""
    steps = {step.path: step for step in journal.steps} if journal else {}
    base = bundle.manifest.base
    return [
        _foreign_change(store, bundle, artifact, steps.get(artifact.path), base.get(artifact.path))
        for artifact in bundle.manifest.artifacts
    ]


def likely_folders(changes: list[Change]) -> Folders:
    """AXIOM does not record which folders it made. Those of its new files are the candidates."""
    created = (change.path for change in changes if change.after and not change.before)
    return Folders(sorted({folder for path in created for folder in parents_of(path)}), {})


def _foreign_change(
    store: Store, bundle: Bundle, artifact: Artifact, step: Step | None, sealed_on: str | None
) -> Change:
    mode = 0o755 if artifact.mode == "0755" else PLAIN_MODE
    after = Version(artifact.sha256, mode) if artifact.sha256 else None
    backup = None
    with suppress(AxiomError):
        backup = store.tree.version(backup_path(bundle.manifest_digest, artifact.path))
    image = step.pre_image if step and step.pre_image else sealed_on
    if image is None and backup:
        image = backup.sha256
    if image is None:  # 2.x names no hash, only a backup where a file existed
        nothing_there = artifact.op == "create" or bool(step and step.done and not step.backup)
        image = ABSENT if nothing_there else UNKNOWN
    before = None if image == ABSENT else Version(image, backup.mode if backup else mode)
    return Change(artifact.path, before, after)


def bundle_behind(store: Store, journal: Journal) -> Bundle:
    """The bundle that a journal is about. A journal that strays from it may move nothing."""
    digest = journal.manifest_digest
    try:
        bundle = store.bundles.load(digest)
        require_writable_paths(bundle.manifest.paths)
    except AxiomError as error:
        raise _untrusted(digest, "has no valid bundle behind it") from error
    artifacts = bundle.manifest.artifacts
    if [step.path for step in journal.steps] != bundle.manifest.paths:
        raise _untrusted(digest, "names other files than its plan")
    # AXIOM re-applies an applied plan over whatever is there, so its pre-images may differ.
    # A rollback removes the marker that tells so, but then nothing is left to move.
    maybe_reapplied = store.journals.has_marker(digest) or journal.phase == "rolled-back"
    base = {} if maybe_reapplied else bundle.manifest.base
    for step, artifact in zip(journal.steps, artifacts, strict=True):
        if step.backup not in (None, backup_path(digest, step.path)):
            raise _untrusted(digest, f"points to a wrong backup of {step.path}")
        pre_images = (None, base.get(step.path, step.pre_image))
        if step.post_image not in (None, artifact.sha256) or step.pre_image not in pre_images:
            raise _untrusted(digest, f"disagrees with its plan about {step.path}")
    return bundle


def _untrusted(digest: str, problem: str) -> AxiomError:
    path = layout.document(layout.JOURNALS, digest)
    message = f"The journal of {short(digest)} {problem}, so it is not acted on. Inspect {path}."
    return AxiomError(Code.JOURNAL_CORRUPT, message)
