"""Draws a diff as plain text, the way a pane would."""

from axiom_tui.diff.file_diff import FileDiff
from axiom_tui.diff.rows import Rows
from axiom_tui.diff.visible import visible


def drawn(diff, side, index):
    return visible(side.text(index)) + diff.ending(side, index)


def changes(old, new, **options):
    diff = FileDiff(old, new, **options)
    return [
        "-" + drawn(diff, diff.old, row.old)
        if row.new is None
        else "+" + drawn(diff, diff.new, row.new)
        for row in Rows(diff, context=3, split=False)
        if row.kind == "change"
    ]


def numbered(count):
    return [b"line %d\n" % number for number in range(count)]
