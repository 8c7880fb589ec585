"""The text in the panes' borders."""

from bisect import bisect_right

from rich.segment import Segment

from axiom_tui.model.digests import hex_of
from axiom_tui.ui.diff.header import line_counts
from axiom_tui.ui.diff.pane import DiffPane
from axiom_tui.ui.layout import PANES
from axiom_tui.ui.state.selection import Subject
from axiom_tui.ui.widgets.segments import Runs, cells, elided, joined, safe
from axiom_tui.ui.widgets.styles import Ink

SEPARATOR = " ─ "
TITLE_INSET = 3
"""A title starts this far from its pane's left edge, and ends as far from the right."""

_SHORTEST_NAME = 12


def pane_title(name: str, badge: Runs, ink: Ink, focused: bool, shown: bool = True) -> Runs:
    style = ink.accent + ink.strong if focused else ink.strong if shown else ink.muted
    title = [Segment(f"{PANES.index(name) + 1} {name.title()}", style)]
    badge = list(Segment.apply_style(badge, ink.muted))
    return [*title, Segment(" "), *badge] if badge else title


def tab_titles(
    badges: dict[str, Runs], ink: Ink, focus: str, shown: str, width: int
) -> dict[str, Runs]:
    """Where they do not all fit, the tabs behind shrink to their keys."""
    titles = {
        name: pane_title(name, badge, ink, name == focus, name == shown)
        for name, badge in badges.items()
    }
    wanted = sum(map(cells, titles.values())) + len(SEPARATOR) * (len(titles) - 1)
    if wanted <= width - 2 * TITLE_INSET:
        return titles
    keys = {name: [Segment(str(PANES.index(name) + 1), ink.muted)] for name in titles}
    return keys | {shown: titles[shown]}


def diff_title(subject: Subject | None, ink: Ink, focused: bool, width: int) -> Runs:
    title = pane_title("diff", [], ink, focused)
    if subject is None:
        return title
    rule, about = Segment(SEPARATOR, ink.faint), subject.about
    details: list[Runs] = []
    if about.digest:
        digits = hex_of(about.digest)
        details.append([rule, Segment(f"sha256:{digits[:4]} {digits[4:8]}…", ink.muted)])
    if subject.shows_revision:
        details.append([rule, Segment("revision", ink.accent)])
    elif subject.preview and subject.preview.files and subject.preview.loaded:
        details.append([rule, *line_counts(*subject.preview.line_counts(), ink)])
    event = subject.entry.event.replace("-", " ") if subject.entry else ""
    name = [safe(f"{event} {about.name}".strip(), ink.strong)]
    room = width - 2 * TITLE_INSET - cells([*title, rule])
    while details and room - sum(map(cells, details)) < min(cells(name), _SHORTEST_NAME):
        details.pop(0)
    tail = [run for detail in details for run in detail]
    return [*title, rule, *elided(name, room - cells(tail)), *tail]


def diff_position(pane: DiffPane, search: str, ink: Ink) -> Runs:
    sections, parts = pane.stream.sections, [search] if search else []
    if sections:
        hunks = pane.stream.hunks
        viewed = [section.viewed for section in sections if section.file.role == "change"]
        parts.append(f"hunk {max(bisect_right(hunks, pane.cursor), 1)}/{len(hunks)}")
        parts.append(f"{sum(viewed)}/{len(viewed)} viewed")
    return joined((safe(part, ink.muted) for part in parts), SEPARATOR)
