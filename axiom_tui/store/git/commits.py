"""Commits, and which of them a range holds."""

import re
from pathlib import Path
from typing import NamedTuple

from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.store.git.objects import Objects, missing_history, stored_output


class Commit(NamedTuple):
    id: str
    tree: str
    parents: tuple[str, ...]
    author: str
    message: str
    signature: str
    """The first line of its signature, which names the kind. Empty if it has none."""

    @property
    def subject(self) -> str:
        return self.message.lstrip("\r\n").partition("\n")[0].removesuffix("\r")


_START = re.compile(rb"tree (\w+)\n((?:parent \w+\n)*)")
"""git reads a tree and parents only here, whatever later lines say."""


def read_commit(objects: Objects, name: str) -> Commit:
    found, text = objects.commit(name)
    header, _, message = text.partition(b"\n\n")
    start = _START.match(text)
    if start is None:
        raise AxiomError(Code.GIT_FAILED, f"The commit {found} is malformed. `git fsck` says how.")
    fields = dict(line.partition(b" ")[::2] for line in reversed(header.split(b"\n")))
    encoding = fields.get(b"encoding", b"utf-8").decode(errors="replace")
    name_and_email = b"".join(fields.get(b"author", b"").partition(b">")[:2])
    signature = fields.get(b"gpgsig") or fields.get(b"gpgsig-sha256", b"")
    return Commit(
        id=found,
        tree=start[1].decode().lower(),
        parents=tuple(start[2].decode().lower().split()[1::2]),
        author=_decoded(name_and_email, encoding),
        message=_decoded(message, encoding),
        signature=signature.decode(errors="replace"),
    )


def _decoded(text: bytes, encoding: str) -> str:
    """Our trailers are ASCII, so an encoding that reads ASCII otherwise could hide or forge one."""
    try:
        decoded = text.decode(encoding)
        if decoded.encode(encoding) == text and "Axiom\n".encode(encoding) == b"Axiom\n":
            return decoded
    except (LookupError, ValueError):
        pass
    return text.decode(errors="backslashreplace")


def parent_tree(objects: Objects, commit: Commit) -> str | None:
    """That of its first parent. None for a root commit."""
    return read_commit(objects, commit.parents[0]).tree if commit.parents else None


def is_shallow(folder: Path) -> bool:
    return stored_output(folder, "rev-parse", "--is-shallow-repository").strip() == "true"


def commit_ids(folder: Path, revisions: str) -> list[str]:
    """What a revision or a range stands for. An id with `^` before it is one to leave out."""
    unknown = AxiomError(
        Code.INVALID_INPUT,
        f"'{revisions}' names no commit or range in this repository. "
        "Check the spelling, and that it was fetched.",
    )
    if not revisions or revisions.startswith("-"):
        raise unknown
    try:
        names = stored_output(folder, "rev-parse", revisions, "--").split()[:-1]
        commits = [f"{name}^{{commit}}" for name in names]
        return stored_output(folder, "rev-parse", *commits, "--").split()[:-1]
    except AxiomError as error:
        raise (missing_history(f"'{revisions}'") if is_shallow(folder) else unknown) from error


def commits_in(folder: Path, objects: Objects, ids: list[str]) -> list[Commit]:
    """The newest first, for what `commit_ids` gave."""
    commits = []
    listing = stored_output(folder, "rev-list", "--topo-order", "--parents", *ids, "--")
    for found, *parents in map(str.split, listing.splitlines()):
        commit = read_commit(objects, found)
        if set(parents) != set(commit.parents):  # git shows a shallow clone's oldest as a root
            raise missing_history(f"the history before {found[:12]}")
        commits.append(commit)
    return commits
