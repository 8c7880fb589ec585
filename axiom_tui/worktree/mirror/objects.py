"""Copying a repository's objects, while git may be repacking them."""

import os
import re
from contextlib import suppress
from pathlib import Path

from axiom_tui.store.fs.tree import Tree
from axiom_tui.worktree.copy import copy_file, copy_folder

ALTERNATES = "info/alternates"

_LOOSE_FOLDER = re.compile(r"[0-9a-f]{2}")
_UNFINISHED = re.compile(r"(?:^|/)(?:\.?tmp[_-]|incoming-)|\.lock\Z")


def copy_objects(source: Path, target: Tree) -> None:
    """Into a new repository, whose folder of objects is `target`."""
    source = source.resolve()
    packs = _names(source / "pack")
    copy_folder(source, target.root, lambda path, _: _is_left_out(path))
    if _names(source / "pack") != packs:
        add_missing_objects(source, target)


def _is_left_out(path: str) -> bool:
    return path == ALTERNATES or bool(_UNFINISHED.search(path))


def add_missing_objects(source: Path, target: Tree) -> None:
    """Loose ones first: one that goes meanwhile is in a pack by then."""
    real = Tree(source.resolve())
    for folder in filter(_LOOSE_FOLDER.fullmatch, _names(source)):
        _add_missing(real, target, folder, _names(source / folder))
    seen: set[str] = set()
    while (packs := _names(source / "pack")) != seen:
        # The index of several packs would name some that the copy has repacked.
        _add_missing(real, target, "pack", {name for name in packs if "multi-pack" not in name})
        seen = packs


def add_missing_large_files(source: Path, target: Tree) -> None:
    """`source` is the folder in which Git LFS keeps them."""
    real = Tree(source.resolve())
    for folder, _, names in os.walk(real.root):
        if names:
            _add_missing(real, target, Path(folder).relative_to(real.root).as_posix(), set(names))


def _add_missing(source: Tree, target: Tree, folder: str, names: set[str]) -> None:
    missing = names - target.entries(folder).keys()
    # git takes a pack into use when it finds the index.
    for name in sorted(missing, key=lambda name: name.endswith(".idx")):
        with suppress(FileNotFoundError):
            copy_file(source, target, f"{folder}/{name}")


def _names(folder: Path) -> set[str]:
    try:
        return {name for name in os.listdir(folder) if not _UNFINISHED.search(name)}
    except FileNotFoundError:
        return set()


def alternates_of(objects: Path) -> list[Path]:
    """The other folders that a repository reads objects from."""
    try:
        lines = os.fsdecode((objects / ALTERNATES).read_bytes()).splitlines()
    except FileNotFoundError:
        return []
    return [(objects / line).resolve() for line in lines if line and not line.startswith("#")]


def alternates_text(folders: list[Path]) -> bytes:
    return b"".join(os.fsencode(folder) + b"\n" for folder in folders)
