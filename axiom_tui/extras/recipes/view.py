"""The files that a recipe sees: those of the tree, with a waiting plan's laid over them."""

from collections.abc import Callable
from itertools import islice
from typing import NamedTuple

from axiom_tui.diff.side import Side
from axiom_tui.engine.compile.draft import Files
from axiom_tui.engine.snapshot import is_valid
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.model.limits import MIB
from axiom_tui.model.paths import PATH_ERROR_TEXT, parents_of, path_errors, require_writable_paths
from axiom_tui.review.privacy.private_files import Privacy
from axiom_tui.review.privacy.redaction import redacted_file
from axiom_tui.store.fs.tree import Tree
from axiom_tui.worktree.walk import walk

_LARGEST_FILE = 8 * MIB
_MOST_LISTED = 50_000


class TextFile(NamedTuple):
    lines: list[str]
    encoding: str
    crlf: bool
    redacted: bool


class FileList(NamedTuple):
    paths: list[str]
    truncated: bool


class View:
    """No private file is in it, and no credential. `checkpoint` raises once the work must stop."""

    def __init__(
        self, tree: Tree, planned: Files, privacy: Privacy, checkpoint: Callable[[], None]
    ) -> None:
        self.tree = tree
        self.privacy = privacy
        self.checkpoint = checkpoint
        self._planned = planned
        self._written = [path for path, file in planned.items() if file]
        self._planned_folders = {folder for path in self._written for folder in parents_of(path)}

    def require_public(self, path: str, is_folder: bool) -> None:
        if reason := self.privacy.reason_to_hide(path, is_folder):
            message = (
                f"{path or 'This root'} {reason}, so this server does not read it. "
                "Ask your user for what you need from it."
            )
            raise AxiomError(Code.UNSUPPORTED_OP, message, path)

    def text(self, path: str) -> TextFile:
        """Without a byte order mark or line endings."""
        if self.is_folder(path):
            message = f"{path or '.'} is a folder. List it with a glob step."
            raise AxiomError(Code.TARGET_TYPE, message, path)
        self.require_public(path, is_folder=False)
        side = Side(self._content(path))
        if side.binary:
            message = f"{path} is binary. axiom_repo_snapshot gives its size and hash."
            raise AxiomError(Code.UNSUPPORTED_OP, message, path)
        content = _plain(side)
        earlier = _plain(Side(self.tree.read(path))) if path in self._planned else b""
        shown = redacted_file(content, earlier)
        lines = shown.decode(errors="replace").removesuffix("\n").split("\n") if shown else []
        return TextFile(lines, side.encoding, side.newline == "CRLF", redacted=shown != content)

    def is_folder(self, path: str) -> bool:
        return path in self._planned_folders or self.tree.is_folder(path)

    def files_under(self, folder: str) -> FileList:
        """Sorted."""
        self.require_public(folder, is_folder=True)
        found = walk(self.tree.root, self._skips, folder, passes_over=PermissionError)
        files = (each.path for each in found if each.is_file)
        stored = list(islice(files, _MOST_LISTED + 1)) if self.tree.is_folder(folder) else []
        paths = [path for path in stored[:_MOST_LISTED] if path not in self._planned]
        for path in self._written:
            is_inside = not folder or path.startswith(f"{folder}/")
            if is_inside and not self.privacy.hides(path):
                paths.append(path)
        return FileList(sorted(paths), len(stored) > _MOST_LISTED)

    def _skips(self, path: str, is_folder: bool) -> bool:
        self.checkpoint()
        return not is_valid(path) or _is_reserved(path) or self.privacy.hides(path, is_folder)

    def _content(self, path: str) -> bytes:
        if path in self._planned:
            file = self._planned[path]
            content = file.content if file else None
        else:
            content = self._stored(path)
        if content is None:
            message = f"{path} does not exist. Find it with a glob step."
            raise AxiomError(Code.NOT_FOUND, message, path)
        if len(content) > _LARGEST_FILE:
            raise _too_large(path)
        return content

    def _stored(self, path: str) -> bytes | None:
        try:
            return self.tree.read(path, _LARGEST_FILE)
        except AxiomError as error:
            if error.code == Code.BLOB_TOO_LARGE:
                raise _too_large(path) from error
            raise


def readable_path(given: str) -> str:
    """The path in its plain form. The root is `""`."""
    if given in ("", ".", "./"):
        return ""
    path = given.removeprefix("./").removesuffix("/")
    if problems := path_errors(path):
        message = (
            f"The path {given[:200]} {PATH_ERROR_TEXT[problems[0]]}. Give one inside the root."
        )
        raise AxiomError(problems[0], message)
    if _is_reserved(path):
        message = (
            f"{path} is reserved: .git and .axiom cannot be read. "
            "For past plans, use axiom_context_recover."
        )
        raise AxiomError(Code.PATH_RESERVED_DIR, message, path)
    return path


def _plain(side: Side) -> bytes:
    return b"".join(side.lines).replace(b"\r\n", b"\n")


def _is_reserved(path: str) -> bool:
    """The rule for writes knows every spelling by which a file system opens those folders."""
    try:
        require_writable_paths([path])
    except AxiomError:
        return True
    return False


def _too_large(path: str) -> AxiomError:
    message = f"{path} is over {_LARGEST_FILE // MIB} MiB. Read it with a tool of your own."
    return AxiomError(Code.BLOB_TOO_LARGE, message, path)
