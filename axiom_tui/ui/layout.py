"""Where the panes go, for a terminal of a given size."""

from typing import NamedTuple

from textual.geometry import Region, Size

PANES = ("plans", "files", "diff", "checks", "journal")
TABS = ("plans", "files", "checks", "journal")

_SIDE_PANES = ("plans", "files", "checks")
_NARROW = 100
_SHORT = 20
_BORDERS = 2
_LEAST_HEIGHT = 3
# These keep their height while a diff is read, so they need room for what arrives meanwhile.
_LEAST_BESIDE_DIFF = 5
_WIDEST_SIDE = 72


class LayoutRequest(NamedTuple):
    focus: str
    tab: str
    """The list that shows when the side panes are folded into tabs."""
    zoomed: bool
    lines: dict[str, int]
    """How many lines each list has to show."""

    def height(self, name: str, most: int, least: int = _LEAST_HEIGHT) -> int:
        return max(least, min(self.lines[name] + _BORDERS, most))


def is_tabbed(size: Size) -> bool:
    return size.width < _NARROW or size.height < _SHORT


def width_of(name: str, size: Size) -> int:
    if is_tabbed(size):
        return size.width
    side = min(size.width * 3 // 8, _WIDEST_SIDE)
    return side if name in _SIDE_PANES else size.width - side


def arrange(size: Size, request: LayoutRequest) -> dict[str, Region]:
    """The panes that show. The first and last lines are the bars'."""
    area = Region(0, 1, size.width, max(size.height - 2, _LEAST_HEIGHT))
    if request.zoomed:
        return {request.focus: area}
    if is_tabbed(size):
        return _tabbed(area, request)
    side, main = area.split_vertical(width_of("plans", size))
    heights = _side_heights(side.height, request)
    plans, rest = side.split_horizontal(heights["plans"])
    files, checks = rest.split_horizontal(heights["files"])
    most = area.height * 2 // 5 if request.focus == "journal" else area.height // 6
    diff, journal = main.split_horizontal(-request.height("journal", most, _LEAST_BESIDE_DIFF))
    return {"plans": plans, "files": files, "diff": diff, "checks": checks, "journal": journal}


def _side_heights(room: int, request: LayoutRequest) -> dict[str, int]:
    """Each pane gets what it needs. Those that need more than their share divide the rest."""
    shares = {name: 2 if name == "plans" else 1 for name in _SIDE_PANES}
    if request.focus in shares:
        shares[request.focus] = 3
    heights = {}
    for name in sorted(shares, key=lambda name: request.height(name, room) / shares[name]):
        share_of_the_rest = shares[name] / sum(shares.values())
        del shares[name]
        most = min(int(room * share_of_the_rest), room - _LEAST_HEIGHT * len(shares))
        heights[name] = request.height(name, most)
        room -= heights[name]
    return heights


def _tabbed(area: Region, request: LayoutRequest) -> dict[str, Region]:
    most = max(area.height // 4, 4) + 1
    if area.height < most + 4:
        return {request.focus: area}
    if request.focus == "checks":
        most = max(most, area.height // 2)
    elif request.focus != "diff":
        most = max(most, area.height * 2 // 5)
    tab, diff = area.split_horizontal(request.height(request.tab, most, _LEAST_BESIDE_DIFF))
    return {request.tab: tab, "diff": diff}
