"""From a file as it is in the working tree to the file as `git add` would store it."""

import os
import re
import tempfile
from collections.abc import Iterable
from functools import cached_property

from axiom_tui.diff.git_patch import Blob
from axiom_tui.model.change import LINK_MODE, Version
from axiom_tui.store.git.run import git_list, git_output
from axiom_tui.store.git.work.repository import Repository

_PLAIN = 0o100644
_BY_GIT = ("filter", "ident", "working-tree-encoding")
_ATTRIBUTES = (*_BY_GIT, "text", "crlf", "eol")
_OFF = ("false", "no", "off", "0")
_NEVER_IN_TEXT = re.compile(rb"\0|\r(?!\n)")
_PRINTABLE = bytes(each for each in range(256) if each > 31 and each != 127) + b"\b\t\x1b\f\r\n"


class Cleaner:
    """Paths are git's. Line endings are converted here, since git takes a process for each file."""

    def __init__(self, repository: Repository) -> None:
        self._top = repository.top
        self._attributes: dict[str, dict[str, str]] = {}

    def prepare(self, paths: Iterable[str]) -> None:
        """Read the attributes of many paths at once."""
        new = [path for path in paths if path not in self._attributes]
        if not new:
            return
        question = b"".join(os.fsencode(path) + b"\0" for path in new)
        answer = git_output(self._top, "check-attr", "-z", "--stdin", *_ATTRIBUTES, stdin=question)
        fields = os.fsdecode(answer).split("\0")[:-1]
        self._attributes |= {path: {} for path in new}
        for path, name, value in zip(fields[::3], fields[1::3], fields[2::3], strict=True):
            if value != "unspecified":
                self._attributes[path][name] = value

    def clean(self, path: str, version: Version, content: bytes, stored: Blob | None) -> Blob:
        """`stored` is what git has at the path so far."""
        mode = self.mode_of(version, stored)
        if mode == LINK_MODE:
            return Blob(content, mode)
        self.prepare([path])
        attributes = self._attributes[path]
        if any(attributes.get(name, "unset") != "unset" for name in _BY_GIT):
            return Blob(self._cleaned_by_git(path, content), mode)
        if b"\r\n" in content and self._converts(attributes, content, stored):
            content = content.replace(b"\r\n", b"\n")
        return Blob(content, mode)

    def mode_of(self, version: Version, stored: Blob | None) -> int:
        if version.is_link or self._is_on("core.filemode", by_default=True):
            return Blob.of(version, b"").mode
        return stored.mode if stored and stored.mode != LINK_MODE else _PLAIN

    def _converts(self, attributes: dict[str, str], content: bytes, stored: Blob | None) -> bool:
        text = attributes.get("text") or attributes.get("crlf") or ("eol" in attributes and "set")
        if text in ("set", "input", "unset"):
            return text != "unset"
        if text != "auto" and not self._is_on("core.autocrlf", by_default=False):
            return False
        # Unless it is told that a file is text, git leaves one alone that it has with CRLF.
        has_crlf = stored and b"\r\n" in stored.content and _is_text(stored.content)
        return _is_text(content) and not has_crlf

    def _cleaned_by_git(self, path: str, content: bytes) -> bytes:
        """Git gives the result only as an object, which must stay out of the repository."""
        with tempfile.TemporaryDirectory(prefix="axiom-tui-") as objects:
            apart = {"GIT_OBJECT_DIRECTORY": objects}
            storing = "-c", "core.safecrlf=false", "hash-object", "-w", "--stdin", f"--path={path}"
            blob = git_output(self._top, *storing, stdin=content, env=apart).decode().strip()
            return git_output(self._top, "cat-file", "blob", blob, env=apart)

    def _is_on(self, setting: str, by_default: bool) -> bool:
        value = self._settings.get(setting)
        return by_default if value is None else value.lower() not in _OFF

    @cached_property
    def _settings(self) -> dict[str, str]:
        found = git_list(self._top, "config", "-z", "--get-regexp", r"^core\.(filemode|autocrlf)$")
        return dict(each.partition("\n")[::2] for each in found)


def _is_text(content: bytes) -> bool:
    """As git guesses it."""
    unprintable = len(content.removesuffix(b"\x1a").translate(None, _PRINTABLE))
    printable = len(content) - unprintable - content.count(b"\r") - content.count(b"\n")
    return not _NEVER_IN_TEXT.search(content) and printable // 128 >= unprintable
