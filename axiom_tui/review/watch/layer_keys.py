"""Telling from `stat` alone that a layer, or a file that one extends, may have changed."""

import os
from collections.abc import Iterable
from pathlib import Path

from axiom_tui.store.policy_files import has_layers, layer_files

_known: dict[Path, tuple[list[Path], object]] = {}
"""By root: the files that the layers led to, and their keys when that was worked out."""


def layer_stat_keys(root: Path) -> object:
    if not has_layers(str(root)):
        return None
    own = _keys(map(Path, layer_files(str(root))))
    files, keys = _known.get(root, ([], None))
    if keys != (own, _keys(files)):
        from axiom_tui.engine.checks.layers.stack import policy_files  # not before the first paint

        files = policy_files(root)
        keys = own, _keys(files)
        _known[root] = files, keys
    return keys


def _keys(files: Iterable[Path]) -> dict[Path, tuple[int, int, int, int]]:
    keys = {}
    for file in files:
        try:
            found = os.stat(file)
        except OSError:
            continue
        keys[file] = found.st_ino, found.st_size, found.st_mtime_ns, found.st_ctime_ns
    return keys
