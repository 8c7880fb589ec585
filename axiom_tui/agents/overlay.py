"""Edits played out in memory, to find what the files would end up holding."""

import codecs
from collections.abc import Callable
from pathlib import Path

from axiom_tui.engine.compile.draft import Draft, File, draft_of
from axiom_tui.model.change import Versions
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.model.paths import PATH_ERROR_TEXT, path_errors
from axiom_tui.store.fs.tree import Tree


class Overlay:
    """Each edit sees the ones before it. The disk is only read."""

    def __init__(self, root: Path) -> None:
        self._tree = Tree(root)
        self._base: Versions = {}
        self._on_disk: dict[str, File | None] = {}
        self._files: dict[str, File | None] = {}

    def current(self, path: str) -> File | None:
        if path in self._files:
            return self._files[path]
        if path not in self._on_disk:
            self._read(path)
        return self._on_disk[path]

    def content(self, path: str) -> bytes:
        """Of a file that must exist."""
        file = self.current(path)
        if file is None:
            message = f"{path} does not exist. Check the path, or give a new file's whole content."
            raise AxiomError(Code.NOT_FOUND, message, path)
        return file.content

    def write(self, path: str, content: bytes, executable: bool | None = None) -> None:
        earlier = self.current(path)
        if executable is None and earlier:
            executable = earlier.executable
        self._files[path] = File(content, executable)

    def delete(self, path: str) -> None:
        self.content(path)  # raises if there is nothing to delete
        self._files[path] = None

    def rewrite(self, path: str, change: Callable[[str], str]) -> None:
        """`change` sees a clean text. A BOM, and CRLF where every line has it, are put back."""
        content = self.content(path)
        encoding = "utf-8-sig" if content.startswith(codecs.BOM_UTF8) else "utf-8"
        text = decoded(content, path, encoding)
        if 0 < text.count("\r\n") == text.count("\n"):
            changed = with_crlf(change(text.replace("\r\n", "\n")))
        else:
            changed = change(text)
        self.write(path, encoded(changed, path, encoding))

    def draft(self, name: str, intent: str) -> Draft:
        return draft_of(name, intent, self._files, self._base)

    def _read(self, path: str) -> None:
        if problems := path_errors(path):
            raise AxiomError(problems[0], f"The path {path} {PATH_ERROR_TEXT[problems[0]]}.", path)
        found = self._tree.load(path)
        self._base[path] = found[0] if found else None
        self._on_disk[path] = File(found[1], found[0].executable) if found else None


def with_crlf(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\n", "\r\n")


def decoded(content: bytes, path: str, encoding: str = "utf-8") -> str:
    try:
        return content.decode(encoding)
    except UnicodeDecodeError as error:
        message = f"{path} is not UTF-8, so part of it cannot be edited. Write the whole file."
        raise AxiomError(Code.PATCH_PREIMAGE, message, path) from error


def encoded(text: str, path: str, encoding: str = "utf-8") -> bytes:
    try:
        return text.encode(encoding)
    except UnicodeEncodeError as error:
        message = f"The new text of {path} holds a lone surrogate, which UTF-8 cannot store."
        raise AxiomError(Code.INVALID_PLAN, message, path) from error
