"""Moving one file of the tree from one version to another. Apply and undo are both made of this."""

import errno
import time
from collections.abc import Callable
from dataclasses import dataclass

from axiom_tui.engine.write.prepare import tree_moved
from axiom_tui.model.change import Change, Version, image_of
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.store.fs.atomic import Batch
from axiom_tui.store.fs.tree import Tree, folder_of

_BUSY_TRIES = 5
# Windows: access denied, sharing violation, lock violation. A scanner often lets go in a moment.
_BUSY_ON_WINDOWS = (5, 32, 33)


@dataclass(frozen=True)
class StagingDir:
    """A folder under `.axiom/` that holds versions of the tree's files, under their own paths."""

    tree: Tree
    folder: str

    def place(self, path: str) -> str:
        return f"{self.folder}/{path}"

    def holds(self, path: str, version: Version) -> bool:
        return self.tree.version(self.place(path)) == version

    def put(self, path: str, content: bytes, mode: int, batch: Batch) -> None:
        self.tree.remove(self.place(path))
        batch.stage(self.place(path), content, mode)

    def set_aside(self, path: str, content: bytes, version: Version, batch: Batch) -> None:
        """Give the tree's file a second name here, so that putting it back needs no free space."""
        self.tree.make_folder(folder_of(self.place(path)))
        if not self.tree.link(path, self.place(path)):
            batch.stage(self.place(path), content, version.mode)


def load_expected(tree: Tree, path: str, expected: Version) -> bytes:
    found = tree.load(path)
    if found is None or found[0] != expected:
        raise _edited_meanwhile(path)
    return found[1]


def swap(change: Change, staging_dir: StagingDir, batch: Batch, moved: list[Change]) -> None:
    """Make one change, taking the new version from the staging folder.

    It joins `moved` the moment that the tree shows it, so a caller knows what to undo.
    """
    tree, path = staging_dir.tree, change.path
    if tree.version(path) != change.before:
        raise _edited_meanwhile(path)
    linked = False
    if change.after and change.before:
        _despite_busy(path, lambda: tree.rename(staging_dir.place(path), path))
    elif change.after:
        batch.make_folder(folder_of(path) or ".")
        linked = _create(tree, staging_dir.place(path), path)
    elif change.before:
        _despite_busy(path, lambda: tree.remove(path))
    else:
        return
    moved.append(change)
    batch.changed(path)
    if linked:
        tree.remove(staging_dir.place(path))
    if image_of(tree.version(path)) != image_of(change.after):
        raise _edited_meanwhile(path)


def _create(tree: Tree, source: str, path: str) -> bool:
    """Link if possible: unlike a rename, that fails if somebody has just made the file."""
    try:
        linked = tree.link(source, path)
    except FileExistsError:
        raise _edited_meanwhile(path) from None
    if not linked:
        tree.rename(source, path)
    return linked


def _despite_busy(path: str, action: Callable[[], None]) -> None:
    for attempt in range(_BUSY_TRIES):
        try:
            return action()
        except OSError as error:
            if not _is_busy(error):
                raise
            time.sleep(0.01 * 2**attempt)
    raise AxiomError(Code.EBUSY, f"{path} is in use. Close what holds it, then try again.", path)


def _is_busy(error: OSError) -> bool:
    return error.errno == errno.EBUSY or getattr(error, "winerror", None) in _BUSY_ON_WINDOWS


def _edited_meanwhile(path: str) -> AxiomError:
    message = f"Something else wrote {path} at the same moment. Look at it, then try again."
    return tree_moved(message, "commit", [path])
