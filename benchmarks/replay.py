"""Replay git history through plain writes, bare durable writes and the gate, and compare them.

python benchmarks/replay.py [-n COMMITS] REPO...
"""

import argparse
import os
import shutil
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import pygit2
from pygit2.enums import FileMode

from axiom_tui import Delete, Gate, GateError, Write
from axiom_tui.extras.experiments.comparison import median, p95

ARMS = ("plain", "fsync", "gate")
REGULAR = (FileMode.BLOB, FileMode.BLOB_EXECUTABLE)


class File(NamedTuple):
    content: bytes
    executable: bool


class EditSet(NamedTuple):
    commit: str
    deletes: list[str]
    writes: dict[str, File]
    inexpressible: bool
    """The commit also changes a symbolic link or a submodule, which no plan can."""


@dataclass
class Tally:
    empty: int = 0
    inexpressible: int = 0
    rejected: int = 0
    applied: int = 0
    different: list[str] = field(default_factory=list)
    rules: Counter[str] = field(default_factory=Counter)
    milliseconds: dict[str, list[float]] = field(default_factory=lambda: defaultdict(list))

    def add(self, other: "Tally") -> None:
        self.empty += other.empty
        self.inexpressible += other.inexpressible
        self.rejected += other.rejected
        self.applied += other.applied
        self.different += other.different
        self.rules += other.rules
        for arm, samples in other.milliseconds.items():
            self.milliseconds[arm] += samples


def history(repository: pygit2.Repository, count: int) -> Iterator[EditSet]:
    """The whole tree from before the last `count` first-parent commits, then each of them."""
    commits = [repository.head.peel(pygit2.Commit)]
    while len(commits) <= count and commits[-1].parents:
        commits.append(commits[-1].parents[0])
    previous = None
    for commit in reversed(commits):
        tree = commit.tree
        diff = tree.diff_to_tree(swap=True) if previous is None else previous.diff_to_tree(tree)
        yield edit_set(repository, str(commit.id), diff)
        previous = tree


def edit_set(repository: pygit2.Repository, commit: str, diff: pygit2.Diff) -> EditSet:
    deletes, writes, inexpressible = [], {}, False
    for delta in diff.deltas:
        old, new = delta.old_file, delta.new_file
        if {old.mode, new.mode} & {FileMode.LINK, FileMode.COMMIT}:
            inexpressible = True
        if new.mode in REGULAR:
            content = repository[new.id].read_raw()
            writes[new.path] = File(content, new.mode == FileMode.BLOB_EXECUTABLE)
        elif old.mode in REGULAR:
            deletes.append(old.path)
    return EditSet(commit, deletes, writes, inexpressible)


def write_plainly(root: str, edits: EditSet) -> None:
    for path in edits.deletes:
        os.unlink(f"{root}/{path}")
    for path, (content, executable) in edits.writes.items():
        target = Path(root, path)
        if target.is_dir():
            shutil.rmtree(target)
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes(content)
        target.chmod(0o755 if executable else 0o644)


