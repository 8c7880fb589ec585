"""Searching the diff, and filtering a list."""

from axiom_tui.ui.actions.base import Actions
from axiom_tui.ui.actions.tasks import Tasks
from axiom_tui.ui.controller import Controller
from axiom_tui.ui.dialogs.prompt import Prompt
from axiom_tui.ui.diff.search import Search
from axiom_tui.ui.diff.stream import Place

_FILTER_EXAMPLES = {
    "plans": "text path:src agent:codex state:clean state:stale since:2h",
    "journal": "text path:src line:a.py:12 turn:3 by:ada state:applied since:2h",
}


class SearchActions(Actions):
    def __init__(self, controller: Controller, tasks: Tasks) -> None:
        super().__init__(controller, tasks)
        self._search = Search(self._diff, controller.threads, self._show_status)
        self._last_query = ""
        self._searched_in: str | None = None
        """The key of the plan or entry that the search, and the files' filter, were typed for."""

    def search_again(self) -> None:
        """For when the pane shows another diff. A search ends with the plan that it was for."""
        if self._searched_in == self._shown_key():
            self._search.look_for(self._search.query, jump=False)
            return
        self._search.look_for("")
        if self._view.files.filter:
            self._view.files.set_filter("")

    async def do_search(self) -> None:
        self._searched_in = self._shown_key()
        if listing := self._view.lists.get(self._view.focus_name):
            examples = _FILTER_EXAMPLES.get(self._view.focus_name, "")
            prompt = Prompt(f"Filter {self._view.focus_name}", listing.set_filter, examples)
        else:
            self._search.origin = self._diff.cursor
            prompt = Prompt("Search", self.search_for)
        await self._app.push_screen(prompt)

    async def do_next_match(self) -> None:
        await self._step(1)

    async def do_previous_match(self) -> None:
        await self._step(-1)

    def search_for(self, query: str) -> None:
        self._last_query = query
        self._search.look_for(query)

    async def _step(self, direction: int) -> None:
        if not self._last_query:
            key = self._ui.keys.label("search")
            self._tell(f"Nothing is searched for. In the diff, {key} starts.")
            return
        if not self._search.query:
            self._searched_in = self._shown_key()
            self._search.look_for(self._last_query, jump=False)

        async def step(matches: list[Place]) -> None:
            self._search.step(matches, direction)

        await self._tasks.wait("Searching", self._search.matches(), step)

    def _shown_key(self) -> str | None:
        return self._view.selection.about.key if self._view.selection else None

    def _show_status(self, status: str) -> None:
        self._view.search_status = status
        self._view.update_titles()
