"""A workspace for the calls that promise to write nothing."""

from pathlib import Path

from axiom_tui.review.workspace import Workspace
from axiom_tui.store.catalogue import Catalogue
from axiom_tui.store.database import Database
from axiom_tui.store.decisions import Decisions
from axiom_tui.store.marks import Marks
from axiom_tui.store.reviews import Reviews
from axiom_tui.store.waivers import Waivers


class _DatabaseCopy(Database):
    """Opening the file itself would create or migrate it."""

    def _can_write(self) -> bool:
        return False


def looking_at(root: Path, profile: str | None) -> Workspace:
    workspace = Workspace(root, profile)
    store = workspace.store
    store.database = database = _DatabaseCopy(store.tree)
    store.catalogue = Catalogue(database)
    store.reviews = Reviews(database)
    store.decisions = Decisions(database)
    store.marks = Marks(database)
    store.waivers = Waivers(database)
    return workspace
