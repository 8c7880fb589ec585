"""Choices, and edits in between, give exactly the bytes that were chosen."""

from codecs import BOM_UTF8

import pytest

from axiom_tui.diff.merge import three_way
from axiom_tui.diff.resolution import ConflictedFile

LABELS = "today", "the plan"


def conflicted(base, ours, theirs, path="a.txt", **more):
    return ConflictedFile(path, three_way(base, ours, theirs), LABELS, **more)


def two_conflicts(**more):
    sides = (BOM_UTF8 + b"%b\xff\r\nmiddle\r\n%b" % (each, each) for each in (b"b", b"o", b"t"))
    return conflicted(*sides, **more)


@pytest.mark.parametrize("through_the_editor", [False, True])
@pytest.mark.parametrize(
    ("sides", "expected"),
    [
        (("ours",), b"o\xff\r\nmiddle\r\no"),
        (("theirs",), b"t\xff\r\nmiddle\r\nt"),
        (("theirs", "ours"), b"t\xff\r\no\xff\r\nmiddle\r\nt\r\no"),
    ],
)
def test_encodings_and_line_endings_survive(sides, expected, through_the_editor):
    file = two_conflicts(labels_of=lambda each: (f"#7 Two\nlines {each.ours_lines.start}", "undo"))
    if through_the_editor:
        file.take_edit(file.content())
    assert len(file.hunks) == 2 and not file.is_resolved
    for hunk in file.hunks:
        hunk.chosen = sides
    assert (file.is_resolved, file.content()) == (True, BOM_UTF8 + expected)


def test_the_editor_gets_markers_only_on_what_is_open_and_can_be_taken_back():
    file = two_conflicts()
    file.hunks[0].chosen = ("theirs",)
    before = file.content()
    assert (before.count(b"<<<<<<<"), file.line_of(file.hunks[1])) == (1, 3)
    file.take_edit(before.replace(b"\nt\r\n", b"\nedited\r\n"))
    assert [each.theirs for each in file.hunks] == [b"edited\r\n"]
    file.take_back_edit()
    assert file.content() == before


@pytest.mark.parametrize(
    "left", [b"<<<<<<< today\n", b"=======\n", b"  >>>>>>> the plan\n", b"x <<<<<<<\n"]
)
def test_a_leftover_marker_is_never_accepted(left):
    file = conflicted(b"b\n", b"o\n", b"t\n")
    file.take_edit(b"heading\n" + left)
    assert (file.is_resolved, file.line_of(file.stray)) == (False, 2)


def test_lines_of_the_files_own_that_look_like_markers_are_accepted():
    own = b"<<<<<<< HEAD\na\n=======\nb\n>>>>>>> topic\n"
    file = conflicted(own + b"b\n", own + b"o\n", own + b"t\n", path="merging.md")
    file.take_edit(own + b"Summary\n=======\n")
    assert file.is_resolved


def test_markers_in_either_order_give_the_same_sides():
    content = b"<<<<<<< the plan\nt\n=======\no\n>>>>>>> today\n"
    (hunk,) = ConflictedFile.from_markers("a.txt", content, LABELS).hunks
    assert (hunk.ours, hunk.theirs, hunk.labels) == (b"o\n", b"t\n", LABELS)
