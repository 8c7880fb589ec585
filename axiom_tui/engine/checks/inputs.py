"""What the checks look at: a manifest, its new bytes and the tree it would change."""

import secrets
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from itertools import tee
from posixpath import basename

from axiom_tui.engine.checks.findings import provider_error
from axiom_tui.model.bundle import Artifact, Bundle
from axiom_tui.model.change import Version, Versions
from axiom_tui.model.digests import PREFIX
from axiom_tui.model.errors import AxiomError, Code, coded
from axiom_tui.model.limits import MAX_PLAN_BYTES
from axiom_tui.model.report import Finding, Profile
from axiom_tui.store.fs.tree import Tree
from axiom_tui.store.store import Store
from axiom_tui.worktree.walk import walk

# For the whole run, not for each check: a plan may bring any number of checks.
TIME_LIMIT_SECONDS = 30
_NEVER_LISTED = {".git", ".axiom", "node_modules", "dist"}


class CheckInputs:
    is_written = False
    """Whether a scan found these changes, so that no bundle holds them."""
    profile: Profile
    """The one whose checks are running."""

    def __init__(self, bundle: Bundle, store: Store | None, tree: Versions | None) -> None:
        self.bundle = bundle
        self.manifest = bundle.manifest
        self.contents: Mapping[str, bytes] = {}
        self.unreadable: dict[str, str] = {}
        """Why the content of a path could not be read."""
        self.bytes_read = 0
        self.has_root = store is not None
        self.store = store
        self._listing: Iterator[str] | None = None
        self._tree = tree or {}
        self._deadline = time.monotonic() + TIME_LIMIT_SECONDS

    @property
    def declared_bytes(self) -> int:
        return sum(artifact.bytes or 0 for artifact in self.manifest.artifacts)

    @property
    def allow_repo(self) -> bool:
        return self.profile.facts.allow_repo

    @cached_property
    def salt(self) -> str:
        """The project's own, so that a waiver knows its secret again. Any, without a project."""
        return str(self.store.database.recall("salt")) if self.store else secrets.token_hex()

    def listing(self) -> Iterator[str]:
        """The repository's files, nearest the root first. They are read once, and on demand."""
        self._listing, files = tee(self._listing or self._walk())
        try:
            for path in files:
                self.require_time_left()
                yield path
        except Exception:
            self._listing = None  # or the next check would take half a listing for the whole
            raise

    def _walk(self) -> Iterator[str]:
        from axiom_tui.store.git.root_ignore import Ignore  # slow to load, and seldom needed

        tree = self.require_root()
        ignore = Ignore.of_root(tree)

        def skip(path: str, is_folder: bool) -> bool:
            self.require_time_left()
            return basename(path) in _NEVER_LISTED or ignore.matches(path, is_folder)

        # A listing only proves that a file is there, so a closed folder lets nothing through.
        found = walk(tree.root, skip, nearest_first=True, passes_over=PermissionError)
        return (each.path for each in found if each.is_file)

    def read_contents(self, known: Mapping[str, bytes]) -> None:
        """Read each new file once. Past the limit of a plan, which refuses it, read no more."""
        contents: dict[str, bytes] = {}
        self.contents = contents
        for artifact in self.manifest.artifacts:
            if artifact.op == "delete":
                continue
            try:
                content = known.get(artifact.path)
                if content is None:
                    content = self._content_of(artifact)
            except (AxiomError, OSError) as error:
                self.unreadable[artifact.path] = coded(error).message
                continue
            contents[artifact.path] = content
            self.bytes_read += len(content)
            if self.bytes_read > MAX_PLAN_BYTES:
                return

    def artifacts(self) -> Iterator[Artifact]:
        """Each artifact, for as long as there is time."""
        for artifact in self.manifest.artifacts:
            self.require_time_left()
            yield artifact

    def paths(self) -> Iterator[str]:
        return (artifact.path for artifact in self.artifacts())

    def written_paths(self) -> Iterator[str]:
        return (artifact.path for artifact in self.artifacts() if artifact.op != "delete")

    def unreadable_finding(self, predicate: str, path: str) -> Finding:
        message = self.unreadable[path]
        return provider_error(
            f"{predicate}.unreadable", predicate, Code.BLOB_MISSING, message, path
        )

    def exists(self, path: str) -> bool:
        if path in self._tree:
            return self._tree[path] is not None
        return self.require_root().exists(path)

    def version(self, path: str) -> Version | None:
        return self._tree[path] if path in self._tree else self.require_root().version(path)

    def replaced_content(self, path: str) -> bytes:
        """What the path holds today. Nothing, if that cannot be known."""
        with suppress(AxiomError, OSError):
            return self.require_root().read(path) or b""
        return b""

    def require_root(self) -> Tree:
        if self.store is None:
            message = "It reads the repository, and no root was given. Check again with a root."
            raise AxiomError(Code.FACT_DISABLED, message)
        return self.store.tree

    def require_time_left(self) -> None:
        if time.monotonic() > self._deadline:
            message = f"The checks took over {TIME_LIMIT_SECONDS} s. Use fewer or simpler ones."
            raise AxiomError(Code.PROVIDER_FAILED, message)

    def _content_of(self, artifact: Artifact) -> bytes:
        if self.store:
            return self.store.bundles.content(self.bundle, artifact)
        if blob := self.bundle.blobs.get(f"{PREFIX}{artifact.sha256}"):
            return blob.content()
        message = f"The content of {artifact.path} is not in the bundle. Check again with a root."
        raise AxiomError(Code.BLOB_MISSING, message, artifact.path)
