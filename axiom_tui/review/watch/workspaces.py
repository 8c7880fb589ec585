"""Updating the workspaces that no supervisor attends to, while the app is open."""

from contextlib import suppress

from axiom_tui.model.change import Versions
from axiom_tui.model.errors import AxiomError
from axiom_tui.review.state.plan_state import PlanState
from axiom_tui.store.db.workspaces import is_in_use
from axiom_tui.store.store import Store


class WorkspaceWatch:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._tried: dict[str, Versions] = {}

    def poll(self, plans: list[PlanState]) -> None:
        """A plan that stays stale has a conflict, and is tried again only when its files change."""
        stale = {
            each.workspace: each.tree for each in plans if each.state == "stale" and each.workspace
        }
        due = [name for name, tree in stale.items() if self._tried.get(name) != tree]
        self._tried = stale
        with suppress(OSError, AxiomError):  # the scan of the inbox reports it
            workspaces = self._store.workspaces.all()
            if due or any(each.pid and not is_in_use(each) for each in workspaces):
                from axiom_tui.review.workspace.update import catch_up_workspaces  # seldom needed

                catch_up_workspaces(self._store, due)
