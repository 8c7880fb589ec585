"""What the parsing process is asked, and what it answers."""

import codecs
from typing import NamedTuple


class Source(NamedTuple):
    path: str
    language: str
    data: bytes

    @property
    def text(self) -> str:
        """Without a byte order mark, and with the lines that the diff shows."""
        is_utf_16 = self.data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        text = self.data.decode("utf-16" if is_utf_16 else "utf-8-sig", "replace")
        return text.replace("\r\n", "\n")


class Request(NamedTuple):
    """A side is None if the file is absent there, or in no language that we parse."""

    old: Source | None
    new: Source | None


class ParseError(NamedTuple):
    line: int
    reason: str


class Skip(NamedTuple):
    line: int
    conditional: bool


class Case(NamedTuple):
    """One test."""

    scope: tuple[str, ...]
    """The names of the classes, modules or `describe` blocks around it."""
    name: str
    line: int
    skips: tuple[Skip, ...]
    assertions: tuple[str, ...]
    """Their text, without white space."""
    calls: frozenset[str]
    words: frozenset[str]
    """The names and numbers in all of it but its own name."""


class Outline(NamedTuple):
    """The tests of a file."""

    cases: tuple[Case, ...] = ()
    focused: tuple[tuple[str, int], ...] = ()
    """The name and line of each test or group that is marked `.only`."""
    comments: tuple[tuple[str, int], ...] = ()
    """The text and first line of each."""
    helper_assertions: frozenset[str] = frozenset()
    """Those of the functions that a test uses."""


class Reply(NamedTuple):
    error: ParseError | None = None
    """Only one that the change brings."""
    old_tests: Outline = Outline()
    new_tests: Outline = Outline()
