import pytest

from axiom_tui.diff.file_diff import FileDiff
from axiom_tui.diff.words import emphasis


def emphasised(old, new):
    diff = FileDiff(old.encode(), new.encode())
    return [
        [
            side.text(index)[start:end]
            for index in range(len(side.lines))
            for start, end in emphasis(diff, side, index)
        ]
        for side in (diff.old, diff.new)
    ]


@pytest.mark.parametrize(
    ("old", "new", "removed", "added"),
    [
        ("round(total * 19, 2)", "round(total * RATE, 2)", ["19"], ["RATE"]),
        ("it is a red car, really", "it is a big van, really", ["red car"], ["big van"]),
        ("\treturn a", "    return a", ["\t"], ["    "]),
        ("return a", "return a  ", [], ["  "]),
        ("名前は値です", "名前は数です", ["値"], ["数"]),
        ("user = admin", "user = ad\u200bmin", ["admin"], ["ad\u200bmin"]),
        ("        import os", "        x = [1]", [], []),
        ("total = 1\n", "# why\ntotal = 2\n", ["1"], ["2"]),
        ("a = 1\nsame\n", "a = 2\nsame\nadded\n", ["1"], ["2"]),
        ("a," * 700 + "1" + ",b" * 9, "a," * 700 + "22" + ",b" * 9, ["1"], ["22"]),
    ],
)
def test_the_words_that_differ_stand_out(old, new, removed, added):
    assert emphasised(old, new) == [removed, added]
