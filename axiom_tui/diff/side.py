"""One version of a file, as the lines that a diff compares and shows."""

import codecs
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from contextlib import suppress
from io import BytesIO
from typing import Any
from zlib import crc32

PIECE_BYTES = 4096
LONG_LINE_BYTES = 1000
UTF_8 = "UTF-8"

_BINARY_SHARE = 0.05
_LANDMARK_BYTES = 16
_CONTROL_BYTES = bytes(byte for byte in [*range(0x20), 0x7F] if byte not in b"\t\n\f\r")
_UTF_16_BOMS = {codecs.BOM_UTF16_LE: "UTF-16LE", codecs.BOM_UTF16_BE: "UTF-16BE"}


class Side:
    """`lines` keep their endings. A very long line takes several entries, its pieces."""

    def __init__(self, data: bytes | None, as_text: bool = False, keep_bom: bool = False) -> None:
        self.present = data is not None
        self.size = len(data or b"")
        self.encoding, content = _as_utf_8(data or b"")
        self.binary = not as_text and _is_binary(content)
        if self.binary:
            self.encoding, content = UTF_8, b""
        if not keep_bom:
            content = content.removeprefix(codecs.BOM_UTF8)
        self.valid_text = _is_utf_8(content)
        self.newline = _usual_newline(content)
        self._content = content
        # Unlike splitlines, this does not break at a lone CR.
        self.lines: list[bytes] = BytesIO(content).readlines()
        # For each piece that continues a line: its index, and that line's number.
        self._later_pieces: list[int] = []
        self._later_piece_numbers: list[int] = []
        longest = max(map(len, self.lines), default=0)
        self.has_long_lines = longest > LONG_LINE_BYTES
        if longest > PIECE_BYTES:
            self.set_pieces([piece for line in self.lines for piece in pieces(line)])

    def __getstate__(self) -> dict[str, Any]:
        """The content crosses a pipe many times faster than its lines would."""
        return vars(self) | ({} if self._later_pieces else {"lines": None})

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        if state["lines"] is None:
            self.lines = BytesIO(self._content).readlines()

    @property
    def line_count(self) -> int:
        """A long line counts once."""
        return len(self.lines) - len(self._later_pieces)

    def encoded(self, lines: list[bytes]) -> bytes:
        """A file in this one's encoding, from lines that hold no byte order mark."""
        content = b"".join(lines)
        if self.encoding in _UTF_16_BOMS.values():
            return f"\ufeff{content.decode()}".encode(self.encoding)
        return content if self.encoding == UTF_8 else codecs.BOM_UTF8 + content

    def text(self, index: int) -> str:
        line = self.lines[index]
        if line.endswith(b"\n"):
            line = line[:-1].removesuffix(b"\r")
        return line.decode("utf-8", "surrogateescape")

    def start_of_line(self, line_number: int, length: int) -> str:
        """The line's first characters, however it is cut into pieces."""
        index = self.index_of(line_number)
        text = self.text(index)
        while len(text) < length and self.continues(index):
            index += 1
            text += self.text(index)
        return text[:length]

    def line_of(self, index: int) -> int:
        """The number of the line that the entry is, or is a piece of."""
        return index + 1 - bisect_right(self._later_pieces, index)

    def index_of(self, line_number: int) -> int:
        """Where the line begins. A number outside the file gives the nearest entry."""
        index = line_number - 1 + bisect_left(self._later_piece_numbers, line_number)
        return max(0, min(index, len(self.lines) - 1))

    def continues(self, index: int) -> bool:
        return index + 1 < len(self.lines) and not self.lines[index].endswith(b"\n")

    def is_continued(self, index: int) -> bool:
        """Whether the entry goes on from the one before."""
        return index > 0 and self.continues(index - 1)

    def is_piece(self, index: int) -> bool:
        return self.continues(index) or self.is_continued(index)

    def is_long(self, index: int) -> bool:
        """Whether the entry is a line that would fill a screen, or a piece of one."""
        if not self.has_long_lines:
            return False
        return len(self.lines[index]) > LONG_LINE_BYTES or self.is_piece(index)

    def continued_pieces(self) -> set[bytes]:
        """The entries after which their line goes on."""
        return {self.lines[index - 1] for index in self._later_pieces}

    def set_pieces(self, entries: list[bytes]) -> None:
        """Take the same content, cut in other places."""
        self.lines = entries
        later = [index for index, entry in enumerate(entries[:-1], 1) if entry[-1:] != b"\n"]
        self._later_pieces = later
        self._later_piece_numbers = [index - earlier for earlier, index in enumerate(later)]


def _as_utf_8(data: bytes) -> tuple[str, bytes]:
    """The encoding's name, and the content in UTF-8 with its BOM, if it has one."""
    encoding = _UTF_16_BOMS.get(data[:2])
    # A shell runs a script that merely starts with a BOM, and as UTF-16 it would be gibberish.
    if encoding and not _is_plain_text(data[2:]):
        with suppress(UnicodeDecodeError):
            return encoding, data.decode(encoding).encode()
    return ("UTF-8 with BOM" if data.startswith(codecs.BOM_UTF8) else UTF_8), data


def _is_binary(content: bytes) -> bool:
    if b"\0" not in content:
        return False
    # The first NUL does not count, or it alone would hide a very short script.
    return _count_controls(content) - 1 > len(content) * _BINARY_SHARE


def _is_plain_text(content: bytes) -> bool:
    return _count_controls(content) < len(content) * _BINARY_SHARE and _is_utf_8(content)


def _count_controls(content: bytes) -> int:
    return len(content) - len(content.translate(None, _CONTROL_BYTES))


def _is_utf_8(content: bytes) -> bool:
    try:
        content.decode()
    except UnicodeDecodeError:
        return False
    return True


def _usual_newline(content: bytes) -> str | None:
    endings = content.count(b"\n")
    if not endings:
        return None
    return "CRLF" if content.count(b"\r\n") * 2 > endings else "LF"


def pieces(line: bytes) -> Iterator[bytes]:
    start = 0
    while len(line) - start > PIECE_BYTES:
        end = cut_near(line, _landmark(line, start + PIECE_BYTES // 2, start + PIECE_BYTES))
        yield line[start:end]
        start = end
    yield line[start:]


def _landmark(line: bytes, start: int, limit: int) -> int:
    """A place chosen by the bytes there, so that an insertion does not shift every later piece."""
    stretch = line[start:limit]
    highest = re.escape(bytes([max(stretch)]))
    candidates = re.findall(b"%b.{0,%d}" % (highest, _LANDMARK_BYTES), stretch, re.DOTALL)
    return start + stretch.rfind(max(candidates, key=crc32)) + 1


def cut_near(line: bytes, limit: int) -> int:
    """The last place up to `limit` that is inside neither a character nor a CRLF."""
    if not 0 < limit < len(line):
        return limit
    if line[limit - 1 : limit + 1] == b"\r\n":
        return limit - 1
    for cut in range(limit, max(limit - 4, -1), -1):
        inside_character = 0x80 <= line[cut] < 0xC0
        if not inside_character:
            return cut
    return limit