def write_durably(root: str, edits: EditSet) -> None:
    """The least that survives a power cut: each file is synced and renamed, then each folder."""
    changed: set[str] = set()
    for path in edits.deletes:
        os.unlink(f"{root}/{path}")
        changed.add(os.path.dirname(f"{root}/{path}"))
    for path, (content, executable) in edits.writes.items():
        target = f"{root}/{path}"
        temporary = f"{target}.replay-tmp"
        make_folder(os.path.dirname(target), changed)
        flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL
        with open(os.open(temporary, flags, 0o755 if executable else 0o644), "wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        try:
            os.replace(temporary, target)
        except IsADirectoryError:  # the commit emptied a folder to put a file in its place
            shutil.rmtree(target)
            os.replace(temporary, target)
            changed = {folder for folder in changed if os.path.isdir(folder)}
    for folder in changed:
        descriptor = os.open(folder, os.O_RDONLY)
        os.fsync(descriptor)
        os.close(descriptor)


def make_folder(folder: str, changed: set[str]) -> None:
    if folder not in changed and not os.path.isdir(folder):
        make_folder(os.path.dirname(folder), changed)
        os.mkdir(folder)
    changed.add(folder)


def write_through(gate: Gate, edits: EditSet) -> None:
    changes: list[Write | Delete] = [Delete(path) for path in edits.deletes]
    for path, (content, executable) in edits.writes.items():
        changes.append(Write(path, content, executable=executable))
    gate.apply(gate.plan(f"commit-{edits.commit[:12]}", "Replay a commit.", changes))


def files_of(root: str) -> dict[str, File]:
    files = {}
    for folder, subfolders, names in os.walk(root):
        if folder == root:
            subfolders[:] = set(subfolders) - {".axiom", ".git"}
        for name in names:
            with open(f"{folder}/{name}", "rb") as file:
                executable = bool(os.fstat(file.fileno()).st_mode & 0o100)
                files[file.name.removeprefix(root)] = File(file.read(), executable)
    return files


def make_checkout(root: str) -> None:
    """The gate records the branch and commit of each decision, so it gets some to look up."""
    repository = pygit2.init_repository(root)
    author = pygit2.Signature("Replay", "replay@example.invalid")
    repository.create_commit("HEAD", author, author, "Start", repository.TreeBuilder().write(), [])


class Replay:
    """One repository's history in three fresh trees."""

    def __init__(self, scratch: str, gate: Gate) -> None:
        self.tally = Tally()
        self._gate = gate
        self._plain, self._durable, self._gated = (f"{scratch}/{arm}" for arm in ARMS)
        self._expected: dict[str, File] = {}

    def write_untimed(self, edits: EditSet) -> None:
        write_plainly(self._plain, edits)
        write_durably(self._durable, edits)
        write_durably(self._gated, edits)
        self._expected = files_of(self._plain)

    def play(self, edits: EditSet, turn: int) -> None:
        if edits.inexpressible:
            self.tally.inexpressible += 1
            self.write_untimed(edits)
        elif edits.writes or edits.deletes:
            self._race(edits, turn)
        else:
            self.tally.empty += 1

    def _race(self, edits: EditSet, turn: int) -> None:
        arms: list[tuple[str, Callable[[], None]]] = [
            ("plain", lambda: write_plainly(self._plain, edits)),
            ("fsync", lambda: write_durably(self._durable, edits)),
            ("gate", lambda: write_through(self._gate, edits)),
        ]
        milliseconds, refusal = {}, None
        for arm, write in reversed(arms) if turn % 2 else arms:
            started = time.perf_counter()
            try:
                write()
            except GateError as error:
                refusal = error
            milliseconds[arm] = (time.perf_counter() - started) * 1000
        before, self._expected = self._expected, files_of(self._plain)
        if files_of(self._gated) != (before if refusal else self._expected):
            self.tally.different.append(edits.commit)
        if refusal:
            self.tally.rejected += 1
            self.tally.rules.update(rules_behind(refusal))
            write_durably(self._gated, edits)  # the next commit builds on this one
            return
        self.tally.applied += 1
        for arm, taken in milliseconds.items():
            self.tally.milliseconds[arm].append(taken)


def rules_behind(refusal: GateError) -> set[str]:
    failed = {finding.predicate for finding in refusal.findings if finding.severity == "error"}
    return failed or {str(refusal.code)}


def replay(repository: Path, count: int, folder: Path | None) -> Tally:
    start, *edit_sets = history(pygit2.Repository(repository), count)
    with tempfile.TemporaryDirectory(prefix="replay-", dir=folder) as scratch:
        for arm in ARMS:
            os.mkdir(f"{scratch}/{arm}")
        make_checkout(f"{scratch}/gate")
        with Gate(Path(scratch, "gate")) as gate:
            run = Replay(scratch, gate)
            run.write_untimed(start)
            for turn, edits in enumerate(edit_sets):
                run.play(edits, turn)
    return run.tally


def percentiles(samples: list[float]) -> str:
    words = f"p50 {median(samples):.2f} ms"
    if (tail := p95(samples)) is not None:
        words += f", p95 {tail:.2f} ms"
    return words


def report(title: str, tally: Tally) -> None:
    offered = tally.applied + tally.rejected
    print(title)
    print(f"  not offered: {tally.empty} empty, {tally.inexpressible} with links or submodules")
    if not offered:
        return
    print(f"  {tally.applied} applied, {tally.rejected} rejected ({tally.rejected / offered:.1%})")
    for rule, number in tally.rules.most_common():
        print(f"    {rule}: {number}")
    print(f"  trees as they should be: {offered - len(tally.different)} of {offered}")
    for commit in tally.different:
        print(f"    differs after {commit}")
    if tally.applied:
        for arm in ARMS:
            print(f"  {arm:<5}  {percentiles(tally.milliseconds[arm])}")
        gate, fsync = (median(tally.milliseconds[arm]) for arm in ("gate", "fsync"))
        print(f"  gate / fsync at p50: {gate / fsync:.1f}", flush=True)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repositories", metavar="REPO", type=Path, nargs="+")
    parser.add_argument("-n", "--commits", type=int, default=120, help="from each (default 120)")
    parser.add_argument("--scratch", type=Path, help="a folder on the disk to measure")
    options = parser.parse_args()
    total = Tally()
    for repository in options.repositories:
        try:
            tally = replay(repository, options.commits, options.scratch)
        except pygit2.GitError as error:
            parser.error(f"{repository}: {error}")
        report(str(repository), tally)
        total.add(tally)
    if len(options.repositories) > 1:
        report("All", total)
    return 1 if total.different else 0


if __name__ == "__main__":
    raise SystemExit(main())
