"""What git says about the person and the checkout. Nothing here runs git or writes to it."""

import getpass
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    import pygit2


class Checkout(NamedTuple):
    branch: str | None = None
    commit: str | None = None


def open_repository(root: Path) -> "pygit2.Repository | None":
    if not any((folder / ".git").exists() for folder in (root, *root.parents)):
        return None
    import pygit2  # takes 50 ms

    try:
        return pygit2.Repository(root)
    except pygit2.GitError:
        return None


def checkout_of(root: Path) -> Checkout:
    try:
        inode = (root / ".git").stat().st_ino
    except OSError:
        repository = open_repository(root)
    else:
        repository = _kept_open(root, inode)
    if repository is None:
        return Checkout()
    import pygit2

    try:
        head = repository.references["HEAD"].target
        commit = None if repository.head_is_unborn else str(repository.head.target)
    except (KeyError, pygit2.GitError):  # a damaged repository must not stop a recovery
        return Checkout()
    return Checkout(head.removeprefix("refs/heads/") if isinstance(head, str) else None, commit)


@lru_cache(maxsize=1)
def _kept_open(root: Path, inode: int) -> "pygit2.Repository | None":
    """References are read afresh at each use. The inode tells a `.git` that was replaced."""
    return open_repository(root)


def person_at(root: Path) -> str:
    """The git identity, else the login name."""
    import pygit2

    repository = open_repository(root)
    try:
        config = repository.config if repository else pygit2.Config.get_global_config()
    except (OSError, pygit2.GitError):
        return getpass.getuser()
    name, email = (config[key] if key in config else "" for key in ("user.name", "user.email"))  # noqa: SIM401
    return f"{name} <{email}>" if name and email else name or email or getpass.getuser()


def uncommitted_paths(root: Path) -> list[str]:
    """Changed, staged or new, outside `.axiom/`. Nothing where there is no repository."""
    repository = open_repository(root)
    changed = repository.status() if repository else {}
    return sorted(path for path in changed if ".axiom" not in path.split("/"))
