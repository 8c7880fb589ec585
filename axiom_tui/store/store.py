"""One root: its files, AXIOM's records and ours."""

from pathlib import Path

from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.store.axiom.chain import Chain
from axiom_tui.store.axiom.journals import Journals
from axiom_tui.store.bundles import Bundles
from axiom_tui.store.copies import Copies
from axiom_tui.store.data_dir import DataDir
from axiom_tui.store.data_path import has_database
from axiom_tui.store.db.calls import Calls
from axiom_tui.store.db.changes import Changes, Pruned
from axiom_tui.store.db.connection import Database
from axiom_tui.store.db.decisions import Decisions, Waivers
from axiom_tui.store.db.feedback import Comments, Notes
from axiom_tui.store.db.operations import Operations
from axiom_tui.store.db.plan_index import ChangedLines, PlanIndex
from axiom_tui.store.db.reviews import Reviews, ViewedFiles
from axiom_tui.store.db.turns import Messages, Turns
from axiom_tui.store.db.verify_runs import Skills, VerifyRuns
from axiom_tui.store.db.workspaces import ScannedPlans, Workspaces


class Store:
    """Making one touches nothing on disk. One that is only `read_only` makes no database."""

    def __init__(self, root: Path, read_only: bool = False) -> None:
        if not root.is_dir():
            message = f"{root} is not a folder. Give the project's folder as the root."
            raise AxiomError(Code.ROOT_NOT_DIR, message)
        self.root = root.resolve()
        self.data = DataDir(self.root)
        self.tree = self.data.project
        self.journals = Journals(self.tree)
        self.chain = Chain(self.tree)
        self.copies = Copies(self.data)
        self.database = Database(self.data, self._fill_the_log, creates=not read_only)
        self.bundles = Bundles(self.data, self.database, self.copies)
        self.operations = Operations(self.database, self.root)
        self.changes = Changes(self.database)
        self.plan_index = PlanIndex(self.database)
        self.reviews = Reviews(self.database)
        self.turns = Turns(self.database)
        self.messages = Messages(self.database)
        self.workspaces = Workspaces(self.database)
        self.scanned_plans = ScannedPlans(self.database)
        self.calls = Calls(self.database)
        self.decisions = Decisions(self.database)
        self.viewed = ViewedFiles(self.database)
        self.waivers = Waivers(self.database)
        self.comments = Comments(self.database)
        self.notes = Notes(self.database)
        self.verify_runs = VerifyRuns(self.database)
        self.skills = Skills(self.database)
        self.changed_lines = ChangedLines(self.database)
        self.pruned = Pruned(self.database)

    def close(self) -> None:
        self.database.close()

    def _fill_the_log(self) -> None:
        from axiom_tui.store.upgrade import upgrade  # it runs once, and builds on this module

        upgrade(self)


def enclosing_root(start: Path) -> Path:
    """The nearest folder, from `start` upwards, that holds `.axiom` or `.git`, or has our data."""
    for folder in (start, *start.parents):
        if (folder / ".axiom").exists() or (folder / ".git").exists() or has_database(str(folder)):
            return folder
    message = (
        f"Neither {start} nor a folder above it holds .axiom or .git. "
        "Name the project with --root, or try `axiom-tui demo`."
    )
    raise AxiomError(Code.ROOT_REQUIRED, message)
