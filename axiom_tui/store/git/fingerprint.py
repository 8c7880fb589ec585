"""The fingerprint of a change, which docs/reference/audit.md defines.

It hashes instructions that lead from the old tree to exactly one new tree, and that name no line
number. Commits hold these for good: any change to the result needs a new version.
"""

import hashlib
from collections.abc import Iterator
from fractions import Fraction
from io import BytesIO
from pathlib import Path

from axiom_tui.store.git.commits import parent_tree, read_commit
from axiom_tui.store.git.hunks import contexts_of, hunks_between
from axiom_tui.store.git.objects import Blob, Entry, Objects, PathChange, objects_of

VERSION = "v1"
_MOST_TEXT_BYTES = 8 << 20
_MOST_RENAME_PAIRS = 2_500

Instruction = tuple[bytes, ...]


def fingerprint_between(folder: Path, old: str | None, new: str) -> str:
    """Of the whole repository, from one tree or commit to another. None is the empty tree."""
    with objects_of(folder) as objects:
        old_tree = None if old is None else objects.tree_of(old)
        return fingerprint_of(objects, objects.changes(old_tree, objects.tree_of(new)))


def fingerprint_of_commit(folder: Path, commit: str) -> str:
    """Against its first parent."""
    with objects_of(folder) as objects:
        found = read_commit(objects, commit)
        return fingerprint_of(objects, objects.changes(parent_tree(objects, found), found.tree))


def fingerprint_of(objects: Objects, changes: list[PathChange]) -> str:
    digest = hashlib.sha256()
    for instruction in _instructions(objects, changes):
        digest.update(b"%d;" % len(instruction))
        for field in instruction:
            digest.update(b"%d:%b" % (len(field), field))
    return f"{VERSION}:{digest.hexdigest()}"


def _instructions(objects: Objects, changes: list[PathChange]) -> Iterator[Instruction]:
    sources = _renames(objects, changes)
    moved = {source.path for source in sources.values()}
    for change in changes:
        source = sources.get(change.path, change)
        if source.old and change.new:
            yield b"change", source.path, change.path
            yield from _edits(objects, source.old, change.new)
        elif change.new:
            yield b"add", change.path, b"%o" % change.new.mode, _read(objects, change.new).sha256
        elif change.old and change.path not in moved:
            yield b"delete", change.path, _read(objects, change.old).sha256


def _edits(objects: Objects, old_entry: Entry, new_entry: Entry) -> Iterator[Instruction]:
    if old_entry.mode != new_entry.mode:
        yield b"mode", b"%o" % old_entry.mode, b"%o" % new_entry.mode
    if old_entry.id == new_entry.id:
        return
    old_blob, new_blob = _read(objects, old_entry), _read(objects, new_entry)
    old, new = _lines(old_blob), _lines(new_blob)
    if old is None or new is None:
        yield b"content", old_blob.sha256, new_blob.sha256
        return
    hunks = hunks_between(old, new)
    for hunk, (before, after) in zip(hunks, contexts_of(old, hunks), strict=True):
        start, end = hunk.old_start - before, hunk.old_end + after
        yield (
            b"hunk",
            b"start" if start < 0 else b"",
            b"".join(old[max(start, 0) : hunk.old_start]),
            b"".join(old[hunk.old_start : hunk.old_end]),
            b"".join(new[hunk.new_start : hunk.new_end]),
            b"".join(old[hunk.old_end : end]),
            b"end" if end > len(old) else b"",
        )


def _read(objects: Objects, entry: Entry) -> Blob:
    """Only a file of moderate size comes with its content."""
    if entry.is_submodule:
        return Blob(hashlib.sha256(entry.id.encode()).digest(), None)
    return objects.blob(entry.id, _MOST_TEXT_BYTES if entry.is_file else -1)


def _lines(blob: Blob) -> list[bytes] | None:
    if blob.content is None or b"\0" in blob.content:
        return None
    return BytesIO(blob.content).readlines()  # `splitlines` would also break at a lone CR


def _renames(objects: Objects, changes: list[PathChange]) -> dict[bytes, PathChange]:
    """The deletion that each new path comes from. A rebase carries upstream edits along one."""
    deleted = {path: old for path, old, new in changes if old and old.is_file and not new}
    added = {path: new for path, old, new in changes if new and new.is_file and not old}
    sources = {}
    by_content: dict[str, list[bytes]] = {}
    for path in reversed(deleted):
        by_content.setdefault(deleted[path].id, []).append(path)
    for path, entry in list(added.items()):
        if same := by_content.get(entry.id):
            source = same.pop()
            sources[path] = PathChange(source, deleted.pop(source), None)
            del added[path]
    if 0 < len(deleted) * len(added) <= _MOST_RENAME_PAIRS:
        for _, source, path in sorted(_similar_pairs(objects, deleted, added)):
            if source in deleted and path not in sources:
                sources[path] = PathChange(source, deleted.pop(source), None)
    return sources


def _similar_pairs(
    objects: Objects, deleted: dict[bytes, Entry], added: dict[bytes, Entry]
) -> Iterator[tuple[Fraction, bytes, bytes]]:
    """Each with the share of lines that its two files do not have in common."""

    def distinct_lines(entry: Entry) -> set[bytes]:
        return set(_lines(_read(objects, entry)) or ())

    old_files = {path: distinct_lines(entry) for path, entry in deleted.items()}
    for path, entry in added.items():
        new = distinct_lines(entry)
        for source, old in old_files.items():
            shared, most = len(old & new), max(len(old), len(new))
            if shared and 2 * shared >= most:
                yield 1 - Fraction(shared, most), source, path
