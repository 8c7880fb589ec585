"""A file in which an undo and a later edit collide, and what a person makes of that."""

from typing import NamedTuple

from axiom_tui.diff.merge import Merge, three_way, whole_conflict
from axiom_tui.diff.resolution import Side
from axiom_tui.engine.write.prepare import PLAIN_MODE
from axiom_tui.model.change import ReadContent, Version
from axiom_tui.model.digests import sha256_hex


class UndoConflict(NamedTuple):
    """It names every version, so a resolution holds only for the files that it was made on."""

    path: str
    base: Version | None
    """As the write left the file."""
    ours: Version | None
    theirs: Version | None
    """As the write found it."""
    obstacles: tuple[tuple[str, Version | None], ...] = ()
    """The files that would have to go for this one to come back."""

    def merge(self, read: ReadContent) -> Merge:
        versions = self.base, self.ours, self.theirs
        base, ours, theirs = (each and read(self.path, each.sha256) for each in versions)
        has_link = any(each and each.is_link for each in versions)
        if has_link or self.obstacles or (self.base and base is None):
            return whole_conflict(ours, theirs)
        return three_way(base, ours, theirs)

    def resolved(self, content: bytes | None, side: Side | None) -> "Resolution":
        """`side` is given where the file was chosen as a whole."""
        if side:
            return Resolution(self, self.ours if side == "ours" else self.theirs)
        if content is None:
            return Resolution(self, None)
        _, base, ours, theirs, _ = self
        restores_the_mode = base and theirs and base.mode != theirs.mode
        candidates = (theirs, ours) if restores_the_mode else (ours, theirs)
        mode = next((each.mode for each in candidates if each and not each.is_link), PLAIN_MODE)
        return Resolution(self, Version(sha256_hex(content), mode), content)


class Resolution(NamedTuple):
    conflict: UndoConflict
    version: Version | None
    content: bytes | None = None
    """Unless it is one of the conflict's own."""
