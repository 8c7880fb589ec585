"""The commits that lead to HEAD since some moment, and the files that each changed."""

import os
from collections.abc import Container, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from axiom_tui.store.git.objects import Entry
from axiom_tui.store.git.run import git_output, git_text


class RecentCommit(NamedTuple):
    id: str
    parent: str | None
    authored_at: int
    committed_at: int


class Recent(NamedTuple):
    boundary: str | None
    """The newest commit that is left out."""
    commits: list[RecentCommit]
    """Each after its parents."""


@lru_cache(maxsize=8)
def recent_commits(top: Path, head: str, start: str | None, since: int) -> Recent:
    """Without the ancestors of `start` from before `since`. If it is gone, HEAD stands in."""
    latest_before = "rev-list", "-1", f"--min-age={max(since - 1, 0)}"
    is_known = start and git_text(top, "rev-parse", "--quiet", "--verify", f"{start}^{{commit}}")
    boundary = git_text(top, *latest_before, is_known or head, "--") or None
    listing = "rev-list", "--topo-order", "--reverse", "--format=%at %ct %P"
    lines = git_output(top, *listing, head, *([f"^{boundary}"] if boundary else []), "--")
    rows = [line.split() for line in lines.decode().splitlines()]
    commits = [
        RecentCommit(heading[1], next(iter(facts[2:]), None), int(facts[0]), int(facts[1]))
        for heading, facts in zip(rows[::2], rows[1::2], strict=True)
    ]
    return Recent(boundary, commits)


@lru_cache(maxsize=8)
def fork_points(top: Path, head: str, commits: frozenset[str]) -> dict[str, str]:
    """For each commit that HEAD has left behind, its nearest ancestor that HEAD still has."""
    if not commits:
        return {}
    question = "".join(f"{each}\n" for each in (*commits, f"^{head}")).encode()
    listing = "rev-list", "--parents", "--topo-order", "--reverse", "--ignore-missing", "--stdin"
    forks: dict[str, str] = {}
    for line in git_output(top, *listing, stdin=question).decode().splitlines():
        commit, parent, *_ = *line.split(), ""
        forks[commit] = forks.get(parent, parent)
    return forks


Transitions = dict[str, tuple[Entry | None, Entry | None]]
"""By path, what a commit's first parent has there and what the commit has."""


def transitions_of(
    top: Path, commits: Sequence[RecentCommit], paths: Container[str]
) -> dict[str, Transitions]:
    found: dict[str, Transitions] = {each.id: {} for each in commits}
    if not commits:
        return found
    question = "".join(f"{each.id} {each.parent or ''}".strip() + "\n" for each in commits)
    options = "--stdin", "-r", "-z", "--raw", "--root", "--no-renames", "--no-abbrev"
    answer = git_output(top, "diff-tree", *options, stdin=question.encode())
    fields, commit = iter(os.fsdecode(answer).split("\0")[:-1]), ""
    for field in fields:
        if not field.startswith(":"):
            commit = field.strip()
        elif (path := next(fields)) in paths:
            old_mode, new_mode, old, new, _ = field[1:].split()
            found[commit][path] = _entry(old_mode, old), _entry(new_mode, new)
    return found


def _entry(mode: str, blob: str) -> Entry | None:
    return Entry(int(mode, 8), blob) if int(mode, 8) else None
