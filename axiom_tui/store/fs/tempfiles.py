"""Sweeping up the temporary files that killed writers leave under `.axiom/`."""

import re
import time
from collections.abc import Iterator
from contextlib import suppress

from axiom_tui.model.errors import AxiomError
from axiom_tui.store import layout
from axiom_tui.store.data_dir import make_review_folder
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
    layout.COPIES,
)


def sweep_if_due(tree: Tree) -> None:
    """Once a day, because listing the store takes longer as its history grows."""
    if _age(tree, layout.SWEPT) > _SECONDS_BETWEEN_SWEEPS:
        sweep(tree)


def sweep(tree: Tree) -> None:
    """A temporary file does no harm, so a failure to remove it stops nothing."""
    with suppress(OSError, AxiomError):
        publish(tree, layout.SWEPT, b"", make_review_folder(tree))
        for path in _temporaries(tree):
            if _age(tree, path) > _OLD_SECONDS:
                with suppress(OSError):
                    tree.remove(path)


def _temporaries(tree: Tree) -> Iterator[str]:
    shards = [f"{layout.CAS}/{name}" for name in tree.entries(layout.CAS) if len(name) == 2]
    for folder in (*_FOLDERS, *shards):
        for name in filter(_TEMPORARY.fullmatch, tree.entries(folder)):
            yield f"{folder}/{name}"
    for path in tree.files_under(layout.RESCUED):
        if _TEMPORARY.fullmatch(path.rpartition("/")[2]):
            yield path


def _age(tree: Tree, path: str) -> float:
    stat_key = tree.stat_key(path)
    return time.time() - (stat_key[2] / 1e9 if stat_key else 0)
