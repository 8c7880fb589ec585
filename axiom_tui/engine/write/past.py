"""What an apply changed, and where the bytes of a past version can still be found."""

from collections.abc import Iterator
from contextlib import suppress

from axiom_tui.engine.write.prepare import PLAIN_MODE
from axiom_tui.model.bundle import Artifact, Bundle
from axiom_tui.model.change import Change, Version
from axiom_tui.model.decision import ChangeSet, Decision
from axiom_tui.model.digests import ABSENT, PREFIX, sha256_hex, short
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.model.journal import Journal, Step
from axiom_tui.model.paths import parents_of, require_writable_paths
from axiom_tui.store import layout
from axiom_tui.store.store import Store

UNKNOWN = ""
"""The hash of a version that existed but of which no record is left."""


def find_content(store: Store, bundle: Bundle | None, path: str, sha256: str) -> bytes | None:
    """The bytes with this hash, from wherever they survive."""
    for content in _candidates(store, bundle, path, sha256):
        if content is not None and sha256_hex(content) == sha256:
            return content
    return None


def _candidates(
    store: Store, bundle: Bundle | None, path: str, sha256: str
) -> Iterator[bytes | None]:
    if sha256 == UNKNOWN:
        return
    places = [path, layout.cas(sha256)]
    if bundle:
        if blob := bundle.blobs.get(PREFIX + sha256):
            yield blob.content()
        places.append(backup_path(bundle.manifest_digest, path))
    yield store.copies.read(sha256)
    for place in places:
        with suppress(AxiomError, OSError):
            yield store.tree.read(place)
    for digest in store.plan_index.writers_of(sha256):
        if (other := store.bundles.find(digest)) and (blob := other.blobs.get(PREFIX + sha256)):
            yield blob.content()
    yield store.git_history.find(path, sha256)


def backup_path(digest: str, path: str) -> str:
    return f"{layout.named(layout.BACKUPS, digest)}/{path}"


def approval_of(store: Store, journal: Journal) -> Decision | None:
    """Our decision behind a journal. An apply by AXIOM itself has none."""
    for decision in store.decisions.about(journal.manifest_digest):
        if decision.applies and decision.at == journal.started_at:
            return decision
    return None


def write_of(store: Store, bundle: Bundle, journal: Journal | None) -> ChangeSet:
    """The changes of the apply that left this journal, as exactly as they are known."""
    approval = approval_of(store, journal) if journal else None
    if approval and (write := store.decisions.details(approval).write):
        return write
    if journal and (write := store.foreign_writes.behind(journal)):
        return write
    steps = {step.path: step for step in journal.steps} if journal else {}
    base = bundle.manifest.base
    changes = [
        _foreign_change(store, bundle, artifact, steps.get(artifact.path), base.get(artifact.path))
        for artifact in bundle.manifest.artifacts
    ]
    # AXIOM does not record which folders it made. Those of its new files are the candidates.
    created = (change.path for change in changes if change.after and not change.before)
    return ChangeSet(changes, sorted({folder for path in created for folder in parents_of(path)}))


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
