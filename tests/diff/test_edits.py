import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from axiom_tui.diff import edits as edits_module
from axiom_tui.diff.edits import LineEdit, line_edits
from tests.support.diff_text import numbered

FOUR_LINES = numbered(4)


def lines_shown(old, new):
    """How many lines the edits cover, once it is certain that they turn `old` into `new`."""
    edits = line_edits(old, new)
    rebuilt = []
    position = 0
    for number, edit in enumerate(edits):
        assert edit.old_count or edit.new_count
        assert edit.old_start > position or number == 0
        rebuilt += old[position : edit.old_start]
        assert edit.new_start == len(rebuilt)
        rebuilt += new[edit.new_start : edit.new_end]
        position = edit.old_end
    assert rebuilt + old[position:] == new
    return sum(edit.old_count + edit.new_count for edit in edits)


def edited(old, kinds):
    """A copy with one line in twenty edited, and how many lines that removes and adds."""
    chance = random.Random(2)
    new = []
    touched = 0
    for line in old:
        kind = chance.choice(kinds) if chance.random() < 0.05 else "keep"
        if kind in ("insert", "replace"):
            new.append(chance.choice(FOUR_LINES))
            touched += 1
        if kind in ("delete", "replace"):
            touched += 1
        else:
            new.append(line)
    return new, touched


def test_a_repetitive_file_shows_only_its_edits():
    old = random.Random(1).choices(FOUR_LINES, k=50_000)
    new, touched = edited(old, ["insert", "delete", "replace"])
    assert lines_shown(old, new) <= touched


@pytest.mark.parametrize("kind", ["insert", "delete", "replace"])
def test_a_periodic_file_shows_little_but_its_edits(kind):
    old = FOUR_LINES * 3000
    new, touched = edited(old, [kind])
    assert lines_shown(old, new) <= touched * 1.1


def test_a_big_new_block_does_not_pull_a_periodic_file_out_of_step():
    old = FOUR_LINES * 3000
    new, touched = edited(old, ["replace"])
    new[5000:5000] = numbered(5004)[4:]
    assert lines_shown(old, new) <= touched + 5000


def test_a_moved_block_is_all_that_shows():
    old = numbered(10_000)
    assert lines_shown(old, old[3000:] + old[:3000]) == 6000


@pytest.mark.parametrize(("limit", "value"), [("MOST_EDITS", 10), ("MOST_COMPARED_LINES", 10_000)])
def test_past_a_limit_the_diff_is_coarse_but_complete(monkeypatch, limit, value):
    monkeypatch.setattr(edits_module, limit, value)
    old = FOUR_LINES * 3000
    new, touched = edited(old, ["replace"])
    assert lines_shown(old, new) > touched * 10


def test_an_added_function_starts_at_its_first_line():
    first, second = (
        [b"@test\n", b"def %b():\n" % name, b"    pass\n", b"\n"] for name in (b"a", b"b")
    )
    assert line_edits(second, first + second) == [LineEdit(0, 0, 0, 4)]


@settings(max_examples=15)
@given(st.lists(st.tuples(st.sampled_from("-+="), st.sampled_from([1, 4, 5000])), max_size=6))
def test_long_files_made_of_any_blocks_are_rebuilt(blocks):
    chance = random.Random(3)
    old, new = [], []
    for sides, variety in blocks:
        block = chance.choices(numbered(variety), k=chance.choice([3, 700, 2500]))
        old += block if sides != "+" else []
        new += block if sides != "-" else []
    assert lines_shown(old, new) >= abs(len(old) - len(new))
