"""What git would make of a merge's parents by itself.

The merges are made again in a scratch repository that borrows the objects. So nothing is written
to the clone, and none of its merge drivers, attributes or recorded resolutions has a say.
"""

import os
import re
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from axiom_tui.model.errors import AxiomError
from axiom_tui.store.git.commits import Commit, is_shallow
from axiom_tui.store.git.objects import Objects, missing_history, objects_of
from axiom_tui.store.git.run import git_output, git_text

LEAST_GIT = (2, 39)
_NO_SETTINGS = {
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
    "GIT_CONFIG_COUNT": "0",
    "GIT_CONFIG_PARAMETERS": "",
    "GIT_ATTR_NOSYSTEM": "1",
    "GIT_GRAFT_FILE": os.devnull,
}
_OPTIONS = (
    *("-c", f"core.attributesFile={os.devnull}"),
    *("-c", "user.name=audit"),
    *("-c", "user.email=audit@example.invalid"),
)


class _Merged(NamedTuple):
    tree: str
    conflicts: list[bytes]
    is_clean: bool


class OwnChanges(NamedTuple):
    has_conflicts: bool
    paths: list[bytes]
    """Those that were in conflict, or that differ from git's own result."""


def can_merge_again(folder: Path) -> bool:
    numbers = re.findall(r"\d+", git_text(folder, "version"))
    return tuple(map(int, numbers[:2])) >= LEAST_GIT


def own_changes_of(folder: Path, merges: Sequence[Commit]) -> dict[str, OwnChanges]:
    """By commit id, for each merge that is not just what git would have made."""
    found = {}
    with _scratch_repository(folder) as scratch:
        results = _merged_pairs(scratch, [merge.parents[:2] for merge in merges])
        with objects_of(scratch, _environment(scratch)) as objects:
            for merge, of_two in zip(merges, results, strict=True):
                result = _with_further_parents(scratch, merge, of_two)
                found[merge.id] = _own_changes(objects, merge, result)
    return {merge: own for merge, own in found.items() if own.has_conflicts or own.paths}


def _own_changes(objects: Objects, merge: Commit, result: _Merged) -> OwnChanges:
    differing = (change.path for change in objects.changes(result.tree, merge.tree))
    return OwnChanges(not result.is_clean, sorted({*result.conflicts, *differing}))


def _with_further_parents(scratch: Path, merge: Commit, result: _Merged) -> _Merged:
    for count, parent in enumerate(merge.parents[2:], start=2):
        if not result.is_clean:
            break
        parents = [word for each in merge.parents[:count] for word in ("-p", each)]
        so_far = _in_scratch(scratch, "commit-tree", "-m", "merge", *parents, result.tree)
        [result] = _merged_pairs(scratch, [(so_far.decode().strip(), parent)])
    return result


def _merged_pairs(scratch: Path, pairs: Sequence[Sequence[str]]) -> list[_Merged]:
    options = ["--write-tree", "--stdin", "--name-only", "--no-messages"]
    if not (scratch / "shallow").exists():  # else the common ancestor may only be cut off
        options.append("--allow-unrelated-histories")
    question = "".join(f"{ours} {theirs}\n" for ours, theirs in pairs).encode()
    try:
        answer = _in_scratch(scratch, "merge-tree", *options, stdin=question)
    except AxiomError as error:
        if re.search("unrelated histories|unable to read|could not read", error.message, re.I):
            raise missing_history("the history from which a merge was made") from error
        raise
    results = (each.split(b"\0") for each in answer.split(b"\0\0")[:-1])
    return [_Merged(tree.decode(), paths, status == b"1") for status, tree, *paths in results]


def _in_scratch(scratch: Path, *arguments: str, stdin: bytes = b"") -> bytes:
    return git_output(scratch, *_OPTIONS, *arguments, stdin=stdin, env=_environment(scratch))


def _environment(scratch: Path) -> dict[str, str]:
    place = {"GIT_DIR": str(scratch), "GIT_OBJECT_DIRECTORY": str(scratch / "objects")}
    return {**_NO_SETTINGS, **place, "LC_ALL": "C"}


@contextmanager
def _scratch_repository(folder: Path) -> Iterator[Path]:
    def path_of(name: str) -> str:
        return git_text(folder, "rev-parse", "--path-format=absolute", "--git-path", name)

    hashing = git_text(folder, "rev-parse", "--show-object-format")
    with TemporaryDirectory(prefix="axiom-tui-audit-") as name:
        scratch = Path(name)
        _in_scratch(scratch, "init", "--bare", "--template=", f"--object-format={hashing}")
        (scratch / "objects/info/alternates").write_bytes(os.fsencode(path_of("objects")) + b"\n")
        if is_shallow(folder):
            shutil.copyfile(path_of("shallow"), scratch / "shallow")
        yield scratch
