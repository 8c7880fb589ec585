"""The three-way merge, against git's."""

import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from axiom_tui.diff.merge import merge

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

    content, conflicts = merge(versions["base"], ours, theirs, LABELS)

    assert bool(conflicts) == bool(git.returncode)
    assert conflicts or content == git.stdout


def test_a_conflict_is_marked_in_the_files_own_line_endings():
    content, conflicts = merge(b"a\r\nb", b"a\r\nx", b"a\r\ny", LABELS)
    assert content == b"a\r\n<<<<<<< ours\r\nx\r\n=======\r\ny\r\n>>>>>>> theirs\r\n"
    assert conflicts == 1


@pytest.mark.parametrize(
    ("base", "ours", "theirs"),
    [(b"\0a\n\nb\n", b"\0x\n\nb\n", b"\0a\n\ny\n"), (b"a", b"b", None), (b"a", None, b"b")],
)
def test_binary_files_and_deletions_conflict_as_a_whole(base, ours, theirs):
    assert merge(base, ours, theirs, LABELS) == (ours, 1)
