"""A file's header, and the signs that the file list shares with it."""

from rich.segment import Segment

from axiom_tui.review.preview.file_change import FileChange
from axiom_tui.ui.diff.section import Section
from axiom_tui.ui.widgets.segments import Runs, cells, elided, joined, padded, safe, spread, wrapped
from axiom_tui.ui.widgets.styles import Ink


def viewed_sign(section: Section, ink: Ink) -> Segment:
    if section.marked:
        return Segment("✓", ink.good)
    return Segment("·" if section.seen else " ", ink.muted)


def letter(file: FileChange, ink: Ink) -> Segment:
    styles = {"A": ink.added.sign, "D": ink.removed.sign, "~": ink.warning}
    return Segment(file.letter, styles.get(file.letter, ink.accent))


def counts(file: FileChange, ink: Ink) -> Runs:
    diff = file.diff
    if diff is None:
        return [Segment("…", ink.muted)]
    if diff.binary and not diff.edits:
        return [Segment("binary", ink.muted)]
    return line_counts(diff.added, diff.removed, ink)


def line_counts(added: int, removed: int, ink: Ink) -> Runs:
    parts = [Segment(f"+{added}", ink.good)] if added else []
    parts += [Segment(f"−{removed}", ink.bad)] if removed else []
    return joined(parts, " ") or [Segment("±0", ink.muted)]


def header_lines(section: Section, ink: Ink, width: int) -> list[Runs]:
    """The whole path and every note, on as many lines as that takes."""
    lead, title, notes, right = _parts(section, ink)
    room = width - cells(lead + right) - 1
    first, *rest = wrapped(joined([title, *notes]), room)
    indent = Segment(" " * cells(lead))
    lines = [spread(lead + first, right, width), *([indent, *line] for line in rest)]
    return [padded(line, width, ink.band) for line in lines]


def pinned_header(section: Section, ink: Ink, width: int) -> Runs:
    lead, title, notes, right = _parts(section, ink)
    path = elided([title], width - cells(lead + right) - 1, keep_end=True)
    left = [*lead, *path, *([Segment("  "), *notes] if notes else [])]
    return padded(spread(left, right, width), width, ink.band)


def _parts(section: Section, ink: Ink) -> tuple[Runs, Segment, Runs, Runs]:
    file = section.file
    lead = [Segment("▸ " if section.folded else "▾ ", ink.muted), letter(file, ink), Segment(" ")]
    notes = file.notes
    if section.folded:
        notes = [*notes, f"{section.generated}, folded" if section.generated else "folded"]
    right = [*counts(file, ink), Segment(" ✓ " if section.marked else " ", ink.good)]
    remarkable = file.remark or any(note not in ("new", "deleted") for note in file.notes)
    note_runs = [safe(", ".join(notes), ink.warning if remarkable else ink.muted)] if notes else []
    return lead, safe(file.title, ink.strong), note_runs, right
