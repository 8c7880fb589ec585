"""What git says about the person and the checkout. Nothing here runs git or writes to it."""

import getpass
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
    repository = open_repository(root)
    if repository is None:
        return Checkout()
    head = repository.references["HEAD"].target
    branch = head.removeprefix("refs/heads/") if isinstance(head, str) else None
    return Checkout(branch, None if repository.head_is_unborn else str(repository.head.target))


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
