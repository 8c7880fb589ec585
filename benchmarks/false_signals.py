"""Replays a git repository's history as plans, and prints the signals by kind with examples."""

import argparse
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

import pygit2
from pygit2.enums import FileMode

from axiom_tui.diff.visible import visible
from axiom_tui.model.assessment import Signal
from axiom_tui.model.change import Version
from axiom_tui.review.history.descriptions import place_of
from axiom_tui.review.preview.file_change import FileChange
from axiom_tui.review.preview.preview import Preview
from axiom_tui.review.signals.collect import signals_of

MODES = {FileMode.BLOB: 0o644, FileMode.BLOB_EXECUTABLE: 0o755}
EXCERPT_CHARACTERS = 160


@dataclass
class Tally:
    commits: int = 0
    skipped: int = 0
    files: int = 0
    added_lines: int = 0
    signalled_commits: int = 0
    examples: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    commits_by_kind: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))

    def add(self, preview: Preview) -> None:
        signals = signals_of(preview)
        preview.load()
        self.commits += 1
        self.files += len(preview.files)
        self.added_lines += preview.line_counts()[0]
        self.signalled_commits += bool(signals)
        for signal in signals:
            self.examples[signal.kind].append(describe(signal, preview))
            self.commits_by_kind[signal.kind].add(preview.digest)


def commits_of(repository: pygit2.Repository) -> Iterator[pygit2.Commit]:
    """Merges are left out: they repeat the commits that they merge."""
    for commit in repository.walk(repository.head.target):
        if len(commit.parent_ids) < 2:
            yield commit


def preview_of_commit(repository: pygit2.Repository, commit: pygit2.Commit) -> Preview:
    """Its message stands for the intent, and git's object ids for the hashes."""

    def read(_path: str, object_id: str) -> bytes:
        return repository[object_id].read_raw()

    if commit.parents:
        diff = commit.parents[0].tree.diff_to_tree(commit.tree)
    else:
        diff = commit.tree.diff_to_tree(swap=True)
    diff.find_similar()
    files = []
    for delta in diff.deltas:
        old, new = delta.old_file, delta.new_file
        before, after = version_of(old), version_of(new)
        if before or after:
            renamed_from = old.path if old.path != new.path else None
            files.append(FileChange(new.path, before, after, read, renamed_from=renamed_from))
    return Preview(str(commit.id), commit.short_id, commit.message, files)


def version_of(file: pygit2.DiffFile) -> Version | None:
    """None for a link or a submodule too, as a plan can hold neither."""
    return Version(str(file.id), MODES[file.mode]) if file.mode in MODES else None


def describe(signal: Signal, preview: Preview) -> str:
    description = visible(f"{preview.name} {place_of(signal)}  {signal.message}")
    if signal.line is None:
        return description
    side = next(file for file in preview.files if file.path == signal.path).load().new
    line = visible(side.text(side.index_of(signal.line)).strip())
    return f"{description}\n      {line[:EXCERPT_CHARACTERS]}"


def replay(repository: pygit2.Repository, most_commits: int | None) -> Tally:
    tally = Tally()
    for commit in islice(commits_of(repository), most_commits):
        try:
            tally.add(preview_of_commit(repository, commit))
        except (KeyError, pygit2.GitError):  # a partial clone lacks some objects
            tally.skipped += 1
    return tally


def report(tally: Tally, most_examples: int) -> None:
    print(f"{tally.commits} commits, {tally.files} files, {tally.added_lines} added lines")
    print(f"{tally.signalled_commits} commits raise a signal; {tally.skipped} could not be read")
    for kind, examples in sorted(tally.examples.items()):
        print(f"\n{kind}: {len(examples)} in {len(tally.commits_by_kind[kind])} commits")
        step = max(1, len(examples) // max(1, most_examples))
        for example in examples[::step][:most_examples]:
            print(f"  {example}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository", type=Path, metavar="REPO")
    parser.add_argument("-n", type=int, metavar="COMMITS", help="how many of the last to replay")
    parser.add_argument("--examples", type=int, default=5, help="how many to print of each kind")
    arguments = parser.parse_args()
    try:
        repository = pygit2.Repository(str(arguments.repository))
    except pygit2.GitError:
        parser.error(f"{arguments.repository} is not a git repository")
    if repository.head_is_unborn:
        parser.error(f"{arguments.repository} has no commits")
    report(replay(repository, arguments.n), arguments.examples)


if __name__ == "__main__":
    main()
