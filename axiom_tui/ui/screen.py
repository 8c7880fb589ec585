"""The main screen: five panes and two bars, their places, titles and focus."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from rich.segment import Segment
from textual import events
from textual.app import ComposeResult
from textual.geometry import Region, Size
from textual.screen import Screen

from axiom_tui.ui.diff.pane import DiffPane
from axiom_tui.ui.layout import PANES, TABS, LayoutRequest, arrange, is_tabbed, width_of
from axiom_tui.ui.panes.bars import ActionClicked, Footer, Header, root_labels
from axiom_tui.ui.panes.checks import ChecksPane
from axiom_tui.ui.panes.files import FilesPane
from axiom_tui.ui.panes.journal import JournalPane
from axiom_tui.ui.panes.plans import PlansPane
from axiom_tui.ui.panes.titles import (
    SEPARATOR,
    TITLE_INSET,
    diff_position,
    diff_title,
    pane_title,
    tab_titles,
)
from axiom_tui.ui.state.selection import Selection
from axiom_tui.ui.widgets.context import UiContext
from axiom_tui.ui.widgets.list_pane import ListPane
from axiom_tui.ui.widgets.rows import RowPane
from axiom_tui.ui.widgets.segments import Segments, cells, safe

if TYPE_CHECKING:
    from axiom_tui.ui.controller import Controller

# Two borders, the cursor's marker and the scroll bar.
_FRAME_COLUMNS = 4


class MainScreen(Screen[None]):
    AUTO_FOCUS = ""
    ALLOW_SELECT = False

    def __init__(self, ui: UiContext, roots: list[Path], controller: "Controller") -> None:
        super().__init__(id="main")
        self.ui = ui
        self._controller = controller
        self.header = Header(ui, roots)
        self.footer = Footer(ui)
        self.plans = PlansPane(
            ui,
            root_labels(roots),
            controller.plan_selected,
            controller.assessments,
            controller.summaries,
        )
        self.files = FilesPane(ui, controller.file_selected)
        self.diff = DiffPane(ui, controller.diff_moved)
        self.checks = ChecksPane(ui, self.update_titles)
        self.journal = JournalPane(
            ui, root_labels(roots), controller.entry_selected, controller.journal_filtered
        )
        lists: tuple[ListPane[Any], ...] = self.plans, self.files, self.checks, self.journal
        self.lists = dict(zip(TABS, lists, strict=True))
        self.panes: dict[str, RowPane] = {"diff": self.diff, **self.lists}
        self.focus_name = self.tab = PANES[0]
        self.zoomed = False
        self.selection: Selection | None = None
        self.search_status = ""
        self._regions: dict[str, Region] = {}
        self._lines: dict[str, int] = {}
        self._reading: object = None

    @property
    def pane(self) -> RowPane:
        """The pane that has the keys."""
        return self.panes[self.focus_name]

    def compose(self) -> ComposeResult:
        self.set_focus_on(self.focus_name)
        yield self.header
        yield from self.panes.values()
        yield self.footer
        yield self._controller

    def set_focus_on(self, name: str) -> None:
        self.focus_name = name
        self.tab = name if name in TABS else self.tab
        for each, pane in self.panes.items():
            if pane.is_active != (each == name):
                pane.is_active = each == name
                pane.set_class(each == name, "-focused")
                pane.redraw()
        self.rearrange()

    def rearrange(self) -> None:
        size = self.app.size
        request = LayoutRequest(self.focus_name, self.tab, self.zoomed, self._lines_wanted(size))
        regions = arrange(size, request)
        for name, pane in self.panes.items():
            region = regions.get(name)
            pane.display = region is not None
            if region and region != self._regions.get(name):
                pane.styles.offset = region.offset
                pane.styles.width, pane.styles.height = region.size
        self._regions = regions
        self.update_titles()

    def _lines_wanted(self, size: Size) -> dict[str, int]:
        """A list beside the diff grows only between selections, so that no arrival moves it."""
        lines = {
            name: pane.lines_wanted(width_of(name, size) - _FRAME_COLUMNS, size.height)
            for name, pane in self.lists.items()
        }
        reading = self.selection and (self.selection.about.key, self.focus_name, size)
        if reading and reading == self._reading:
            kept = ["journal", "plans"] if is_tabbed(size) else ["journal"]
            lines |= {name: self._lines[name] for name in kept}
        self._reading, self._lines = reading if self.journal.is_read else None, lines
        return lines

    def update_titles(self) -> None:
        for name, region in self._regions.items():
            self.panes[name].set_titles(self._title(name, region.width), self._subtitle(name))

    def repaint(self) -> None:
        """Draw everything anew, as after a change of theme."""
        self.diff.repaint()
        for pane in self.lists.values():
            pane.redraw()
        self.header.refresh()
        self.footer.refresh()
        self.update_titles()

    def on_resize(self) -> None:
        self.rearrange()

    def on_screen_resume(self) -> None:
        """What was drawn behind a dialog did not count as seen. Now it does."""
        self.diff.redraw()

    def on_mouse_down(self, event: events.MouseDown) -> None:
        for name, region in list(self._regions.items()):
            if region.contains_point(event.screen_offset):
                on_title = event.screen_y == region.y and name in TABS and self._shows_tabs
                self._controller.focus_pane((on_title and self._tab_at(event.screen_x)) or name)

    def on_click(self, event: events.Click) -> None:
        if event.chain == 2 and event.get_content_offset(self.pane) is not None:
            self.post_message(ActionClicked("open"))

    def _compositor_refresh(self) -> None:
        """Until the app has started, Textual would draw frames only to throw them away."""
        if not self.app._batch_count:
            super()._compositor_refresh()

    @property
    def _shows_tabs(self) -> bool:
        return is_tabbed(self.app.size) and not self.zoomed

    def _tab_titles(self) -> dict[str, Segments]:
        badges = {name: pane.badge() for name, pane in self.lists.items()}
        return tab_titles(badges, self.ui.styles, self.focus_name, self.tab, self.app.size.width)

    def _tab_at(self, x: int) -> str | None:
        end = TITLE_INSET
        for name, title in self._tab_titles().items():
            end += cells(title) + len(SEPARATOR)
            if x < end - 1:
                return name
        return None

    def _title(self, name: str, width: int) -> Segments:
        styles, focused = self.ui.styles, name == self.focus_name
        if name == "diff":
            return diff_title(self.selection, styles, focused, width)
        if not self._shows_tabs:
            return pane_title(name, self.lists[name].badge(), styles, focused)
        rule = Segment(SEPARATOR, styles.faint)
        return [segment for title in self._tab_titles().values() for segment in (rule, *title)][1:]

    def _subtitle(self, name: str) -> Segments:
        styles = self.ui.styles
        if name == "diff":
            return diff_position(self.diff, self.search_status, styles)
        pane = self.lists[name]
        parts = [f"/{pane.filter}"] if pane.filter else []
        if pane is self.journal and self.journal.remark and pane.items:
            parts.append("searching…")
        if pane.filter or pane.row_count > self._regions[name].height - 2:
            parts.append(f"{min(pane.cursor + 1, pane.row_count)}/{pane.row_count}")
        return [safe(SEPARATOR.join(parts), styles.muted)] if parts else []
