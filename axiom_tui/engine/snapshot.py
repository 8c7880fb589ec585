"""A RepoSnapshot: a root's files with their sizes, modes and hashes, under one digest."""

import os
import re
import stat
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from posixpath import basename
from typing import Annotated, Literal

from pydantic import Field

from axiom_tui.engine.checks.globs import GlobSet
from axiom_tui.model.digests import canonical_digest
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.model.json_text import well_formed
from axiom_tui.model.limits import MIB
from axiom_tui.model.paths import path_errors
from axiom_tui.model.wire import (
    API_VERSION,
    ApiVersion,
    Count,
    Digest,
    Hex,
    Mode,
    Omittable,
    Positive,
    RelPath,
    Text,
    Wire,
)
from axiom_tui.store.fs.nofollow import is_link
from axiom_tui.store.fs.tree import Tree
from axiom_tui.store.git.root_ignore import Ignore
from axiom_tui.worktree.walk import walk

_SKIPPED_NAMES = {".git", ".axiom"}
_LEAVES_THE_ROOT = re.compile(r"^[/\\]|^[A-Za-z]:|(?:^|[/\\])\.\.(?:[/\\]|\Z)")
# A snapshot's globs have only *, ** and ?, so `app/[id]/**` means that very folder.
_OTHER_GLOB_SYNTAX = re.compile(r"[][{}()!+@|\\]")

_Entry = tuple[str, os.stat_result]


class SnapshotOptions(Wire):
    include: list[Text] = Field(default_factory=list)
    exclude: list[Text] = Field(default_factory=list)
    max_files: Annotated[int, Field(gt=0, le=50_000)] = 20_000
    max_bytes: Positive = 64 * MIB
    respect_gitignore: bool = True
    with_content_digest: bool = True


class SnapshotFile(Wire):
    path: RelPath
    bytes: Count
    sha256: Omittable[Hex] = None
    mode: Mode
    kind: Literal["file", "symlink"]


class SnapshotCounts(Wire):
    files: Count
    bytes: Count


class SnapshotBody(Wire):
    files: list[SnapshotFile]
    truncated: bool
    counts: SnapshotCounts


class SnapshotRoot(Wire):
    kind: Literal["relative"]


class RepoSnapshot(Wire):
    api_version: ApiVersion
    kind: Literal["RepoSnapshot"]
    root: SnapshotRoot
    snapshot_digest: Digest
    body: SnapshotBody


def take_snapshot(tree: Tree, options: SnapshotOptions) -> RepoSnapshot:
    body = _body(tree, options)
    return RepoSnapshot(
        api_version=API_VERSION,
        kind="RepoSnapshot",
        root=SnapshotRoot(kind="relative"),
        snapshot_digest=canonical_digest(body.to_wire()),
        body=body,
    )


def _body(tree: Tree, options: SnapshotOptions) -> SnapshotBody:
    files: list[SnapshotFile] = []
    total, truncated = 0, False
    for path, status in _selected(tree, options):
        content = _link_target(tree, path) if is_link(status) else (path, status)
        size = content[1].st_size if content else 0
        if len(files) == options.max_files or total + size > options.max_bytes:
            truncated = True
            break
        total += size
        sha256 = _hash(tree, content[0]) if content and options.with_content_digest else None
        mode: Mode = "0755" if content and content[1].st_mode & stat.S_IXUSR else "0644"
        kind: Literal["file", "symlink"] = "symlink" if is_link(status) else "file"
        files.append(SnapshotFile(path=path, bytes=size, sha256=sha256, mode=mode, kind=kind))
    counts = SnapshotCounts(files=len(files), bytes=total)
    return SnapshotBody(files=files, truncated=truncated, counts=counts)


def _selected(tree: Tree, options: SnapshotOptions) -> Iterator[_Entry]:
    """Files and links in the order of their paths, so that a limit can end the walk early."""
    include, exclude = _globs(options.include), _globs(options.exclude)
    ignore = Ignore.of_root(tree) if options.respect_gitignore else Ignore()

    def skip(path: str, is_folder: bool) -> bool:
        is_listed = basename(path) not in _SKIPPED_NAMES and is_valid(path)
        return not is_listed or ignore.matches(path, is_folder)

    for found in walk(tree.root, skip, passes_over=PermissionError):
        is_wanted = not options.include or include.matches(found.path)
        if not found.is_folder and is_wanted and not exclude.matches(found.path):
            status = tree.stat(found.path)
            if status and (is_link(status) or stat.S_ISREG(status.st_mode)):
                yield found.path, status


def is_valid(path: str) -> bool:
    """Whether a plan could name it."""
    try:
        return not path_errors(well_formed(path))
    except ValueError:
        return False


def _link_target(tree: Tree, path: str) -> _Entry | None:
    """The regular file inside the root that the link leads to."""
    with suppress(OSError, ValueError):  # dangling, a loop, or outside the root
        real = Path(os.path.realpath(tree.root / path, strict=True))
        target = real.relative_to(tree.root.resolve()).as_posix()
        status = tree.stat(target)
        if status and stat.S_ISREG(status.st_mode):
            return target, status
    return None


def _hash(tree: Tree, path: str) -> str | None:
    try:
        version = tree.version(path)
    except PermissionError:
        return None
    return version.sha256 if version else None


def _globs(globs: list[str]) -> GlobSet:
    for glob in globs:
        if _LEAVES_THE_ROOT.search(glob):
            message = f"The glob {glob[:100]} leaves the root. Make it relative, without `..`."
            raise AxiomError(Code.CONTAINMENT, message)
    escaped = [_OTHER_GLOB_SYNTAX.sub(r"\\\g<0>", glob) for glob in globs]
    try:
        return GlobSet(escaped, ignore_case=False)
    except AxiomError as error:
        raise AxiomError(Code.INVALID_INPUT, error.message) from error
