"""Whether a person reviews each edit or each turn. Their choice is not committed."""

from pathlib import Path

from axiom_tui.model.turn import ReviewMode
from axiom_tui.store import layout
from axiom_tui.store.data_dir import DataDir
from axiom_tui.store.data_path import main_checkout
from axiom_tui.store.fs.atomic import publish


def chosen_review_mode(data: DataDir) -> ReviewMode | None:
    """A linked worktree follows its main checkout until it has a choice of its own."""
    main = DataDir(Path(main_checkout(str(data.project.root))))
    text = data.read(layout.REVIEW_MODE) or main.read(layout.REVIEW_MODE)
    if text is None:
        return None
    return "turn" if text.strip() == b"turn" else "edit"


def review_mode(data: DataDir) -> ReviewMode:
    return chosen_review_mode(data) or "edit"


def set_review_mode(data: DataDir, mode: ReviewMode) -> None:
    publish(data, layout.REVIEW_MODE, f"{mode}\n".encode(), data.make())
