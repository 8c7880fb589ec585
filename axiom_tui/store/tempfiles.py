"""Sweeping up the temporary files that killed writers leave in `.axiom/` and the data folder."""

import re
import time
from collections.abc import Iterator
from contextlib import suppress

from axiom_tui.model.errors import AxiomError
from axiom_tui.store import layout
from axiom_tui.store.data_dir import DataDir
from axiom_tui.store.fs.atomic import TEMPORARY_PREFIX, publish
from axiom_tui.store.fs.tree import Tree

# Sealing takes no lock, so a young temporary file may be somebody's work in progress.
_OLD_SECONDS = 3600
_SECONDS_BETWEEN_SWEEPS = 86400
_TEMPORARY = re.compile(re.escape(TEMPORARY_PREFIX) + "[0-9a-f]{16}")
_FOLDERS = (
    layout.AXIOM,
    layout.MANIFESTS,
    layout.REPORTS,
    layout.APPLIED,
    layout.JOURNALS,
    layout.QUEUE,
    layout.INTENTS,
    layout.REVIEW,
)


def sweep_if_due(data: DataDir) -> None:
    """Once a day, because listing the store takes longer as its history grows."""
    if _age(data, layout.SWEPT) > _SECONDS_BETWEEN_SWEEPS:
        sweep(data)


def sweep(data: DataDir) -> None:
    """A temporary file does no harm, so a failure to remove it stops nothing."""
    with suppress(OSError, AxiomError):
        publish(data, layout.SWEPT, b"", data.make())
        for tree, path in _files(data):
            if _TEMPORARY.fullmatch(path.rpartition("/")[2]) and _age(tree, path) > _OLD_SECONDS:
                with suppress(OSError):
                    tree.remove(path)


def _files(data: DataDir) -> Iterator[tuple[Tree, str]]:
    project = data.project
    shards = [f"{layout.CAS}/{name}" for name in project.entries(layout.CAS) if len(name) == 2]
    for tree, folders in ((project, [*_FOLDERS, *shards]), (data, [".", layout.COPIES])):
        for folder in folders:
            yield from ((tree, f"{folder}/{name}") for name in tree.entries(folder))
    yield from ((data, path) for path in data.files_under(layout.RESCUED))


def _age(tree: Tree, path: str) -> float:
    stat_key = tree.stat_key(path)
    return time.time() - (stat_key[2] / 1e9 if stat_key else 0)
