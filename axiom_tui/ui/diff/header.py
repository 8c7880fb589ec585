"""A file's header, and the signs that the file list shares with it."""

from rich.segment import Segment

from axiom_tui.review.preview.file_change import FileChange
from axiom_tui.ui.diff.section import Section
from axiom_tui.ui.widgets.segments import (
    Segments,
    cells,
    elided,
    joined,
    padded,
    safe,
    spread,
    wrapped,
)
from axiom_tui.ui.widgets.styles import Styles


def viewed_sign(section: Section, styles: Styles) -> Segment:
    if section.marked:
        return Segment("✓", styles.good)
    return Segment("·" if section.seen else " ", styles.muted)


def letter(file: FileChange, styles: Styles) -> Segment:
    by_letter = {"A": styles.added.sign, "D": styles.removed.sign, "~": styles.warning}
    return Segment(file.letter, by_letter.get(file.letter, styles.accent))


def counts(file: FileChange, styles: Styles) -> Segments:
    diff = file.diff
    if diff is None:
        return [Segment("…", styles.muted)]
    if diff.binary and not diff.edits:
        return [Segment("binary", styles.muted)]
    return line_counts(diff.added, diff.removed, styles)


def line_counts(added: int, removed: int, styles: Styles) -> Segments:
    parts = [Segment(f"+{added}", styles.good)] if added else []
    parts += [Segment(f"−{removed}", styles.bad)] if removed else []
    return joined(parts, " ") or [Segment("±0", styles.muted)]


def header_lines(section: Section, styles: Styles, width: int, unfold_key: str) -> list[Segments]:
    """The whole path and every note, on as many lines as that takes."""
    lead, title, notes, right = _parts(section, styles)
    notes += [safe(f"{unfold_key} unfolds", styles.muted)] if section.folded else []
    room = width - cells(lead + right) - 1
    first, *rest = wrapped(joined([title, *notes]), room)
    indent = Segment(" " * cells(lead))
    lines = [spread(lead + first, right, width), *([indent, *line] for line in rest)]
    return [padded(line, width, styles.band) for line in lines]


def pinned_header(section: Section, styles: Styles, width: int) -> Segments:
    lead, title, notes, right = _parts(section, styles)
    path = elided([title], width - cells(lead + right) - 1, keep_end=True)
    left = [*lead, *path, *([Segment("  "), *notes] if notes else [])]
    return padded(spread(left, right, width), width, styles.band)


def _parts(section: Section, styles: Styles) -> tuple[Segments, Segment, Segments, Segments]:
    file = section.file
    lead = [
        Segment("▸ " if section.folded else "▾ ", styles.muted),
        letter(file, styles),
        Segment(" "),
    ]
    notes = file.notes
    if section.folded:
        notes = [*notes, f"{section.generated}, folded" if section.generated else "folded"]
    right = [*counts(file, styles), Segment(" ✓ " if section.marked else " ", styles.good)]
    remarkable = file.remark or any(note not in ("new", "deleted") for note in file.notes)
    note_runs = (
        [safe(", ".join(notes), styles.warning if remarkable else styles.muted)] if notes else []
    )
    return lead, safe(file.title, styles.strong), note_runs, right
