"""The text in the panes' borders."""

from bisect import bisect_right

from rich.segment import Segment

from axiom_tui.model.digests import hex_of
from axiom_tui.ui.diff.header import line_counts
from axiom_tui.ui.diff.pane import DiffPane
from axiom_tui.ui.layout import PANES
from axiom_tui.ui.state.selection import Selection
from axiom_tui.ui.widgets.segments import Segments, cells, elided, joined, safe
from axiom_tui.ui.widgets.styles import Styles

SEPARATOR = " ─ "
TITLE_INSET = 3
"""A title starts this far from its pane's left edge, and ends as far from the right."""

_SHORTEST_NAME = 12


def pane_title(
    name: str, badge: Segments, styles: Styles, focused: bool, shown: bool = True
) -> Segments:
    style = styles.accent + styles.strong if focused else styles.strong if shown else styles.muted
    title = [Segment(f"{PANES.index(name) + 1} {name.title()}", style)]
    badge = list(Segment.apply_style(badge, styles.muted))
    return [*title, Segment(" "), *badge] if badge else title


def tab_titles(
    badges: dict[str, Segments], styles: Styles, focus: str, shown: str, width: int
) -> dict[str, Segments]:
    """Where they do not all fit, the tabs behind shrink to their keys."""
    titles = {
        name: pane_title(name, badge, styles, name == focus, name == shown)
        for name, badge in badges.items()
    }
    wanted = sum(map(cells, titles.values())) + len(SEPARATOR) * (len(titles) - 1)
    if wanted <= width - 2 * TITLE_INSET:
        return titles
    keys = {name: [Segment(str(PANES.index(name) + 1), styles.muted)] for name in titles}
    return keys | {shown: titles[shown]}


def diff_title(selection: Selection | None, styles: Styles, focused: bool, width: int) -> Segments:
    title = pane_title("diff", [], styles, focused)
    if selection is None:
        return title
    rule, about = Segment(SEPARATOR, styles.faint), selection.about
    details: list[Segments] = []
    if about.digest:
        digits = hex_of(about.digest)
        details.append([rule, Segment(f"sha256:{digits[:4]} {digits[4:8]}…", styles.muted)])
    if selection.shows_revision:
        details.append([rule, Segment("revision", styles.accent)])
    elif selection.preview and selection.preview.files and selection.preview.loaded:
        details.append([rule, *line_counts(*selection.preview.line_counts(), styles)])
    event = selection.entry.kind if selection.entry else ""
    if selection.entry and selection.entry.direction:
        event = ""  # its heading says which
    elif selection.entry and selection.entry.origin.source:
        event = "written"
    elif selection.entry and event == "turn":
        event = f"turn {selection.entry.origin.turn}:"
    words = selection.entry.heading if selection.entry else about.title
    name = [safe(f"{event} {words}".strip(), styles.strong)]
    room = width - 2 * TITLE_INSET - cells([*title, rule])
    while details and room - sum(map(cells, details)) < min(cells(name), _SHORTEST_NAME):
        details.pop(0)
    tail = [segment for detail in details for segment in detail]
    return [*title, rule, *elided(name, room - cells(tail)), *tail]


def diff_position(pane: DiffPane, search: str, styles: Styles) -> Segments:
    sections, parts = pane.stream.sections, [search] if search else []
    if sections:
        hunks = pane.stream.hunks
        viewed = [section.viewed for section in sections if section.file.role == "change"]
        parts.append(f"hunk {max(bisect_right(hunks, pane.cursor), 1)}/{len(hunks)}")
        parts.append(f"{sum(viewed)}/{len(viewed)} viewed")
    return joined((safe(part, styles.muted) for part in parts), SEPARATOR)
