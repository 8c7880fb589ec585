"""One root: its files, AXIOM's records and ours."""

from pathlib import Path

from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.store.axiom.bundles import Bundles
from axiom_tui.store.axiom.chain import Chain
from axiom_tui.store.axiom.journals import Journals
from axiom_tui.store.copies import Copies
from axiom_tui.store.db.calls import Calls
from axiom_tui.store.db.connection import Database
from axiom_tui.store.db.decisions import Decisions, Waivers
from axiom_tui.store.db.feedback import Comments, Notes
from axiom_tui.store.db.past_writes import ForeignWrites, Pruned
from axiom_tui.store.db.plan_index import ChangedLines, PlanIndex
from axiom_tui.store.db.reviews import Reviews, ViewedFiles
from axiom_tui.store.db.verify_runs import Skills, VerifyRuns
from axiom_tui.store.fs.tree import Tree
from axiom_tui.store.git.history import GitHistory


class Store:
    """Making one touches nothing on disk. One that is only `read_only` makes no database."""

    def __init__(self, root: Path, read_only: bool = False) -> None:
        if not root.is_dir():
            message = f"{root} is not a folder. Give the project's folder as the root."
            raise AxiomError(Code.ROOT_NOT_DIR, message)
        self.root = root.resolve()
        self.tree = Tree(self.root)
        self.bundles = Bundles(self.tree)
        self.journals = Journals(self.tree)
        self.chain = Chain(self.tree)
        self.copies = Copies(self.tree)
        self.database = Database(self.tree, creates=not read_only)
        self.plan_index = PlanIndex(self.database)
        self.reviews = Reviews(self.database)
        self.calls = Calls(self.database)
        self.decisions = Decisions(self.database)
        self.viewed = ViewedFiles(self.database)
        self.waivers = Waivers(self.database)
        self.comments = Comments(self.database)
        self.notes = Notes(self.database)
        self.verify_runs = VerifyRuns(self.database)
        self.skills = Skills(self.database)
        self.foreign_writes = ForeignWrites(self.database)
        self.changed_lines = ChangedLines(self.database)
        self.pruned = Pruned(self.database)
        self.git_history = GitHistory(self.root)

    def close(self) -> None:
        self.database.close()


def enclosing_root(start: Path) -> Path:
    """The nearest folder, from `start` upwards, that holds `.axiom` or `.git`."""
    for folder in (start, *start.parents):
        if (folder / ".axiom").exists() or (folder / ".git").exists():
            return folder
    message = (
        f"Neither {start} nor a folder above it holds .axiom or .git. "
        "Name the project with --root, or try `axiom-tui demo`."
    )
    raise AxiomError(Code.ROOT_REQUIRED, message)
