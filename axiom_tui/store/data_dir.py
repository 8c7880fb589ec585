"""`.axiom/review/`, the folder that holds our own data."""

import stat

from axiom_tui.store import layout
from axiom_tui.store.fs.atomic import Batch, publish
from axiom_tui.store.fs.tree import Tree

_IGNORE_FILE = f"{layout.REVIEW}/.gitignore"
_RUNTIME_DATA = [
    "# Runtime data. The policy (axiom.json, profiles/, trust/) can be committed.",
    *(f"/{name}/" for name in ("applied", "backup", "cas", "intents", "journal", "manifests")),
    *(f"/{name}/" for name in ("queue", "reports", "review", "sessions", "staging", "tmp")),
    *("/undo/", "/wt/", "/decisions.jsonl", "/lock", "/.axiom-tmp-*", "/.gitignore"),
]


def make_review_folder(tree: Tree) -> int:
    """Make sure that the folder exists, and return the mode for files in it.

    It starts private. Once its owner opens it to a group, what is put in it follows.
    """
    status = tree.stat(layout.REVIEW)
    if status is None or not stat.S_ISDIR(status.st_mode) or not tree.stat_key(_IGNORE_FILE):
        with Batch(tree) as batch:
            for made in tree.make_folder(layout.REVIEW, 0o700):
                batch.changed(made)
            batch.put(_IGNORE_FILE, b"*\n")
    shared = status is not None and status.st_mode & stat.S_IWGRP
    return 0o660 if shared else 0o600


def keep_out_of_git(tree: Tree) -> None:
    """A rejected secret stays in its bundle, which `git add .` must not pick up."""
    if not tree.stat_key(layout.IGNORE_FILE):
        publish(tree, layout.IGNORE_FILE, "".join(f"{line}\n" for line in _RUNTIME_DATA).encode())
