"""One root: its files, AXIOM's records and ours."""

from pathlib import Path

from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.store.bundles import Bundles
from axiom_tui.store.calls import Calls
from axiom_tui.store.catalogue import Catalogue
from axiom_tui.store.chain import Chain
from axiom_tui.store.changed_lines import ChangedLines
from axiom_tui.store.comments import Comments
from axiom_tui.store.copies import Copies
from axiom_tui.store.database import Database
from axiom_tui.store.decisions import Decisions
from axiom_tui.store.foreign import ForeignWrites
from axiom_tui.store.git_history import GitHistory
from axiom_tui.store.journals import Journals
from axiom_tui.store.marks import Marks
from axiom_tui.store.notes import Notes
from axiom_tui.store.pruned import Pruned
from axiom_tui.store.reviews import Reviews
from axiom_tui.store.skills import Skills
from axiom_tui.store.tree import Tree
from axiom_tui.store.verify_runs import VerifyRuns
from axiom_tui.store.waivers import Waivers


class Store:
    """Making one touches nothing on disk. One that is only `looking` makes no database."""

    def __init__(self, root: Path, looking: bool = False) -> None:
        if not root.is_dir():
            message = f"{root} is not a folder. Give the project's folder as the root."
            raise AxiomError(Code.ROOT_NOT_DIR, message)
        self.root = root.resolve()
        self.tree = Tree(self.root)
        self.bundles = Bundles(self.tree)
        self.journals = Journals(self.tree)
        self.chain = Chain(self.tree)
        self.copies = Copies(self.tree)
        self.database = Database(self.tree, creates=not looking)
        self.catalogue = Catalogue(self.database)
        self.reviews = Reviews(self.database)
        self.calls = Calls(self.database)
        self.decisions = Decisions(self.database)
        self.marks = Marks(self.database)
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
