"""git's objects as they are stored: no setting, attribute, filter or replace ref has a say."""

import hashlib
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from typing import IO, NamedTuple

from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.store.git.run import git_command, git_environment, git_output, not_started

# Before git 2.42, the setting overrules the variable.
_AS_STORED = ("-c", "core.useReplaceRefs=false", "-c", "advice.graftFileDeprecated=false")
_AS_STORED_ENV = {
    "GIT_NO_REPLACE_OBJECTS": "1",
    "GIT_GRAFT_FILE": os.devnull,
    "GIT_NO_LAZY_FETCH": "1",
}
_CHUNK = 1 << 20
_OBJECT_ID = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}")
_KIND_BITS, _FOLDER, _FILE, _SUBMODULE = 0o170000, 0o040000, 0o100000, 0o160000


class Entry(NamedTuple):
    mode: int
    id: str

    @property
    def is_folder(self) -> bool:
        return self.mode & _KIND_BITS == _FOLDER

    @property
    def is_file(self) -> bool:
        return self.mode & _KIND_BITS == _FILE

    @property
    def is_submodule(self) -> bool:
        return self.mode & _KIND_BITS == _SUBMODULE


class PathChange(NamedTuple):
    path: bytes
    old: Entry | None
    new: Entry | None


class Blob(NamedTuple):
    sha256: bytes
    content: bytes | None
    """None if it is larger than was asked for."""


def stored_output(folder: Path, *arguments: str, stdin: bytes = b"") -> str:
    """What git prints about the history as it is stored."""
    output = git_output(folder, *_AS_STORED, *arguments, stdin=stdin, env=_AS_STORED_ENV)
    return os.fsdecode(output)


def missing_history(what: str) -> AxiomError:
    message = (
        f"This clone lacks {what}. If it is shallow, run `git fetch --unshallow`. If it was made "
        "with --filter, clone it again without. In GitHub Actions, set `fetch-depth: 0`."
    )
    return AxiomError(Code.NOT_FOUND, message, reason="missing-history")


class Objects:
    """One git process answers every question."""

    def __init__(self, questions: IO[bytes], answers: IO[bytes]) -> None:
        self._questions = questions
        self._answers = answers
        # A commit's trees are mostly its parent's too.
        self._rows = lru_cache(maxsize=256)(self._read_rows)

    def commit(self, name: str) -> tuple[str, bytes]:
        """Its id and its text."""
        found, size = self._ask(name, "commit")
        return found, self._answers.read(size + 1)[:-1]

    def tree_of(self, name: str) -> str:
        found, size = self._ask(f"{name}^{{tree}}", "tree")
        self._answers.read(size + 1)
        return found

    def blob(self, name: str, most_bytes: int) -> Blob:
        _, size = self._ask(name, "blob")
        if size <= most_bytes:
            content = self._answers.read(size + 1)[:-1]
            return Blob(hashlib.sha256(content).digest(), content)
        digest = hashlib.sha256()
        for start in range(0, size, _CHUNK):
            digest.update(self._answers.read(min(_CHUNK, size - start)))
        self._answers.read(1)
        return Blob(digest.digest(), None)

    def changes(self, old_tree: str | None, new_tree: str) -> list[PathChange]:
        """The files, links and submodules that differ, in the order of their paths."""
        found = []
        folders: list[tuple[bytes, str | None, str | None]] = [(b"", old_tree, new_tree)]
        while folders:
            prefix, old_id, new_id = folders.pop()
            old_rows, new_rows = self._rows(old_id), self._rows(new_id)
            gone, come = _entries(old_rows - new_rows), _entries(new_rows - old_rows)
            for name in gone.keys() | come.keys():
                old_folder, old = _folder_or_leaf(gone.get(name))
                new_folder, new = _folder_or_leaf(come.get(name))
                if old_folder != new_folder:
                    folders.append((prefix + name + b"/", old_folder, new_folder))
                if old != new:
                    found.append(PathChange(prefix + name, old, new))
        return sorted(found, key=lambda change: change.path)

    def _read_rows(self, tree: str | None) -> frozenset[tuple[bytes, bytes, bytes]]:
        if tree is None:
            return frozenset()
        _, size = self._ask(tree, "tree")
        content = self._answers.read(size + 1)[:-1]
        id_bytes = len(tree) // 2
        rows = re.findall(rb"(?s)([0-7]+) ([^\0/]+)\0(.{%d})" % id_bytes, content)
        # With a name twice, or with a slash in one, a checkout may hold what we did not compare.
        is_whole = len(b"".join(map(b"".join, rows))) + 2 * len(rows) == size
        if not is_whole or len({name for _, name, _ in rows}) < len(rows):
            message = f"The tree {tree} is malformed. `git fsck` says how."
            raise AxiomError(Code.GIT_FAILED, message)
        return frozenset(rows)

    def _ask(self, name: str, kind: str) -> tuple[str, int]:
        header = []
        with suppress(BrokenPipeError):  # git ends at a damaged or promised object
            self._questions.write(os.fsencode(name.replace("\n", " ")) + b"\n")
            self._questions.flush()
            header = os.fsdecode(self._answers.readline()).split()
        if len(header) != 3 or header[1] != kind or not _OBJECT_ID.fullmatch(header[0]):
            raise missing_history(f"the {kind} {name}")
        return header[0], int(header[2])


def _entries(rows: frozenset[tuple[bytes, bytes, bytes]]) -> dict[bytes, Entry]:
    return {name: Entry(int(mode, 8), raw_id.hex()) for mode, name, raw_id in rows}


def _folder_or_leaf(entry: Entry | None) -> tuple[str | None, Entry | None]:
    return (entry.id, None) if entry and entry.is_folder else (None, entry)


@contextmanager
def objects_of(folder: Path, env: Mapping[str, str] | None = None) -> Iterator[Objects]:
    import subprocess  # not at start-up

    command = git_command(folder, *_AS_STORED, "cat-file", "--batch")
    environment = {**git_environment(), **_AS_STORED_ENV, **(env or {})}
    pipe = subprocess.PIPE
    try:
        process = subprocess.Popen(
            command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, env=environment
        )
    except OSError as error:
        raise not_started(error) from error
    assert process.stdin and process.stdout
    try:
        yield Objects(process.stdin, process.stdout)
    finally:
        process.stdout.close()
        with suppress(BrokenPipeError):
            process.stdin.close()
        process.wait()
