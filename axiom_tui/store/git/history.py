"""The versions of a file that git's commits hold. Nothing here runs git or writes to it."""

import threading
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from axiom_tui.model.digests import sha256_hex
from axiom_tui.model.limits import MAX_FILE_BYTES
from axiom_tui.store.git.repo import open_repository

if TYPE_CHECKING:
    import pygit2


class GitHistory:
    def __init__(self, root: Path) -> None:
        self._root = root
        self._guard = threading.Lock()
        self._tips: set[pygit2.Oid] = set()
        self._trees: list[pygit2.Oid] = []

    def find(self, path: str, sha256: str) -> bytes | None:
        """The content with this hash, if that path had it in any commit of any branch or tag."""
        repository = open_repository(self._root)
        if repository is None:
            return None
        import pygit2

        with suppress(pygit2.GitError, KeyError, OSError):  # a shallow or damaged repository
            for content in self._versions(repository, path, self._all_trees(repository)):
                if sha256_hex(content) == sha256:
                    return content
        return None

    def at_head(self, paths: Iterable[str]) -> dict[str, bytes | None]:
        """Each path's committed content. Empty without a commit."""
        repository = open_repository(self._root)
        if repository is None:
            return {}
        import pygit2

        try:
            head = [repository.head.peel(pygit2.Tree).id]
            return {path: next(self._versions(repository, path, head), None) for path in paths}
        except (pygit2.GitError, KeyError, OSError):
            return {}

    def _all_trees(self, repository: "pygit2.Repository") -> list["pygit2.Oid"]:
        import pygit2

        tips = set()
        for name in ["HEAD", *repository.references]:
            with suppress(pygit2.GitError, KeyError, ValueError):  # unborn, or not a commit
                tips.add(repository.references[name].peel(pygit2.Commit).id)
        with self._guard:
            if tips != self._tips:
                walker = repository.walk(None, pygit2.enums.SortMode.TIME)
                for tip in tips:
                    walker.push(tip)
                self._trees, self._tips = [commit.tree_id for commit in walker], tips
            return self._trees

    def _versions(
        self, repository: "pygit2.Repository", path: str, trees: list["pygit2.Oid"]
    ) -> Iterator[bytes]:
        import pygit2

        inside = (self._root / path).relative_to(Path(repository.workdir or self._root).resolve())
        seen = set()
        for tree_id in trees:
            tree = repository[tree_id].peel(pygit2.Tree)
            blob = tree[inside.as_posix()] if inside.as_posix() in tree else None  # noqa: SIM401
            if not isinstance(blob, pygit2.Blob) or blob.id in seen:
                continue
            seen.add(blob.id)
            if blob.size <= MAX_FILE_BYTES:
                yield blob.data
                yield blob.data.replace(b"\n", b"\r\n")  # as `core.autocrlf` checks it out
