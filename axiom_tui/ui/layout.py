"""Where the panes go, for a terminal of a given size."""

from typing import NamedTuple

from textual.geometry import Region, Size

PANES = ("plans", "files", "diff", "checks", "journal")
TABS = ("plans", "files", "checks", "journal")

_NARROW = 100
_SHORT = 20
_BORDERS = 2


class LayoutRequest(NamedTuple):
    focus: str
    tab: str
    """The list that shows when the side panes are folded into tabs."""
    zoomed: bool
    plan_lines: int
    check_lines: int


def is_tabbed(size: Size) -> bool:
    return size.width < _NARROW or size.height < _SHORT


def side_width(size: Size) -> int:
    return size.width if is_tabbed(size) else max(32, min(size.width // 4, 50))


def arrange(size: Size, wishes: LayoutRequest) -> dict[str, Region]:
    """The panes that show. The first and last lines are the bars'."""
    area = Region(0, 1, size.width, max(size.height - 2, 3))
    if wishes.zoomed:
        return {wishes.focus: area}
    if is_tabbed(size):
        return _tabbed(area, wishes)
    side, main = area.split_vertical(side_width(size))
    plans, rest = side.split_horizontal(_between(wishes.plan_lines + _BORDERS, 6, area.height // 3))
    checks_height = _between(wishes.check_lines + _BORDERS, 6, rest.height * 3 // 5)
    files, checks = rest.split_horizontal(-checks_height)
    share = 3 if wishes.focus == "journal" else 6
    diff, journal = main.split_horizontal(-max(area.height // share, 5))
    return {"plans": plans, "files": files, "diff": diff, "checks": checks, "journal": journal}


def _tabbed(area: Region, wishes: LayoutRequest) -> dict[str, Region]:
    height = max(area.height // 4, 4) + 1
    if wishes.focus == "checks":
        height = _between(wishes.check_lines + _BORDERS, height, area.height // 2)
    if area.height < height + 4:
        return {wishes.focus: area}
    tab, diff = area.split_horizontal(height)
    return {wishes.tab: tab, "diff": diff}


def _between(wanted: int, least: int, most: int) -> int:
    return max(least, min(wanted, most))
