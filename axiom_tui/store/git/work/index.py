"""Copies of the index, which git changes while the person's own stays as it is."""

import os
import shutil
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import NamedTuple

from axiom_tui.diff.git_patch import Blob
from axiom_tui.model.digests import blob_id
from axiom_tui.store.git.objects import Entry
from axiom_tui.store.git.run import git_output, git_text
from axiom_tui.store.git.work.repository import Repository


class Staged(NamedTuple):
    entry: Entry
    is_skipped: bool
    is_assumed_unchanged: bool


class IndexCopy:
    """It starts with the index's file times and flags, so git reads no unchanged file again."""

    def __init__(self, repository: Repository, file: Path) -> None:
        self.file = file
        self._top = repository.top
        self._algorithm = git_text(self._top, "rev-parse", "--show-object-format")
        if (repository.folder / "index").exists():
            shutil.copy2(repository.folder / "index", file)
        else:
            self.reset(None)

    def reset(self, commit: str | None) -> None:
        source = ("--reset", "-i", "--no-recurse-submodules", commit) if commit else ("--empty",)
        self._git("read-tree", *source)

    def staged(self, paths: Collection[str]) -> dict[str, Staged]:
        found = {}
        for row in os.fsdecode(self._git("ls-files", "-zsv")).split("\0")[:-1]:
            facts, _, path = row.partition("\t")
            if path in paths:
                tag, mode, blob, _ = facts.split()
                found[path] = Staged(Entry(int(mode, 8), blob), tag in "Ss", tag.islower())
        return found

    def put(self, files: Mapping[str, Blob | None]) -> None:
        """The contents are stored as they are: they have been through git's filters."""
        earlier = self.staged(files)
        self._store([each.content for each in files.values() if each])
        absent = "0 " + "0" * len(blob_id(b"", self._algorithm))
        # Removals go first, since a file can take the place of a folder.
        rows = [f"{absent}\t{path}" for path, file in files.items() if file is None]
        rows += [
            f"{file.mode:o} {blob_id(file.content, self._algorithm)}\t{path}"
            for path, file in files.items()
            if file
        ]
        self._update("--index-info", rows)
        kept = {path: each for path, each in earlier.items() if files[path]}
        skipped = [path for path, each in kept.items() if each.is_skipped]
        assumed = [path for path, each in kept.items() if each.is_assumed_unchanged]
        self._update("--skip-worktree --stdin", skipped)
        self._update("--assume-unchanged --stdin", assumed)

    def refresh(self) -> None:
        """Without this, `git diff-index` takes a file that was just committed for changed."""
        self._git("update-index", "-q", "--ignore-missing", "--ignore-submodules", "--refresh")

    def write_tree(self) -> str:
        return self._git("write-tree").decode().strip()

    def _store(self, contents: list[bytes]) -> None:
        stream = b"".join(b"blob\ndata %d\n%b\n" % (len(each), each) for each in contents)
        if stream:
            self._git("fast-import", "--quiet", stdin=stream)

    def _update(self, options: str, rows: list[str]) -> None:
        if rows:
            question = b"".join(os.fsencode(row) + b"\0" for row in rows)
            self._git("update-index", "-z", *options.split(), stdin=question)

    def _git(self, *arguments: str, stdin: bytes = b"") -> bytes:
        # No hook is to hear of an index that is not the person's.
        quiet = "-c", f"core.hooksPath={os.devnull}"
        index = {"GIT_INDEX_FILE": str(self.file)}
        return git_output(self._top, *quiet, *arguments, stdin=stdin, env=index)
