"""An edit of a very long line shows as the places in it that changed."""

import re

from hypothesis import given, settings
from hypothesis import strategies as st

from axiom_tui.diff.file_diff import FileDiff
from axiom_tui.diff.partial import without
from axiom_tui.diff.rows import Rows
from axiom_tui.diff.side import PIECE_BYTES
from axiom_tui.review.preview.text import content_lines
from tests.support.diff_text import changes

PARTS = ["word " * 60, "名é" * 70, "0" * 1100, "".join(map(str, range(1400))), "\n", "\r\n", ";"]
TEXT = st.lists(st.sampled_from(PARTS), max_size=3).map("".join)


@settings(max_examples=60)
@given(st.lists(st.tuples(TEXT, TEXT, TEXT), max_size=4))
def test_only_bytes_that_both_versions_have_are_folded(parts):
    old = "".join(shared + removed for shared, removed, _ in parts).encode()
    new = "".join(shared + added for shared, _, added in parts).encode()
    diff = FileDiff(old, new)
    rows = Rows(diff, context=3, split=False)

    assert (b"".join(diff.old.lines), b"".join(diff.new.lines)) == (old, new)
    for _, before, after, hidden in (row for row in rows if row.kind != "change"):
        length = hidden or 1
        assert diff.old.lines[before : before + length] == diff.new.lines[after : after + length]
    assert without(diff, rows.changes_in(range(len(rows)))) == old
    assert diff.new.line_count == len(new.splitlines())
    for piece in diff.new.lines:
        assert len(piece) <= PIECE_BYTES
        assert piece.decode()[-1] != "\r"


def test_a_line_of_a_megabyte_counts_as_one_line_and_each_change_is_a_hunk():
    old = b"".join(b'{"id":%d},' % number for number in range(80_000)) + b"\n"
    new = old.replace(b":7}", b":SEVEN}").replace(b":60}", b":}").replace(b":79000}", b":0}")
    diff = FileDiff(b"first\n" + old, b"first\n" + new)
    shown = list(content_lines(diff))

    assert (diff.added, diff.removed) == (1, 1)
    assert len(Rows(diff, context=3, split=False).first_changes) == 3
    assert [line[:5] for line in shown if "@@" not in line] == ["1 1  ", *["2   -", "  2 +"] * 3]
    assert re.fullmatch(r"@@ 12,9\d\d unchanged bytes @@", shown[-1])
    assert max(map(len, shown)) < 130


def test_a_change_at_either_end_of_a_line_without_words():
    line = b"a" * 3000
    assert changes(line + b"\n", b"#" + line + b"\n") == ["-" + "a" * 24, "+#" + "a" * 24]
    assert changes(line + b"\n", line) == ["-" + "a" * 24, "+" + "a" * 24 + "‹no newline›"]


def test_an_unchanged_long_line_is_no_context():
    long = b"x" * 2000 + b"\n"
    shown = content_lines(FileDiff(long + b"a\nb\n", long + b"a\nc\n"))
    assert list(shown) == ["@@ 1 unchanged line @@", "2 2  a", "3   -b", "  3 +c"]
