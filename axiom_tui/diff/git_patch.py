"""One file's change in git's own format, which `git apply` takes in both directions."""

import os
import stat
import zlib
from base64 import b85encode
from collections.abc import Iterator
from typing import NamedTuple

from axiom_tui.diff.unified import hunk_lines
from axiom_tui.model.bundle import is_plain_text
from axiom_tui.model.change import LINK_MODE, Version
from axiom_tui.model.digests import blob_id

_BYTES_A_LINE = 52
_LENGTH_LETTERS = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
_ESCAPES = dict(zip(b'\a\b\t\n\v\f\r"\\', 'abtnvfr"\\', strict=True))


class Format(NamedTuple):
    algorithm: str
    """With which the repository names its objects: `sha1` or `sha256`."""
    only_utf8: bool
    """Whether text in other encodings goes as binary."""


class Blob(NamedTuple):
    content: bytes
    mode: int
    """As git has it, which of all permission bits keeps only the owner's `x`."""

    @classmethod
    def of(cls, version: Version, content: bytes) -> "Blob":
        if version.is_link:
            return cls(content, LINK_MODE)
        return cls(content, 0o100755 if version.mode & stat.S_IXUSR else 0o100644)


def file_patch(path: str, old: Blob | None, new: Blob | None, form: Format) -> bytes:
    """Empty if git sees no change."""
    if old == new:
        return b""
    if old and new and (old.mode == LINK_MODE) != (new.mode == LINK_MODE):
        return file_patch(path, old, None, form) + file_patch(path, None, new, form)
    return b"".join(_lines(os.fsencode(path), old, new, form))


def _lines(path: bytes, old: Blob | None, new: Blob | None, form: Format) -> Iterator[bytes]:
    old_name, new_name = _quoted(b"a/" + path), _quoted(b"b/" + path)
    yield b"diff --git %b %b\n" % (old_name, new_name)
    yield from _header(old, new, form.algorithm)
    before, after = old.content if old else b"", new.content if new else b""
    if before == after:
        return
    if all(
        is_plain_text(each) if form.only_utf8 else b"\0" not in each for each in (before, after)
    ):
        # The tab tells where a name with spaces ends.
        end = b"\t\n" if b" " in path else b"\n"
        yield b"--- " + (old_name + end if old else b"/dev/null\n")
        yield b"+++ " + (new_name + end if new else b"/dev/null\n")
        yield from hunk_lines(before, after)
    else:
        yield b"GIT binary patch\n"
        yield from _literal(after)
        yield from _literal(before)


def _header(old: Blob | None, new: Blob | None, algorithm: str) -> Iterator[bytes]:
    same_mode = b""
    if old and new and old.mode == new.mode:
        same_mode = b" %o" % new.mode
    elif old and new:
        yield b"old mode %o\nnew mode %o\n" % (old.mode, new.mode)
    elif old:
        yield b"deleted file mode %o\n" % old.mode
    elif new:
        yield b"new file mode %o\n" % new.mode
    old_id, new_id = _object_id(old, algorithm), _object_id(new, algorithm)
    if old_id != new_id:
        yield b"index %b..%b%b\n" % (old_id, new_id, same_mode)


def _object_id(blob: Blob | None, algorithm: str) -> bytes:
    """In full, or git refuses a binary patch."""
    name = blob_id(blob.content if blob else b"", algorithm).encode()
    return name if blob else b"0" * len(name)


def _literal(content: bytes) -> Iterator[bytes]:
    yield b"literal %d\n" % len(content)
    packed = zlib.compress(content)
    for start in range(0, len(packed), _BYTES_A_LINE):
        piece = packed[start : start + _BYTES_A_LINE]
        yield b"%c%b\n" % (_LENGTH_LETTERS[len(piece) - 1], b85encode(piece, pad=True))
    yield b"\n"


def _quoted(name: bytes) -> bytes:
    spelled = "".join(map(_spelled, name)).encode()
    return name if spelled == name else b'"%b"' % spelled


def _spelled(byte: int) -> str:
    if byte in _ESCAPES:
        return "\\" + _ESCAPES[byte]
    return chr(byte) if ord(" ") <= byte <= ord("~") else f"\\{byte:03o}"
