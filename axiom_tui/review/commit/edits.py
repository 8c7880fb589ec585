"""What git's hooks do to the files: they may lose the person's edits, or format approved lines."""

import json
from contextlib import suppress
from pathlib import Path

from axiom_tui.model.change import Change, Versions
from axiom_tui.model.errors import AxiomError
from axiom_tui.model.operation import Folders
from axiom_tui.model.wording import some
from axiom_tui.review.record.authors import Author
from axiom_tui.review.record.found import Found, add_to_log
from axiom_tui.store.fs.atomic import publish
from axiom_tui.store.fs.tree import Tree
from axiom_tui.store.git.repo import uncommitted_paths
from axiom_tui.store.store import Store

_HOOKS = "git-hooks"
_NOTE = "commit-edits.json"
"""It outlives a kill, so that the next commit can still bring the edits back."""


def keep_edits(store: Store, top: Path) -> None:
    tree, hashes = Tree(top), dict[str, str | None]()
    with store.copies.keeping() as keep:
        for path in uncommitted_paths(top):
            hashes[path] = None
            with suppress(OSError, AxiomError):  # such as a file that is too large to keep
                if found := tree.load_current(path):
                    keep(found[0].sha256, found[1])
                    hashes[path] = found[0].sha256
    note = {"top": str(top), "hashes": hashes}
    publish(store.data, _NOTE, json.dumps(note).encode(), store.data.make())


def has_kept_edits(store: Store) -> bool:
    return store.data.exists(_NOTE)


def changed_edits(store: Store, was_cut_off: bool = False) -> list[str]:
    """What there is to say about files that changed since `keep_edits`. It rescues their edits."""
    text = store.data.read(_NOTE)
    if text is None:
        return []
    note = json.loads(text)
    tree, hashes = Tree(Path(note["top"])), note["hashes"]
    changed = [path for path, was in hashes.items() if was and _hash(tree, path) != was]
    copies = ((path, store.copies.read(hashes[path])) for path in changed)
    places = store.copies.rescue((path, each) for path, each in copies if each is not None)
    store.data.remove(_NOTE)
    if not was_cut_off:
        changed += [path for path in uncommitted_paths(tree.root) if path not in hashes]
    if not changed:
        return []
    cause = "A commit was cut off while its hooks ran" if was_cut_off else "Git's hooks ran"
    remarks = [f"{cause}, and {some(changed, 10)} changed in the working tree."]
    if places:
        path, place = next(iter(places.items()))
        remarks.append(f"What the files held before is in {place.removesuffix(path)}")
    return remarks


def record_hook_changes(store: Store, before: Versions) -> list[str]:
    """What the hooks changed in these files becomes unreviewed work, which can be committed."""
    changes = []
    with suppress(OSError, AxiomError), store.copies.keeping() as keep:
        for path, was in before.items():
            now = store.tree.load_current(path)
            if was and now and now[0] != was:
                keep(now[0].sha256, now[1])
                changes.append(Change(path, was, now[0]))
    if not changes:
        return []
    author = Author(store.turns.add(_HOOKS, _HOOKS, None), "tool", "git commit")
    add_to_log(store, Found(author, changes), Folders([], {}))
    return ["The hooks' change waits in the inbox. To commit it too, keep it and commit again."]


def _hash(tree: Tree, path: str) -> str | None:
    with suppress(OSError, AxiomError):
        version = tree.current(path)
        return version and version.sha256
    return None
