"""What the reviewer is shown of a plan, a past write, an undo or a recovery."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TYPE_CHECKING

from axiom_tui.diff.renames import pair_renames
from axiom_tui.engine.compile.sealed_plan import verified_intent
from axiom_tui.engine.write.attributes import remarks_on
from axiom_tui.engine.write.net import NetChanges
from axiom_tui.engine.write.past import changes_of, find_content, foreign_changes
from axiom_tui.engine.write.prepare import PLAIN_MODE, drifted_paths, version_after
from axiom_tui.model.change import Change, ReadContent, Version, Versions
from axiom_tui.model.digests import ABSENT, sha256_hex, short
from axiom_tui.model.errors import AxiomError
from axiom_tui.model.operation import Operation, Undo
from axiom_tui.model.packed import Packed
from axiom_tui.model.states import LANDED
from axiom_tui.model.turn import Visibility
from axiom_tui.model.workspace import ScannedPlan
from axiom_tui.review.preview.file_change import FileChange
from axiom_tui.review.state.plan_state import PlanState, tree_of
from axiom_tui.review.state.work import Work
from axiom_tui.store.store import Store

if TYPE_CHECKING:
    from axiom_tui.engine.write.recovery import Interruption
    from axiom_tui.model.bundle import Bundle

_FIRST_SCREEN_LINES = 60
# Among more new and deleted files than this, only exact renames are found: no file is read.
_MOST_COMPARED_FILES = 2_000
_MOST_COUNTED_FILES = 200
_EDITED_SINCE = "edited since the plan was made"
_EMPTY = sha256_hex(b"")


@dataclass(frozen=True, eq=False)
class Preview:
    digest: str
    name: str
    intent: str | None = None
    """None unless a stored Plan compiles to the digest."""
    files: list[FileChange] = field(default_factory=list)

    @property
    def changes(self) -> list[FileChange]:
        return [file for file in self.files if file.role == "change"]

    @property
    def loaded(self) -> bool:
        return all(file.diff for file in self.files)

    def load(self) -> None:
        for file in self.files:
            file.load()

    def load_first_screen(self) -> None:
        lines = 0
        for file in self.files:
            diff = file.load_start()
            lines += 2 + diff.added + diff.removed
            if lines > _FIRST_SCREEN_LINES or not diff.is_complete:
                return

    def line_counts(self) -> tuple[int, int]:
        """Lines added and removed, in the files loaded so far."""
        diffs = [file.diff for file in self.changes if file.diff]
        return sum(diff.added for diff in diffs), sum(diff.removed for diff in diffs)


def preview_of(store: Store, plan: PlanState) -> Preview:
    """A plan against the tree, or against its base once the tree has moved."""
    packed = plan.packed_bundle
    if plan.work:
        return preview_of_work(store, plan.work)
    if plan.operation and (plan.is_decided_work or plan.operation.event == "combined"):
        return preview_operation(store, plan.operation, store.changes.of(plan.operation.id))
    if plan.state in (*LANDED, "rolled-back", "interrupted") or plan.being_written:
        preview = preview_changes(store, plan.digest, _written(store, plan), plan.bundle)
        attempt = store.operations.latest_attempt(plan.digest)
        masking(preview.files, store.changes.visibility([attempt.id] if attempt else []))
        return preview
    if plan.scanned:
        return preview_scanned(store, plan.digest, plan.scanned, plan.tree)
    if packed is None:
        return Preview(plan.digest, plan.name)
    if plan.waiting:
        return _preview_plan(store, packed, plan.tree, True, plan.undo)
    if plan.state in ("approved", "diverged"):
        return _preview_handed(store, plan, packed.value)
    return preview_unwritten(store, packed.value)


def line_counts_of(store: Store, plan: PlanState) -> tuple[int, int] | None:
    """For a row of the inbox. None for a plan that is of no turn, too large or unreadable."""
    if (plan.turn or plan.work) and len(plan.paths) <= _MOST_COUNTED_FILES:
        with suppress(AxiomError, OSError):
            preview = preview_of(store, plan)
            preview.load()
            return preview.line_counts()
    return None


def preview_of_work(store: Store, work: Work) -> Preview:
    files = files_of_net(work.net, dict.fromkeys(work.masked, "masked"))
    for file in files if len(files) <= _MOST_COMPARED_FILES else ():
        with suppress(AxiomError, OSError):
            if not file.remark and store.tree.current(file.path) != file.after:
                file.remark = "changed since"
    return Preview(work.digest, work.title, "", files)


def files_of_net(net: NetChanges, visibility: Mapping[str, Visibility]) -> list[FileChange]:
    files = [FileChange(*change, net.read) for change in net.changes]
    for file in files:
        if file.path in net.mixed:
            file.remark = "includes someone else's edit of the same lines"
    return masking(with_renames(files), visibility)


def masking(files: list[FileChange], visibility: Mapping[str, Visibility]) -> list[FileChange]:
    for file in files:
        if "masked" in (visibility.get(file.path), visibility.get(file.renamed_from or "")):
            file.view = "masked"
    return files


def preview_operation(store: Store, operation: Operation, changes: list[Change]) -> Preview:
    preview = preview_changes(store, operation.digest or "", changes)
    masking(preview.files, store.changes.visibility([operation.id, operation.subject]))
    return preview


def preview_unwritten(store: Store, bundle: Bundle) -> Preview:
    return _preview_plan(store, Packed(bundle), tree_of(store, bundle), with_drift=False)


def preview_scanned(store: Store, digest: str, plan: ScannedPlan, tree: Versions) -> Preview:
    """`tree` is empty unless the plan waits."""
    read = _reader(store, None)
    files = [FileChange(*change, read) for change in plan.changes]
    drift = [
        FileChange(path, before, tree[path], read, "drift", _EDITED_SINCE)
        for path, before, _ in plan.changes
        if tree.get(path, before) != before
    ]
    if tree:
        add_remarks(store, files, None)
    return Preview(digest, plan.name, plan.intent, with_renames(files) + drift)


def preview_changes(
    store: Store, digest: str, changes: Iterable[Change], bundle: Bundle | None = None
) -> Preview:
    bundle = bundle or store.bundles.find(digest)
    read = partial(find_content, store, bundle)
    files = [FileChange(*change, read) for change in changes]
    if bundle:
        return _preview(store, bundle, files, drift=[])
    heading = store.plan_index.plan(digest) or {}
    return Preview(
        digest, heading.get("name", short(digest)), heading.get("intent"), with_renames(files)
    )


def add_remarks(store: Store, files: list[FileChange], undo: Undo | None) -> None:
    """Say what the write would do to owners and hard links, which no diff shows."""
    changes = [Change(file.path, file.before, file.after) for file in files]
    with suppress(AxiomError, OSError):  # what cannot be read cannot be written either
        restored = store.changes.attributes(undo.targets) if undo else None
        remarks = remarks_on(store.tree, changes, restored)
        for file in files:
            file.remark = file.remark or remarks.get(file.path, "")


def preview_recovery(store: Store, interruption: Interruption) -> Preview:
    preview = preview_changes(store, interruption.digest, interruption.changes)
    edited = {change.path for change in interruption.edited}
    for file in preview.files:
        if file.path in edited:
            file.remark = "edited since the crash; a copy is kept"
    return preview


def _preview_handed(store: Store, plan: PlanState, bundle: Bundle) -> Preview:
    """What was approved and, first, how what the agent's tool wrote differs from that."""
    approved = _last_write(store, plan.digest)
    preview = preview_changes(store, plan.digest, approved, bundle)
    successor = plan.review and plan.review.superseded_by
    if not successor:
        return preview
    written = {path: after for path, _, after in _last_write(store, successor)}
    read, remark = _reader(store, bundle), "approved → written"
    differences = [
        FileChange(path, after, written.get(path, before), read, "drift", remark)
        for path, before, after in approved
        if written.get(path, before) != after
    ]
    return replace(preview, files=differences + preview.files)


