"""Putting exactly the approved bytes into a worktree's index."""

import os
from pathlib import Path

from axiom_tui.engine.write.branch.repository import hashed, run, run_for_list, run_for_text
from axiom_tui.engine.write.change_set import ChangeSet
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.store.fs.atomic import put_version
from axiom_tui.store.fs.tree import Tree


def stage(worktree: Path, root: Path, change_set: ChangeSet) -> str:
    """Write the changes in a clean worktree, and give the id of the tree that its index holds."""
    tree = Tree(worktree)
    changes = [change for change in change_set.changes if change.before or change.after]
    for path, _, after in changes:
        if after:
            put_version(tree, path, after, change_set.content(path, after))
        else:
            tree.remove(path)
    paths = _joined([change.path for change in changes])
    options = "--all", "--pathspec-from-file=-", "--pathspec-file-nul"
    run(worktree, "--literal-pathspecs", "-c", "core.safecrlf=false", "add", *options, stdin=paths)
    entries = _entries_as_approved(worktree, root, change_set)
    run(worktree, "update-index", "-z", "--index-info", stdin=_joined(entries))
    return run_for_text(worktree, "write-tree")


def _entries_as_approved(worktree: Path, root: Path, change_set: ChangeSet) -> list[str]:
    """`git add` may have converted a file, and under `core.fileMode=false` it ignores a mode."""
    listing = (line.split("\t", 1) for line in run_for_list(worktree, "ls-files", "--stage", "-z"))
    staged = {path: details.split()[:2] for details, path in listing}
    written = [(path, before, after) for path, before, after in change_set.changes if after]
    raw = hashed(worktree, [path for path, _, _ in written], "--no-filters")
    entries = []
    for path, before, after in written:
        mode, blob = staged[path]
        if before is None or before.executable != after.executable:
            mode = "100755" if after.executable else "100644"
        if blob != raw[path]:
            blob = _blob_for(worktree, root, path, blob, change_set.content(path, after))
        entries.append(f"{mode} {blob}\t{path}")
    return entries


def _blob_for(worktree: Path, root: Path, path: str, converted: str, approved: bytes) -> str:
    """For a file that `git add` has changed on its way into the index."""
    checked_out = run(worktree, "cat-file", "--filters", f"--path={path}", converted)
    if checked_out == approved:  # a filter that can be reversed, as for LFS or encryption
        return converted
    if run(worktree, "cat-file", "blob", converted) != approved.replace(b"\r\n", b"\n"):
        # Going round the filter is no answer: it may be there to keep something out of git.
        message = (
            f"git's filter for {path} would commit other content than was approved, so nothing "
            "was committed. Apply the plan to the files instead."
        )
        raise AxiomError(Code.GIT_FAILED, message, path, reason="filter")
    before = Tree(root).read(path)
    if before is not None and before != run(worktree, "cat-file", "blob", f"HEAD:{path}"):
        return converted  # it was converted before too, and CRLF would now change every line
    return hashed(worktree, [path], "-w", "--no-filters")[path]


def _joined(lines: list[str]) -> bytes:
    return b"".join(os.fsencode(line) + b"\0" for line in lines)
