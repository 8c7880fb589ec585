"""Copying a repository's objects, while git may be repacking them."""

import os
import re
from pathlib import Path

from axiom_tui.store.fs.atomic import publish
from axiom_tui.store.fs.tree import Tree
from axiom_tui.worktree.copy_folder import FolderCopy
from axiom_tui.worktree.mirror.files import copy_if_present

ALTERNATES = "info/alternates"

_LARGE_FILES = "lfs/objects"
_LOOSE_FOLDER = re.compile(r"[0-9a-f]{2}")
_UNFINISHED = re.compile(r"(?:^|/)(?:\.?tmp[_-]|incoming-)|\.lock\Z")


def copy_objects(shared: Path, folder: Tree) -> None:
    """From the real git folder into a new one. Hard links would not keep the two apart."""
    source = shared / "objects"
    FolderCopy(source, folder.root / "objects", _is_left_out, with_links=False).make()
    add_missing_objects(shared, folder)  # those behind links, and what was repacked meanwhile
    _write_alternates(folder, _alternates_of(source))


def _is_left_out(path: str, is_folder: bool) -> bool:
    return path == ALTERNATES or bool(_UNFINISHED.search(path))


def borrow_objects(shared: Path, folder: Tree) -> None:
    _write_alternates(folder, [shared / "objects"])


def add_missing_objects(shared: Path, folder: Tree) -> None:
    """Loose ones first: one that goes meanwhile is in a pack by then. Those of Git LFS too."""
    for name in filter(_LOOSE_FOLDER.fullmatch, _names(shared / "objects")):
        _add_missing(shared, folder, f"objects/{name}", _names(shared / "objects" / name))
    seen: set[str] = set()
    while (packs := _names(shared / "objects/pack")) != seen:
        # The index of several packs would not fit those that the copy has.
        names = {name for name in packs if not name.startswith("multi-pack-index")}
        _add_missing(shared, folder, "objects/pack", names)
        seen = packs
    for parent, _, files in os.walk(shared / _LARGE_FILES):
        if files:
            _add_missing(shared, folder, Path(parent).relative_to(shared).as_posix(), set(files))


def _add_missing(shared: Path, folder: Tree, parent: str, names: set[str]) -> None:
    missing = names - folder.entries(parent).keys()
    # git takes a pack into use when it finds the index.
    for name in sorted(missing, key=lambda name: name.endswith(".idx")):
        copy_if_present(shared / parent / name, folder, f"{parent}/{name}")


def _names(folder: Path) -> set[str]:
    try:
        return {name for name in os.listdir(folder) if not _UNFINISHED.search(name)}
    except FileNotFoundError:
        return set()


def _alternates_of(objects: Path) -> list[Path]:
    """The other folders that a repository reads objects from."""
    try:
        lines = os.fsdecode((objects / ALTERNATES).read_bytes()).splitlines()
    except FileNotFoundError:
        return []
    return [(objects / line).resolve() for line in lines if line and not line.startswith("#")]


def _write_alternates(folder: Tree, others: list[Path]) -> None:
    if others:
        content = b"".join(os.fsencode(each) + b"\n" for each in others)
        publish(folder, f"objects/{ALTERNATES}", content)
