"""Moving within and between the panes."""

from axiom_tui.model.verify_run import VerifyResult
from axiom_tui.ui.actions.search import SearchActions
from axiom_tui.ui.actions.verify import VerifyActions
from axiom_tui.ui.controller import Controller
from axiom_tui.ui.diff.stream import Place
from axiom_tui.ui.layout import PANES
from axiom_tui.ui.panes.checks import Advice

_LINES_ABOVE_A_FINDING = 4


class NavigateActions:
    def __init__(
        self, controller: Controller, searching: SearchActions, testing: VerifyActions
    ) -> None:
        self._controller = controller
        self._screen = controller.view
        self._searching = searching
        self._testing = testing

    def do_down(self) -> None:
        self._screen.pane.step(1)

    def do_up(self) -> None:
        self._screen.pane.step(-1)

    def do_half_page_down(self) -> None:
        self._screen.pane.turn_pages(0.5)

    def do_half_page_up(self) -> None:
        self._screen.pane.turn_pages(-0.5)

    def do_page_down(self) -> None:
        self._screen.pane.turn_pages(1)

    def do_page_up(self) -> None:
        self._screen.pane.turn_pages(-1)

    def do_top(self) -> None:
        self._screen.pane.move_to(0)

    def do_bottom(self) -> None:
        self._screen.pane.move_to_the_end()

    def do_focus_plans(self) -> None:
        self._controller.focus_pane("plans")

    def do_focus_files(self) -> None:
        self._controller.focus_pane("files")

    def do_focus_diff(self) -> None:
        self._controller.focus_pane("diff")

    def do_focus_checks(self) -> None:
        self._controller.focus_pane("checks")

    def do_focus_journal(self) -> None:
        self._controller.focus_pane("journal")

    def do_next_pane(self) -> None:
        self._cycle(1)

    def do_previous_pane(self) -> None:
        self._cycle(-1)

    def do_zoom(self) -> None:
        self._screen.zoomed = not self._screen.zoomed
        self._screen.rearrange()

    async def do_open(self) -> None:
        advice = self._screen.checks.selected
        if self._screen.focus_name != "checks":
            self._controller.focus_pane("diff")
        elif isinstance(advice, VerifyResult):
            if self._screen.selection:
                await self._testing.show_result(self._screen.selection, advice)
        elif advice:
            self._go_to(advice)

    def do_back(self) -> None:
        screen = self._screen
        listing = screen.lists.get(screen.focus_name)
        if screen.diff.selection_start is not None:
            screen.diff.selection_start = None
            screen.diff.redraw()
        elif listing and listing.filter:
            listing.set_filter("")
        elif screen.diff.pattern:
            self._searching.search_for("")
        elif screen.zoomed:
            self.do_zoom()
        else:
            self._controller.focus_pane(
                screen.tab if screen.focus_name == "diff" else self._list_above()
            )

    def _list_above(self) -> str:
        return "plans" if self._screen.focus_name == "journal" else self._controller.source

    def _cycle(self, direction: int) -> None:
        self._controller.focus_pane(
            PANES[(PANES.index(self._screen.focus_name) + direction) % len(PANES)]
        )

    def _go_to(self, advice: Advice) -> None:
        self._controller.show_revision(False)
        diff = self._screen.diff
        index = diff.stream.find(advice.path) if advice.path else None
        if index is None:
            self._screen.footer.tell("This is about the plan as a whole, not one of its files.")
            return
        self._controller.focus_pane("diff")
        loaded = diff.stream.sections[index].file.diff
        if advice.line and loaded and loaded.new.lines:
            diff.uncover(Place(index, new=loaded.new.index_of(advice.line)), _LINES_ABOVE_A_FINDING)
        else:
            diff.uncover(Place(index), lines_above=0)
