"""A repository that stands in for a project which is only a folder of a larger checkout."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from fnmatch import fnmatchcase
from pathlib import Path
from tempfile import TemporaryDirectory

from axiom_tui.store.fs.tree import Tree
from axiom_tui.store.git.ignore import read_rules
from axiom_tui.store.git.run import git, git_text
from axiom_tui.worktree.mirror.config import Setting, settings_of
from axiom_tui.worktree.mirror.objects import ALTERNATES, borrow_objects
from axiom_tui.worktree.mirror.source import SYMBOLIC, Checkout, Position, ask

_ABOUT_THE_WHOLE = re.compile(
    r"(?:remote|branch|submodule|index)\.|filter\.(?!lfs\.)"
    r"|core\.(?:sparse|hookspath)|extensions\.partialclone"
)
_USUAL_BRANCH = "refs/heads/main"


def is_tracked(folder: Path) -> bool:
    return bool(git(folder, "ls-files", "-z", "--", "."))


def tree_of(folder: Path) -> str:
    """HEAD's version of the folder. Empty if it has none."""
    return git_text(folder, "rev-parse", "--quiet", "--verify", "HEAD:./")


def settings_for_a_part(outer: Checkout) -> list[Setting]:
    return [each for each in settings_of(outer) if not _ABOUT_THE_WHOLE.match(each[0])]


@contextmanager
def stand_in(
    outer: Checkout, folder: Path, tree: str, parent: str = "", parents_tree: str = ""
) -> Iterator[tuple[Checkout, Position]]:
    """A passing repository with one commit of the tree, and the objects that its parent lacks."""
    with TemporaryDirectory(prefix="axiom-tui-git-") as name:
        top = Path(name).resolve()
        own = top / ".git"
        hashes = ask(folder, "rev-parse", "--show-object-format")
        ask(top, "init", "--quiet", "--template=", f"--object-format={hashes}")
        borrow_objects(outer.shared, Tree(own))
        tree = tree or ask(top, "mktree")
        commit = _commit(top, folder, tree, parent)
        ask(top, "read-tree", tree)
        options = "--objects", "--no-object-names", "--ignore-missing", "--missing=allow-any"
        known = [f"^{parents_tree}"] if parents_tree else []
        if objects := ask(top, "rev-list", *options, tree, *known):
            ask(top, "pack-objects", "-q", ".git/objects/pack/pack", stdin=f"{objects}\n".encode())
        (own / "objects" / ALTERNATES).unlink()
        _inherit_rules(outer, folder, own / "info")
        branch = git_text(folder, "symbolic-ref", "--quiet", "HEAD") or _USUAL_BRANCH
        position = Position(
            head=SYMBOLIC + branch, commit=commit, refs={branch: commit}, stashes=[], shallow=[]
        )
        yield Checkout(top, own, own), position


def _commit(top: Path, folder: Path, tree: str, parent: str) -> str:
    """Written out, since the parent is not here and the user may have set no name."""
    options = "-1", "--no-show-signature", "--format=%ct %h"
    moment, _, real = git_text(folder, "log", *options).partition(" ")
    signature = f"axiom-tui <axiom-tui@localhost> {moment or 0} +0000"
    lines = [f"tree {tree}", *([f"parent {parent}"] if parent else [])]
    lines += [f"author {signature}", f"committer {signature}", ""]
    lines.append(f"{folder.name} as of {real}" if real else folder.name)
    content = os.fsencode("\n".join(lines) + "\n")
    return ask(top, "hash-object", "-w", "-t", "commit", "--stdin", stdin=content)


def _inherit_rules(outer: Checkout, folder: Path, info: Path) -> None:
    """Without the rules from above, `git add -A` would take in all of `node_modules`."""
    above = [each for each in reversed(folder.parents) if each.is_relative_to(outer.top)]
    info.mkdir(exist_ok=True)
    for name, in_a_folder in (("exclude", ".gitignore"), ("attributes", ".gitattributes")):
        files = [(outer.top, outer.shared / "info" / name)]
        files += [(each, each / in_a_folder) for each in above]
        lines = [
            moved
            for base, file in files
            for line in os.fsdecode(read_rules(file)).splitlines()
            for moved in _seen_from(folder.relative_to(base).parts, line, name == "attributes")
        ]
        (info / name).write_bytes(os.fsencode("".join(f"{line}\n" for line in lines)))


def _seen_from(way: tuple[str, ...], line: str, has_attributes: bool) -> list[str]:
    """The lines that say the same in the folder at the end of the way."""
    words = line.split(maxsplit=1) if has_attributes else [line.rstrip()]
    if not words or "/" not in words[0].rstrip("/") or line.startswith("#"):
        return [line]
    pattern, *attributes = words
    sign = "!" if pattern.startswith("!") else ""
    ending = "/" if pattern.endswith("/") else ""
    rests = _rests(pattern.removeprefix("!").strip("/").split("/"), way)
    return [" ".join([f"{sign}/{rest}{ending}", *attributes]) for rest in rests]


def _rests(pattern: list[str], way: tuple[str, ...]) -> list[str]:
    """What is left of the pattern after each manner in which it can match the way."""
    if not pattern:
        return []
    if not way:
        return ["/".join(pattern)]
    if pattern[0] == "**":
        return _rests(pattern, way[1:]) + _rests(pattern[1:], way)
    return _rests(pattern[1:], way[1:]) if fnmatchcase(way[0], pattern[0]) else []
