import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from axiom_tui.diff.file_diff import FileDiff
from axiom_tui.diff.rows import Row, Rows
from axiom_tui.diff.side import PIECE_BYTES
from tests.support.diff_text import drawn, numbered
from tests.support.visible_text import TRICKY_TEXT

FRAGMENTS = [
    *[b"a\n", b"b\n", b"c\n" * 5, b"\n", b"\r\n", b"\r", b"a", b"a.", b"a+"],
    *[b"\xe9", b"\0", "名".encode(), b"x" * (PIECE_BYTES - 1)],
]
CONTENT = st.lists(st.sampled_from(FRAGMENTS), max_size=4).map(b"".join)
ENDINGS = st.sampled_from(["", "\n", "\r\n"])


@st.composite
def versions(draw):
    old = new = b""
    for shared, removed, added in draw(st.lists(st.tuples(CONTENT, CONTENT, CONTENT), max_size=4)):
        old += shared + removed
        new += shared + added
    return old, new


def rebuilt(side, rows, which):
    content = b""
    for row in rows:
        index = getattr(row, which)
        if index is not None:
            content += b"".join(side.lines[index : index + (row.hidden or 1)])
    return content


def with_lines_changed(*indexes):
    old = numbered(40)
    new = [b"changed\n" if index in indexes else line for index, line in enumerate(old)]
    return FileDiff(b"".join(old), b"".join(new))


@given(versions(), st.sampled_from([0, 1, 3, 1000]), st.booleans())
def test_rows_rebuild_both_sides_and_hide_no_change(contents, context, split):
    diff = FileDiff(*contents, as_text=True)
    rows = Rows(diff, context, split)
    assert (rebuilt(diff.old, rows, "old"), rebuilt(diff.new, rows, "new")) == contents
    unchanged = [row for row in rows if row.kind != "change"]
    assert rebuilt(diff.old, unchanged, "old") == rebuilt(diff.new, unchanged, "new")
    assert [rows[index] for index in range(len(rows))] == list(rows)


@settings(max_examples=50)
@given(versions(), st.sampled_from([0, 1, 3]), st.booleans())
def test_row_of_finds_every_line(contents, context, split):
    rows = Rows(FileDiff(*contents, as_text=True), context, split)
    found, expected = [], []
    for number, row in enumerate(rows):
        for offset in range(row.hidden or 1):
            if row.old is not None:
                found.append(rows.row_of(row.old + offset, None))
                expected.append(number)
            if row.new is not None:
                found.append(rows.row_of(None, row.new + offset))
                expected.append(number)
    assert found == expected


@given(TRICKY_TEXT, TRICKY_TEXT, ENDINGS, ENDINGS)
def test_two_different_lines_never_look_alike(shared, added, old_ending, new_ending):
    old, new = shared + old_ending, shared + added + new_ending
    diff = FileDiff(*(text.encode(errors="surrogateescape") for text in (old, new)), as_text=True)
    looks = {
        line: drawn(diff, side, index)
        for side in (diff.old, diff.new)
        for index, line in enumerate(side.lines)
    }
    assert len(set(looks.values())) == len(looks)


def test_context_surrounds_a_change():
    assert list(Rows(with_lines_changed(10), context=1, split=False)) == [
        Row("hunk", 0, 0, hidden=9),
        Row("same", 9, 9),
        Row("change", 10, None),
        Row("change", None, 10),
        Row("same", 11, 11),
        Row("hunk", 12, 12, hidden=28),
    ]


def test_split_rows_pair_old_with_new():
    rows = Rows(FileDiff(b"a\nb\n", b"c\n"), context=3, split=True)
    assert list(rows) == [Row("change", 0, 0), Row("change", 1, None)]


@pytest.mark.parametrize(
    ("changed", "starts"),
    [((), []), ((0,), [0]), ((10, 13), [0]), ((10, 14), [0, 5]), ((0, 20, 39), [0, 3, 8])],
)
def test_edits_whose_context_touches_share_a_hunk(changed, starts):
    rows = Rows(with_lines_changed(*changed), context=1, split=False)
    assert [rows.hunk_around(row).start for row in rows.first_changes] == starts
    assert all(rows[row].kind == "change" for row in rows.first_changes)


def test_places_outside_the_rows():
    rows = Rows(with_lines_changed(39), context=1, split=False)
    assert rows.row_of(None, 40) == len(rows) - 1
    assert rows[-1] == Row("change", None, 39)
    assert Rows(FileDiff(None, b""), context=1, split=False).row_of(0, 0) == 0
    with pytest.raises(IndexError):
        rows[len(rows)]