def _written(store: Store, plan: PlanState) -> list[Change]:
    attempt = store.operations.latest_attempt(plan.digest)
    is_unsettled = plan.state == "interrupted" or plan.being_written
    if attempt and (attempt.decision or not is_unsettled):
        return changes_of(store, attempt)
    if plan.scanned:  # as part of a batch, it has no attempt of its own
        return list(plan.scanned.changes)
    return foreign_changes(store, plan.require_bundle(), store.journals.find(plan.digest))


def _last_write(store: Store, digest: str) -> list[Change]:
    attempt = store.operations.latest_attempt(digest)
    return changes_of(store, attempt) if attempt else []


def _preview_plan(
    store: Store, packed: Packed[Bundle], tree: Versions, with_drift: bool, undo: Undo | None = None
) -> Preview:
    bundle, read = packed.value, partial(_find_packed_content, store, packed)
    sealed_on = bundle.manifest.base
    drifted = set(drifted_paths(bundle.manifest, tree))
    files, drift = [], []
    for artifact in bundle.manifest.artifacts:
        path, remark = artifact.path, ""
        before = now = tree[path]
        if path in drifted:
            image = sealed_on[path]
            if image == ABSENT or read(path, image) is not None:
                mode = now.mode if now else PLAIN_MODE
                before = None if image == ABSENT else Version(image, mode)
                drift.append(FileChange(path, before, now, read, "drift", _EDITED_SINCE))
            else:
                remark = "against today's file, as its base was not kept"
        after = version_after(artifact, before, undo)
        files.append(FileChange(path, before, after, read, remark=remark))
    if with_drift:
        add_remarks(store, files, undo)
    return _preview(store, bundle, files, drift if with_drift else [])


def _preview(
    store: Store, bundle: Bundle, files: list[FileChange], drift: list[FileChange]
) -> Preview:
    digest, manifest = bundle.manifest_digest, bundle.manifest
    intent = verified_intent(store.plan_index.plan(digest), manifest)
    return Preview(digest, manifest.name, intent, with_renames(files) + drift)


def _reader(store: Store, bundle: Bundle | None) -> ReadContent:
    return partial(find_content, store, bundle)


def _find_packed_content(
    store: Store, bundle: Packed[Bundle], path: str, sha256: str
) -> bytes | None:
    return find_content(store, bundle.value, path, sha256)


def with_renames(files: list[FileChange]) -> list[FileChange]:
    plain = [file for file in files if not _version_of(file).is_link]
    deleted = {file.path: file for file in plain if file.before and not file.after}
    created = {file.path: file for file in plain if file.after and not file.before}
    if not deleted or not created:
        return files
    stand_in = _content if len(deleted) + len(created) <= _MOST_COMPARED_FILES else _hash
    pairs = pair_renames(
        {path: stand_in(file) for path, file in deleted.items()},
        {path: stand_in(file) for path, file in created.items()},
    )
    for new_path, old_path in pairs.items():
        created[new_path].renamed_from = old_path
        created[new_path].before = deleted[old_path].before
    moved = set(pairs.values())
    return [file for file in files if file.path not in moved]


def _version_of(file: FileChange) -> Version:
    return file.after or file.before or Version(_EMPTY, PLAIN_MODE)


def _content(file: FileChange) -> bytes:
    return file.read(file.path, _version_of(file).sha256) or b""


def _hash(file: FileChange) -> bytes:
    sha256 = _version_of(file).sha256
    return b"" if sha256 == _EMPTY else sha256.encode()
