"""Everything that can refuse an apply before a byte is written, except the checks."""

from __future__ import annotations

import os
import unicodedata
from typing import TYPE_CHECKING

from axiom_tui.engine.write.change_set import ChangeSet
from axiom_tui.model.change import EXECUTABLE_BITS, Change, Version, Versions, image_of
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.model.limits import MAX_FILE_BYTES, require_plan_fits
from axiom_tui.model.operation import Undo
from axiom_tui.model.paths import parents_of, require_writable_paths
from axiom_tui.model.wording import some
from axiom_tui.store.fs.tree import Tree
from axiom_tui.store.store import Store

if TYPE_CHECKING:
    from axiom_tui.model.bundle import Artifact, Bundle, Manifest


def _read_umask() -> int:
    umask = os.umask(0o077)
    os.umask(umask)
    return umask


# Read once: the only way to read it is to set it, which other threads would feel.
PLAIN_MODE = 0o644 & ~_read_umask()


class NotAsShownError(AxiomError):
    """The files are no longer those whose diff the approver saw."""


def version_after(
    artifact: Artifact, before: Version | None, undo: Undo | None = None
) -> Version | None:
    """A plan says only whether a file is executable. Who may read it stays as it was."""
    if artifact.sha256 is None:
        return None
    if undo and artifact.path in undo.modes:
        return Version(artifact.sha256, undo.modes[artifact.path])
    executable = artifact.mode == "0755"
    if before is None:
        return Version(artifact.sha256, 0o755 if executable else PLAIN_MODE)
    mode = before.mode & 0o777  # new content never inherits setuid
    if executable == before.executable:
        return Version(artifact.sha256, mode)
    for_readers = (mode & 0o444) >> 2 | 0o100
    return Version(artifact.sha256, mode | for_readers if executable else mode & ~EXECUTABLE_BITS)


def prepare(
    store: Store, bundle: Bundle, shown: Versions | None = None, undo: Undo | None = None
) -> ChangeSet:
    """Work out the write for a verified bundle. `shown` is the tree that the approver saw."""
    manifest = bundle.manifest
    manifest.require_whole_base()
    tree = targets_of(store.tree, manifest)
    require_base(manifest, tree)
    if shown is not None:
        _require_as_shown(tree, shown)
    changes = []
    for artifact in manifest.artifacts:
        before = tree[artifact.path]
        if before:
            _require_replaceable(store.tree, artifact)
        changes.append(Change(artifact.path, before, version_after(artifact, before, undo)))
    contents = _load_contents(store, bundle)
    return ChangeSet(
        bundle.manifest_digest, changes, lambda path, _: contents[path], bundle=bundle, undo=undo
    )


def targets_of(tree: Tree, manifest: Manifest) -> Versions:
    """As they are now. Raises for one that no plan may write."""
    require_writable_paths(manifest.paths)
    require_no_twins(tree, manifest.paths)
    return tree.versions(manifest.paths)


def drifted_paths(manifest: Manifest, tree: Versions) -> list[str]:
    return [path for path, image in manifest.base.items() if image_of(tree[path]) != image]


def require_base(manifest: Manifest, tree: Versions) -> None:
    if drifted := drifted_paths(manifest, tree):
        message = (
            f"{some(drifted)} changed after this plan was made. "
            "Merge it in the app, ask the agent to send it again, or dismiss it."
        )
        raise tree_moved(message, "prepare", drifted)


def tree_moved(message: str, phase: str, paths: list[str]) -> AxiomError:
    return AxiomError(Code.PREIMAGE_CHANGED, message, paths[0], phase=phase, drifted=paths)


def _require_as_shown(tree: Versions, shown: Versions) -> None:
    if moved := [path for path, version in tree.items() if shown.get(path) != version]:
        message = f"{some(moved)} changed after the diff was shown. Read the diff again."
        raise NotAsShownError(
            Code.PREIMAGE_CHANGED, message, moved[0], phase="prepare", drifted=moved
        )


def _require_replaceable(tree: Tree, artifact: Artifact) -> None:
    path = artifact.path
    if artifact.op == "create":
        message = f"The plan creates {path}, which exists. Its `op` must be `overwrite`."
        raise AxiomError(Code.EXISTS, message, path)
    status = tree.stat(path)
    if status and status.st_size > MAX_FILE_BYTES:
        message = f"{path} is over the limit of 32 MiB, so no copy can be kept. Move it by hand."
        raise AxiomError(Code.BLOB_TOO_LARGE, message, path)


def _load_contents(store: Store, bundle: Bundle) -> dict[str, bytes]:
    contents, total = {}, 0
    for artifact in bundle.manifest.artifacts:
        if artifact.sha256 is None:
            continue
        content = store.bundles.content(bundle, artifact)
        if artifact.bytes not in (None, len(content)):
            message = f"The manifest misstates the size of {artifact.path}. Reject the plan."
            raise AxiomError(Code.SIZE_MISMATCH, message, artifact.path)
        total += len(content)
        require_plan_fits(total)
        contents[artifact.path] = content
    return contents


def require_no_twins(tree: Tree, paths: list[str]) -> None:
    """Refuse a name that this or another file system takes for one that is already there."""
    case_blind = tree.stat_key(".AXIOM") is not None

    def key(name: str) -> str:
        composed = unicodedata.normalize("NFC", name)
        return composed.casefold() if case_blind else composed

    listings: dict[str, dict[str, set[str]]] = {}
    for path in paths:
        if path.isascii() and not case_blind:
            continue
        for each in [*parents_of(path), path]:
            folder, _, name = each.rpartition("/")
            if folder not in listings:
                listings[folder] = {}
                for present in tree.entries(folder or "."):
                    listings[folder].setdefault(key(present), set()).add(present)
            if twins := listings[folder].get(key(name), set()) - {name}:
                message = f"{each} is another spelling of {min(twins)}, which exists. Use that one."
                raise AxiomError(Code.PATH_CASE_COLLISION, message, path)
