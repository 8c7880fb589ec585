"""Leaving edits out gives a file in the same encoding, with just the other edits."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from axiom_tui.diff.file_diff import FileDiff
from axiom_tui.diff.partial import can_pick, without
from axiom_tui.diff.rows import Rows

TEXTS = st.lists(st.sampled_from(["a\n", "b\r\n", "é\n", "c", "\n"]), min_size=1).map("".join)
ENCODINGS = st.sampled_from(["utf-8", "utf-8-sig", "utf-16"])


def changes(diff, split=True):
    rows = Rows(diff, 0, split)
    return rows.changes_in(range(len(rows)))


@given(old=TEXTS, new=TEXTS, encoding=ENCODINGS)
def test_all_edits_left_out_is_the_old_file_and_none_the_new(old, new, encoding):
    diff = FileDiff(old.encode(encoding), new.encode(encoding))
    assert can_pick(diff)
    assert without(diff, changes(diff)) == old.encode(encoding)
    assert without(diff, []) == new.encode(encoding)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_one_edit_of_two(encoding):
    diff = FileDiff("1\r\n2\r\n3".encode(encoding), "x\r\n2\r\ny\r\n".encode(encoding))
    assert without(diff, changes(diff)[:1]) == "1\r\n2\r\ny\r\n".encode(encoding)


def test_lines_of_two_encodings_are_not_mixed():
    assert not can_pick(FileDiff(b"a\n", "b\n".encode("utf-16")))


@pytest.mark.parametrize(
    ("old", "new", "split", "row", "expected"),
    [
        (b"1\n2\n3\n", b"a\nb\nc\n", True, 1, b"a\n2\nc\n"),
        (b"1\n2\n", b"a\nb\n", False, 0, b"1\na\nb\n"),
        (b"1\n2\n", b"a\nb\n", False, 3, b"a\n"),
        (None, b"\xef\xbb\xbfdebug\r\nb\r\n", False, 0, b"\xef\xbb\xbfb\r\n"),
        (b"1", b"a\r\nb", False, 0, b"1\r\na\r\nb"),
    ],
)
def test_one_line_of_a_block(old, new, split, row, expected):
    diff = FileDiff(old, new)
    assert can_pick(diff)
    assert without(diff, [changes(diff, split)[row]]) == expected
