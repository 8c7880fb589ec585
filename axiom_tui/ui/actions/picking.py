"""Which part of a change the cursor stands for: a file, a hunk or the selected lines."""

from axiom_tui.diff.partial import can_pick
from axiom_tui.engine.write.lines import Lines
from axiom_tui.review.undo.part import Part, PickedLines
from axiom_tui.ui.diff.pane import DiffPane
from axiom_tui.ui.diff.section import Section


def part_at_cursor(pane: DiffPane, focus: str) -> Part | str:
    """If there is none, a sentence that says why."""
    section = pane.section
    if section is None:
        return "No file is shown."
    file, diff, rows = section.file, section.diff, _rows_meant(pane, section, focus)
    is_whole = file.after is None or any(
        each and each.is_link for each in (file.before, file.after)
    )
    if rows is None or section.rows is None or diff is None or is_whole:
        return Part(tuple(filter(None, [file.path, file.renamed_from])))
    if file.view:
        return "These lines are a view of the file. Choose it as a whole, in the files."
    if not can_pick(diff):
        return "This file changes its encoding. Choose it as a whole, in the files."
    if diff.has_long_lines and not diff.is_complete:  # its rows are about to be cut anew
        return "This file is still being compared. Try again in a moment."
    changed = section.rows.changes_in(rows)
    old, new = file.contents()
    if file.missing or new is None:
        return "A version of this file is gone, so its lines cannot be told apart."
    if not changed:
        return "No changed line is selected."
    lines = Lines.of_rows(file.path, file.renamed_from or file.path, changed)
    return Part((file.path,), PickedLines(lines, old, new))


def _rows_meant(pane: DiffPane, section: Section, focus: str) -> range | None:
    """The selection or the cursor's hunk, among the section's rows. None is the whole file."""
    start = pane.stream.start_of(pane.section_index or 0) + section.first_row
    if pane.selection_start is not None:
        return range(pane.selection.start - start, pane.selection.stop - start)
    if focus == "files" or pane.cursor < start or not section.rows or section.file.before is None:
        return None
    return section.rows.hunk_around(pane.cursor - start)
