"""Moving within and between the panes."""

from axiom_tui.model.assessment import Signer
from axiom_tui.model.verify_run import VerifyResult
from axiom_tui.ui.actions.base import Actions
from axiom_tui.ui.actions.search import SearchActions
from axiom_tui.ui.actions.several import SeveralActions
from axiom_tui.ui.actions.tasks import Tasks
from axiom_tui.ui.actions.verify import VerifyActions
from axiom_tui.ui.controller import Controller
from axiom_tui.ui.diff.stream import Place
from axiom_tui.ui.layout import PANES
from axiom_tui.ui.panes.checks import Advice

_LINES_ABOVE_A_FINDING = 4


class NavigateActions(Actions):
    def __init__(
        self,
        controller: Controller,
        tasks: Tasks,
        search: SearchActions,
        verify: VerifyActions,
        several: SeveralActions,
    ) -> None:
        super().__init__(controller, tasks)
        self._search = search
        self._verify = verify
        self._several = several

    def do_down(self) -> None:
        self._view.pane.step(1)

    def do_up(self) -> None:
        self._view.pane.step(-1)

    def do_half_page_down(self) -> None:
        self._view.pane.turn_pages(0.5)

    def do_half_page_up(self) -> None:
        self._view.pane.turn_pages(-0.5)

    def do_page_down(self) -> None:
        self._view.pane.turn_pages(1)

    def do_page_up(self) -> None:
        self._view.pane.turn_pages(-1)

    def do_top(self) -> None:
        self._view.pane.move_to(0)

    def do_bottom(self) -> None:
        self._view.pane.move_to_the_end()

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
        self._view.zoomed = not self._view.zoomed
        self._view.rearrange()

    async def do_open(self) -> None:
        advice = self._view.checks.selected
        if self._view.focus_name == "plans" and self._view.plans.marked[1:]:
            await self._several.approve(self._view.plans.marked)
        elif self._view.focus_name != "checks":
            self._controller.focus_pane("diff")
        elif isinstance(advice, VerifyResult):
            if self._view.selection:
                await self._verify.show_result(self._view.selection, advice)
        elif advice and not isinstance(advice, Signer):
            self._go_to(advice)

    def do_back(self) -> None:
        screen = self._view
        listing = screen.lists.get(screen.focus_name)
        if screen.diff.selection_start is not None:
            screen.diff.selection_start = None
            screen.diff.redraw()
        elif listing and listing.filter:
            listing.set_filter("")
        elif screen.diff.pattern:
            self._search.search_for("")
        elif listing is screen.plans and screen.plans.marked:
            screen.plans.unmark_all()
            self._controller.marks_changed()
        elif screen.zoomed:
            self.do_zoom()
        else:
            self._controller.focus_pane(
                screen.tab if screen.focus_name == "diff" else self._list_above()
            )

    def _list_above(self) -> str:
        return "plans" if self._view.focus_name == "journal" else self._controller.source

    def _cycle(self, direction: int) -> None:
        self._controller.focus_pane(
            PANES[(PANES.index(self._view.focus_name) + direction) % len(PANES)]
        )

    def _go_to(self, advice: Advice) -> None:
        self._controller.show_revision(False)
        diff = self._diff
        index = diff.stream.find(advice.path) if advice.path else None
        if index is None:
            self._tell("This is about the plan as a whole, not one of its files.")
            return
        self._controller.focus_pane("diff")
        loaded = diff.stream.sections[index].file.diff
        if advice.line and loaded and loaded.new.lines:
            diff.uncover(Place(index, new=loaded.new.index_of(advice.line)), _LINES_ABOVE_A_FINDING)
        else:
            diff.uncover(Place(index), lines_above=0)
