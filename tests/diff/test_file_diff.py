import codecs
import random

import pytest

from axiom_tui.diff.file_diff import FileDiff
from axiom_tui.diff.side import PIECE_BYTES, Side
from axiom_tui.model.digests import digest_of
from tests.support.diff_text import changes, numbered

PNG = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x01\0\0\0\x01\x08\x06\0\0\0\x1f\x15\xc4\x89"


def utf_16(text, order="LE"):
    return f"\ufeff{text}".encode(f"UTF-16{order}")


@pytest.mark.parametrize(
    ("old", "new", "shown"),
    [
        (b"", b"rm -r data #\recho ok\n", ["+rm -r data #‹CR›echo ok"]),
        (b"", b"rm #\b\b\b\bls\n", ["+rm #‹BS›‹BS›‹BS›‹BS›ls"]),
        (b"", b"\x1b]0;T\x07\x1b[2J\n", ["+‹ESC›]0;T‹BEL›‹ESC›[2J"]),
        (b"admin\n", "ad\u200bmin\n".encode(), ["-admin", "+ad‹U+200B›min"]),
        (b"a\n", b"a\r\n", ["-a", "+a‹CRLF›"]),
        (b"a\r\n", b"b\r\n", ["-a", "+b"]),
        (b"a\r\nb\r\nc\r\n", b"a\r\nb\r\nc\n", ["-c", "+c‹LF›"]),
        (b"a\r\n", b"a\r\r\n", ["-a", "+a‹CR›"]),
        (b"a", b"a\n", ["-a‹no newline›", "+a"]),
        (b"\ta\n", b"    a\n", ["-⇥   a", "+    a"]),
        (b"a\n", b"a  \n", ["-a", "+a··"]),
        (b"caf\xe9\n", b"caf\xe8\n", ["-caf‹0xE9›", "+caf‹0xE8›"]),
        (b"-- note\n", b"++i;\n", ["--- note", "+++i;"]),
        (b"ok\n", b"ok" + b" " * 4000 + b"; run()\n", ["-ok", "+ok‹4000 spaces›; run()"]),
        (utf_16("k=1\n"), utf_16("k=2\n"), ["-k=1", "+k=2"]),
        (b"a\n", codecs.BOM_UTF8 + b"a\n", ["-a", "+‹U+FEFF›a"]),
        (None, b"run\0\n", ["+run‹NUL›"]),
        (None, b"\xff\xfe\nrm -r ~/a\n\n", ["+‹0xFF›‹0xFE›", "+rm -r ~/a", "+"]),
        (None, utf_16("Привет"), ["+Привет‹no newline›"]),
    ],
)
def test_every_changed_byte_shows(old, new, shown):
    assert changes(old, new) == shown


@pytest.mark.parametrize(
    ("old", "new", "notes"),
    [
        (b"a\n", b"b\n", []),
        (b"a\r\n", b"b\r\n", ["CRLF"]),
        (b"a\n", b"a\r\n", ["LF → CRLF"]),
        (utf_16("k=1"), utf_16("k=2"), ["UTF-16LE"]),
        (utf_16("k"), utf_16("k", "BE"), ["UTF-16LE → UTF-16BE"]),
        (b"a", codecs.BOM_UTF8 + b"a", ["UTF-8 → UTF-8 with BOM"]),
        (b"a", b"\xe9", ["not UTF-8"]),
        (None, b"", ["empty"]),
        (b"", None, ["empty"]),
    ],
)
def test_notes_name_what_is_unusual(old, new, notes):
    assert FileDiff(old, new).notes == notes


def test_a_binary_file_is_told_by_size_and_digest():
    diff = FileDiff(PNG, PNG + b"\0")
    assert diff.binary
    assert diff.edits == []
    assert diff.summaries == [
        f"before: binary, 33 bytes, {digest_of(PNG)}",
        f"after: binary, 34 bytes, {digest_of(PNG + bytes(1))}",
    ]


def test_text_that_replaces_a_binary_file_is_shown():
    assert changes(PNG, b"run\n") == ["+run"]


def test_a_binary_file_can_be_read_as_text():
    assert changes(None, PNG, as_text=True)[0] == "+‹0x89›PNG‹CRLF›"


def test_huge_lines_come_in_pieces_and_count_once():
    old, new = (random.Random(seed).randbytes(500_000).hex().encode() for seed in (1, 2))
    diff = FileDiff(old, new)
    assert diff.removed == 1
    assert diff.added == 1
    assert b"".join(diff.new.lines) == new
    assert max(map(len, diff.new.lines)) <= PIECE_BYTES


def test_an_insertion_into_a_huge_line_changes_only_the_pieces_near_it():
    old = b"".join(b'{"id":%d},' % number for number in range(80_000))
    diff = FileDiff(old, old[:9] + b"Z" * 700 + old[9:])
    assert len(diff.old.lines) > 200
    assert 0 < sum(edit.new_count for edit in diff.edits) < 10


@pytest.mark.parametrize("padding", range(5))
@pytest.mark.parametrize("unit", ["a", "é", "名", "\U0001f600"])
def test_no_cut_falls_inside_a_character_or_a_crlf(unit, padding):
    text = "a" * padding + unit * (2 * PIECE_BYTES // len(unit.encode()) - 1)
    side = Side(f"{text}\r\n".encode())
    assert "".join(map(side.text, range(len(side.lines)))) == text


def test_pieces_share_their_line_number():
    side = Side(b"a\n" + b"b" * (PIECE_BYTES * 2 + 9) + b"\nc\n")
    assert [index for index in range(5) if side.is_continued(index)] == [2, 3]
    assert [side.line_of(index) for index in range(5)] == [1, 2, 2, 2, 3]
    assert [side.index_of(number) for number in range(5)] == [0, 0, 1, 4, 4]


def test_a_line_does_not_pass_for_a_piece_with_the_same_text():
    old = b"// " + b"a" * 3000 + b"~" + b"b" * 2000 + b"\n"
    first, rest = Side(old).lines
    assert changes(old, first + b"\n" + rest) == [f"-{'a' * 23}~", f"+{'a' * 23}~‹LF›"]


def test_the_start_of_a_long_diff_is_completed_to_the_whole():
    old = b"".join(numbered(5000))
    new = old.replace(b"0\n", b"O\n")
    start, whole = FileDiff(old, new, start_only=True), FileDiff(old, new)
    assert not start.is_complete
    assert start.edits == whole.edits[: len(start.edits)] != whole.edits
    completed = start.completed()
    assert (completed.edits, completed.added, completed.is_complete) == (whole.edits, 500, True)
    assert FileDiff(old, old + b"end\n", start_only=True).is_complete
