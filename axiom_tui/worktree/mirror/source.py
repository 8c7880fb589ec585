"""Reading the real repository, of any layout and ref format."""

import errno
import os
import time
from pathlib import Path
from typing import NamedTuple, TypedDict

from axiom_tui.store.data_path import checkout_around
from axiom_tui.store.git.run import git, git_list, git_text

STASH = "refs/stash"
SYMBOLIC = "ref: "
UNFINISHED = ("MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "rebase-merge", "rebase-apply")
"""While one of these is in git's folder, the checkout is in the middle of something."""

_SECOND = 1_000_000_000
_CLOCK_TICK = _SECOND // 50

Stamps = dict[str, list[int]]
"""By absolute path, what a stat shows of a change. Empty for what is absent."""


class Checkout(NamedTuple):
    top: Path
    own: Path
    shared: Path
    """The git folder that all worktrees share. It is `own` for the main one."""


class Position(TypedDict):
    head: str
    """As the file `HEAD` has it: a commit, or `ref: ` and a branch."""
    commit: str
    """Empty on a branch that has none yet."""
    refs: dict[str, str]
    stashes: list[str]
    """The lines of their reflog without the first field, oldest first."""
    shallow: list[str]
    """The commits whose parents are left out."""


def checkout_at(folder: Path) -> Checkout | None:
    """The nearest one, which may start above the folder."""
    found = checkout_around(str(folder))
    return Checkout(*map(Path, found)) if found else None


def ask(folder: Path, *arguments: str, stdin: bytes = b"") -> str:
    """For a command that fails only if the repository is damaged or the disk is full."""
    answer = git(folder, *arguments, stdin=stdin)
    if answer is None:
        raise OSError(errno.EIO, f"git {arguments[0]} failed", str(folder))
    return os.fsdecode(answer).removesuffix("\n")


def position_of(checkout: Checkout) -> Position | None:
    """None if git cannot read the repository."""
    top = checkout.top
    listing = git(top, "for-each-ref", "--format=%(HEAD) %(refname) %(objectname) %(symref)")
    if listing is None:
        return None
    refs, branch = {}, ""
    for line in os.fsdecode(listing).split("\n")[:-1]:
        name, commit, other = line[2:].split(" ")
        refs[name] = SYMBOLIC + other if other else commit
        if line[0] == "*":
            branch = name
    if branch := branch or git_text(top, "symbolic-ref", "--quiet", "HEAD"):
        head, commit = SYMBOLIC + branch, refs.get(branch, "")
    else:
        head = commit = ask(top, "rev-parse", "--verify", "HEAD")
    stashes = reflog_of(top, STASH) if refs.pop(STASH, None) else []
    file = checkout.shared / "shallow"
    shallow = file.read_text().split() if file.exists() else []
    return Position(head=head, commit=commit, refs=refs, stashes=stashes, shallow=shallow)


def reflog_of(top: Path, name: str) -> list[str]:
    options = "--walk-reflogs", "--no-show-signature", "-z", "--date=raw"
    lines = []
    for entry in git_list(top, "log", *options, "--format=%H %gn <%ge>%n%gd%n%gs", name, "--"):
        commit_and_person, selector, message = entry.split("\n", 2)
        moment = selector.rpartition("{")[2].removesuffix("}")
        lines.append(f"{commit_and_person} {moment}\t{message}")
    return lines[::-1]


def stamps_of(checkout: Checkout) -> Stamps:
    """git moves a ref by renaming a file, so the folders of refs stand for all that is in them."""
    paths = [checkout.own / name for name in ("HEAD", *UNFINISHED)]
    paths += [checkout.shared / name for name in ("packed-refs", "logs/refs/stash", "shallow")]
    stamps = {str(path): _stamp(str(path)) for path in paths}
    for own in {checkout.own, checkout.shared}:
        for path in (f"{own}/reftable/tables.list", f"{own}/refs"):
            stamps[path] = _stamp(path)
        # Each is stamped before it is listed, or a folder made in between would never be watched.
        for parent, names, _ in os.walk(f"{own}/refs"):
            stamps |= {f"{parent}/{name}": _stamp(f"{parent}/{name}") for name in names}
    newest = max((stamp[-1] for stamp in stamps.values() if stamp), default=0)
    # A second change within one tick of the file system's clock would leave the same stamp.
    age = time.time_ns() - newest
    if newest % _SECOND == 0 and age < 2 * _SECOND:
        return {}
    if 0 <= age < _CLOCK_TICK:
        time.sleep((_CLOCK_TICK - age) / _SECOND)
    return stamps


def are_current(stamps: Stamps) -> bool:
    return bool(stamps) and all(_stamp(path) == stamp for path, stamp in stamps.items())


def _stamp(path: str) -> list[int]:
    try:
        status = os.stat(path)
    except OSError:
        return []
    return [status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns]
