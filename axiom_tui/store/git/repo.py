"""What git says about the person and the checkout. Nothing here writes to the repository."""

import getpass
import os
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from axiom_tui.model.paths import parents_of
from axiom_tui.model.wording import storable
from axiom_tui.store.data_path import checkout_around
from axiom_tui.store.fs.tree import Tree
from axiom_tui.store.git.run import git, git_list, git_text


class Checkout(NamedTuple):
    branch: str | None = None
    commit: str | None = None


def checkout_of(root: Path) -> Checkout:
    """Every decision asks, so git is run only once a file that could move HEAD has changed."""
    checkout = checkout_around(str(root))
    if checkout is None:
        return Checkout()
    own, common = Tree(Path(checkout[1])), Tree(Path(checkout[2]))
    head = os.fsdecode((own.root / "HEAD").read_bytes()).strip()
    shared = (head.removeprefix("ref: "), "packed-refs", "reftable/tables.list")
    stat_keys = head, own.stat_key("reftable/tables.list"), *map(common.stat_key, shared)
    return _checkout_at(root, stat_keys)


@lru_cache(maxsize=8)
def _checkout_at(root: Path, _stat_keys: object) -> Checkout:
    branch = git_text(root, "symbolic-ref", "--quiet", "HEAD").removeprefix("refs/heads/")
    commit = git_text(root, "rev-parse", "--quiet", "--verify", "HEAD")
    return Checkout(storable(branch) or None, commit or None)


def person_at(root: Path) -> str:
    """The git identity, else the login name."""
    found = git_list(root, "config", "-z", "--get-regexp", r"^user\.(name|email)$")
    settings = dict(storable(each).partition("\n")[::2] for each in found)
    name, email = settings.get("user.name"), settings.get("user.email")
    return f"{name} <{email}>" if name and email else name or email or getpass.getuser()


def uncommitted_paths(root: Path) -> list[str]:
    """Changed, staged or new, outside `.axiom/`. Nothing where there is no repository."""
    lines = git_list(root, "status", "--porcelain", "-z", "--no-renames", "--untracked-files=all")
    paths = (line[3:] for line in lines)
    return sorted(path for path in paths if ".axiom" not in path.split("/"))


def tracked_files(folder: Path) -> list[str]:
    return git_list(folder, "ls-files", "-z")


def tracked_paths(folder: Path) -> set[str]:
    """The tracked files, and the folders that lead to one."""
    files = tracked_files(folder)
    return {*files, *(parent for path in files for parent in parents_of(path))}


def ignored_among(root: Path, paths: Iterable[str]) -> set[str]:
    """By the rules alone, tracked or not."""
    question = b"".join(os.fsencode(path) + b"\0" for path in paths)
    answer = git(root, "check-ignore", "--no-index", "-z", "--stdin", stdin=question)
    return set(os.fsdecode(answer or b"").split("\0")[:-1])


def is_in_a_stash(root: Path, path: str) -> bool:
    """Whether a stash holds this untracked file."""
    stashes = git_text(root, "rev-list", "--walk-reflogs", "refs/stash").split()
    return any(git(root, "cat-file", "-e", f"{each}^3:./{path}") is not None for each in stashes)
