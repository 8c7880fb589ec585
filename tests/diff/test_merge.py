"""The three-way merge, against git's."""

import subprocess
from codecs import BOM_UTF8

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from axiom_tui.diff.merge import three_way

LABELS = "ours", "theirs"
BASE = [b"line %d\n" % number for number in range(12)]


def edited(side):
    """Each line kept, dropped, replaced or followed. No line repeats, so one diff is right."""

    def spell(choices):
        forms = [[line, b"", b"%s %s" % (side, line), line + side + line] for line in BASE]
        return b"".join(each[choice] for each, choice in zip(forms, choices, strict=True))

    choice = st.sampled_from([0] * 14 + [1, 2, 3])
    return st.lists(choice, min_size=len(BASE), max_size=len(BASE)).map(spell)


@settings(max_examples=60)
@given(ours=edited(b"our"), theirs=edited(b"their"))
def test_it_merges_what_git_merges_to_the_same_bytes(tmp_path, ours, theirs):
    versions = {"ours": ours, "base": b"".join(BASE), "theirs": theirs}
    for name, content in versions.items():
        (tmp_path / name).write_bytes(content)
    git = subprocess.run(["git", "merge-file", "-p", *versions], cwd=tmp_path, capture_output=True)

    merged = three_way(versions["base"], ours, theirs)

    if git.returncode:  # git also stops at edits on neighbouring lines
        assert merged.conflicts or merged.joined
    else:
        assert (merged.is_clean, merged.joined, merged.content()) == (True, (), git.stdout)
    for conflict in merged.conflicts:
        for text, content, lines in [
            (conflict.ours, ours, conflict.ours_lines),
            (conflict.theirs, theirs, conflict.theirs_lines),
        ]:
            assert b"".join(content.splitlines(keepends=True)[lines.start : lines.stop]) == text


def test_edits_on_neighbouring_lines_are_joined_and_pointed_out():
    merged = three_way(b"a\nb\nc\nd\n", b"0\na\nB\nc\nd\n", b"a\nb\nC\nC\nd\n")
    assert (merged.content(), merged.joined) == (b"0\na\nB\nC\nC\nd\n", (range(2, 5),))


def test_a_byte_order_mark_stays_in_front_of_a_new_first_line():
    base, ours, theirs = (BOM_UTF8 + each for each in (b"a\n", b"new\na\n", b"A\n"))
    assert three_way(base, ours, theirs).content() == BOM_UTF8 + b"new\nA\n"


def test_two_new_files_conflict_only_where_they_differ():
    merged = three_way(None, b"a\nx\nc\n", b"a\ny\nc\n")
    assert [(each.ours, each.theirs) for each in merged.conflicts] == [(b"x\n", b"y\n")]


def test_a_conflict_is_marked_in_the_files_own_line_endings():
    content = three_way(b"a\r\nb", b"a\r\nx", b"a\r\ny").content(LABELS)
    assert content == b"a\r\n<<<<<<< ours\r\nx\r\n=======\r\ny\r\n>>>>>>> theirs\r\n"


@pytest.mark.parametrize(
    ("base", "ours", "theirs"),
    [(b"\0a\n\nb\n", b"\0x\n\nb\n", b"\0a\n\ny\n"), (b"a", b"b", None), (b"a", None, b"b")],
)
def test_binary_files_and_deletions_conflict_as_a_whole(base, ours, theirs):
    merged = three_way(base, ours, theirs)
    assert (merged.is_whole, merged.content(LABELS), merged.content()) == (True, ours, theirs)


@pytest.mark.parametrize(("old", "new"), [(b"\n", b"\r\n"), (b"\r\n", b"\n")])
def test_a_conversion_of_line_endings_merges_with_an_edit_on_either_side(old, new):
    def text(words, newline):
        return b"".join(word + newline for word in words.split())

    base, converted, edit = text(b"a b c d", old), text(b"a b c D", new), text(b"a B c d", old)
    for sides in ((converted, edit), (edit, converted)):
        assert three_way(base, *sides).content(LABELS) == text(b"a B c D", new)

    [conflict] = three_way(base, text(b"a x c d", new), edit).conflicts
    assert (conflict.ours, conflict.theirs) == (b"x" + new, b"B" + new)


def test_mixed_line_endings_stay_where_nobody_converted_them():
    merge = three_way(b"a\nb\r\nc\n", b"a\nc\n", b"a\nb\r\nc\nd\r\n")

    assert merge.content(LABELS) == b"a\nc\nd\r\n"
