"""Replay git history through the checks alone, and count the commits that a profile refuses.

python -m benchmarks.replay_checks [-n COMMITS] [--profile NAME] [--list] REPO...
"""

import argparse
import tempfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import pygit2
from pygit2.enums import FileMode

from axiom_tui.diff.visible import visible
from axiom_tui.engine.checks.profiles import BUILTIN_PROFILES, REVIEW
from axiom_tui.engine.checks.written import check_written
from axiom_tui.model.change import Change, Version
from axiom_tui.model.digests import PREFIX, sha256_hex
from axiom_tui.store.store import Store

MODES = {FileMode.BLOB: 0o644, FileMode.BLOB_EXECUTABLE: 0o755}


@dataclass
class Tally:
    commits: int = 0
    unreadable: int = 0
    refusals: list[str] = field(default_factory=list)
    """One for each refused commit, with its findings."""
    predicates: Counter[str] = field(default_factory=Counter)

    def add(self, other: "Tally") -> None:
        self.commits += other.commits
        self.unreadable += other.unreadable
        self.refusals += other.refusals
        self.predicates += other.predicates


def history(repository: pygit2.Repository, count: int) -> Iterator[pygit2.Commit]:
    """The last `count` first-parent commits."""
    commit = repository.head.peel(pygit2.Commit)
    for _ in range(count):
        if not commit.parents:
            return
        yield commit
        commit = commit.parents[0]


def changes_of(commit: pygit2.Commit) -> list[Change]:
    """git's object ids stand for the hashes. Links and submodules are left out."""
    changes = []
    for delta in commit.parents[0].tree.diff_to_tree(commit.tree).deltas:
        before, after = (
            Version(str(file.id), MODES[file.mode]) if file.mode in MODES else None
            for file in (delta.old_file, delta.new_file)
        )
        if before or after:
            changes.append(Change(delta.new_file.path, before, after))
    return changes


def replay(repository: pygit2.Repository, count: int, store: Store, profile: str) -> Tally:
    def read(_path: str, object_id: str) -> bytes:
        return repository[object_id].read_raw()

    tally = Tally()
    for commit in history(repository, count):
        changes, digest = changes_of(commit), PREFIX + sha256_hex(commit.id.raw)
        versions = [each for _, *both in changes for each in both if each]
        if any(each.sha256 not in repository for each in versions):  # as in a partial clone
            tally.unreadable += 1
        elif changes:
            tally.commits += 1
            report = check_written(digest, changes, read, store, profile, profile)
            if errors := [each for each in report.findings if each.severity == "error"]:
                lines = [f"{commit.short_id} {visible(each.message)}" for each in errors]
                tally.refusals.append("\n".join(lines))
                tally.predicates.update({each.predicate for each in errors})
    return tally


def report(title: str, tally: Tally) -> None:
    refused = len(tally.refusals)
    share = refused / max(tally.commits, 1)
    print(f"{title}: {refused} of {tally.commits} commits refused ({share:.2%})", flush=True)
    for predicate, number in tally.predicates.most_common():
        print(f"  {predicate}: {number}")
    if tally.unreadable:
        print(f"  {tally.unreadable} more could not be read")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repositories", metavar="REPO", type=Path, nargs="+")
    parser.add_argument("-n", "--commits", type=int, default=120, help="from each (default 120)")
    parser.add_argument("--profile", choices=list(BUILTIN_PROFILES), default=REVIEW)
    parser.add_argument("--list", action="store_true", help="print the findings of each refusal")
    options = parser.parse_args()
    total = Tally()
    with tempfile.TemporaryDirectory(prefix="replay-") as scratch:
        store = Store(Path(scratch))
        for path in options.repositories:
            try:
                tally = replay(pygit2.Repository(path), options.commits, store, options.profile)
            except pygit2.GitError as error:
                parser.error(f"{path}: {error}")
            report(str(path), tally)
            for refusal in tally.refusals if options.list else ():
                print(refusal)
            total.add(tally)
        store.close()
    if len(options.repositories) > 1:
        report("All", total)


if __name__ == "__main__":
    main()
