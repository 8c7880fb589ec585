"""Some lines of a past change, and what is left of the change once undos have taken them."""

from collections.abc import Iterable
from functools import partial
from itertools import groupby
from typing import Any, NamedTuple

from axiom_tui.diff.file_diff import FileDiff
from axiom_tui.diff.partial import without
from axiom_tui.diff.rows import Row
from axiom_tui.engine.write.past import find_content
from axiom_tui.model.change import Change, Version
from axiom_tui.model.digests import sha256_hex
from axiom_tui.model.operation import Operation
from axiom_tui.store.store import Store


class Lines(NamedTuple):
    """Changed lines of one file's diff, by their places in its two sides."""

    path: str
    source: str
    """The old side's path, which differs if the file was moved."""
    removed: frozenset[int] = frozenset()
    added: frozenset[int] = frozenset()

    @classmethod
    def of_rows(cls, path: str, source: str, rows: list[Row]) -> "Lines":
        removed = frozenset(row.old for row in rows if row.old is not None)
        return cls(path, source, removed, frozenset(row.new for row in rows if row.new is not None))

    @classmethod
    def all_of(cls, path: str, source: str, diff: FileDiff) -> "Lines":
        removed = (n for edit in diff.edits for n in range(edit.old_start, edit.old_end))
        added = (n for edit in diff.edits for n in range(edit.new_start, edit.new_end))
        return cls(path, source, frozenset(removed), frozenset(added))

    @property
    def size(self) -> int:
        return len(self.removed) + len(self.added)

    def plus(self, other: "Lines") -> "Lines":
        return self._replace(removed=self.removed | other.removed, added=self.added | other.added)

    def minus(self, other: "Lines") -> "Lines":
        return self._replace(removed=self.removed - other.removed, added=self.added - other.added)

    def taken_from(self, diff: FileDiff) -> bytes:
        """The new side, had the change left these lines alone."""
        rows = [Row("change", old, None) for old in self.removed]
        return without(diff, rows + [Row("change", None, new) for new in self.added])

    def to_wire(self, write: int) -> dict[str, Any]:
        """For the plan of the undo that takes them, which is where they are kept."""
        paths = {"write": write, "path": self.path, "source": self.source}
        return paths | {"removed": _runs(self.removed), "added": _runs(self.added)}


def lines_taken_back(store: Store, write: Operation) -> dict[str, Lines]:
    """By path, those that the undos which still stand have taken from the write."""
    found: dict[str, Lines] = {}
    for digest, path in store.changes.standing_undos_of(write.id) if write.fate else ():
        metadata = (store.plan_index.plan(digest) or {}).get("metadata", {})
        for wire in metadata.get("lines", ()):
            if (wire["write"], wire["path"]) == (write.id, path):
                places = _places(wire["removed"]), _places(wire["added"])
                lines = Lines(path, wire["source"], *places)
                found[path] = lines.plus(found.get(path, lines))
    return found


def line_numbers_taken_back(store: Store, write: Operation) -> dict[str, list[str]]:
    """By path, such as `-4` for a line that the write removed and `+4..6` for three it added."""
    found: dict[str, list[str]] = {}
    for path, lines in lines_taken_back(store, write).items():
        if diff := diff_behind(store, write, lines):
            found[path] = [
                f"{sign}{start}" if end == start + 1 else f"{sign}{start}..{end - 1}"
                for sign, side, places in (
                    ("-", diff.old, lines.removed),
                    ("+", diff.new, lines.added),
                )
                for start, end in _runs({side.line_of(place) for place in places})
            ]
    return found


def diff_behind(store: Store, write: Operation, lines: Lines) -> FileDiff | None:
    """None if a content is gone."""
    read = partial(find_content, store, write.digest)
    [(_, before, _)] = store.changes.of(write.id, lines.source)
    [(_, _, after)] = store.changes.of(write.id, lines.path)
    old, new = (
        before and read(lines.source, before.sha256),
        after and read(lines.path, after.sha256),
    )
    return None if new is None or (before and old is None) else FileDiff(old, new, as_text=True)


def what_is_left(
    store: Store, write: Operation, changes: list[Change], made: dict[str, bytes]
) -> list[Change]:
    """`made` gets the new contents, which no file may ever have had."""
    taken, left = lines_taken_back(store, write), []
    for change in changes:
        lines = taken.get(change.path)
        diff = lines and diff_behind(store, write, lines)
        if lines and diff and change.after:
            left.append(
                change._replace(after=version_of(lines.taken_from(diff), change.after, made))
            )
        else:
            left.append(change)
    return left


def version_of(content: bytes, like: Version, made: dict[str, bytes]) -> Version:
    version = Version(sha256_hex(content), like.mode)
    made[version.sha256] = content
    return version


def _runs(places: Iterable[int]) -> list[list[int]]:
    """Each as its start and its end."""
    runs = []
    for _, group in groupby(enumerate(sorted(places)), key=lambda pair: pair[1] - pair[0]):
        run = [place for _, place in group]
        runs.append([run[0], run[-1] + 1])
    return runs


def _places(runs: list[list[int]]) -> frozenset[int]:
    return frozenset(place for start, end in runs for place in range(start, end))
