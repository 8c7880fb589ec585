"""Which write put a line where it is."""

from collections.abc import Iterator

from axiom_tui.diff.edits import line_edits
from axiom_tui.diff.side import Side
from axiom_tui.engine.write.past import find_content
from axiom_tui.model.change import Version, image_of
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.model.paths import PATH_ERROR_TEXT, path_errors
from axiom_tui.model.wording import count
from axiom_tui.review.history.log import Entry
from axiom_tui.review.history.writes import PastWrite, past_write, writes_among
from axiom_tui.store.store import Store


def author_of_todays(store: Store, history: list[Entry], path: str, number: int) -> Entry | None:
    if errors := path_errors(path):
        raise AxiomError(errors[0], f"The path {path} {PATH_ERROR_TEXT[errors[0]]}.", path)
    content = store.tree.read(path)
    if content is None:
        message = f"There is no file {path}. Give its path from the project's root."
        raise AxiomError(Code.NOT_FOUND, message, path)
    lines = Side(content, as_text=True).line_count
    if number > lines:
        raise AxiomError(Code.NOT_FOUND, f"{path} has only {count(lines, 'line')}.", path)
    found = author_of(store, history, path, content, number)
    return found and found[0]


def author_of(
    store: Store, history: list[Entry], path: str, content: bytes, number: int
) -> tuple[Entry, int] | None:
    """The latest write in `history` that made this line of `content`, and its number then.

    None if the line came from outside the gate.
    """
    side = Side(content, as_text=True)
    index = side.index_of(number)
    restored: tuple[Entry, int] | None = None
    wanted = None
    for past, before, after in _versions(store, history, path):
        # An undo only restores a line. Its author is found from where that version stood before.
        if restored and image_of(after) != wanted:
            restored = None if image_of(before) == wanted else restored
            continue
        restored = None
        written = _side(store, past, path, after)
        as_written = _index_in(written, side, index)
        if as_written is None:
            return None
        side = _side(store, past, path, before)
        as_replaced = _index_in(side, written, as_written)
        if as_replaced is not None:
            index = as_replaced
        elif past.write.inverse or past.entry.event == "rolled-back":
            restored, wanted = (past.entry, written.line_of(as_written)), image_of(after)
            side, index = written, as_written
        else:
            return past.entry, written.line_of(as_written)
    return restored


def _versions(
    store: Store, history: list[Entry], path: str
) -> Iterator[tuple[PastWrite, Version | None, Version | None]]:
    paths = store.plan_index.paths()
    for entry in writes_among(history):
        if path in paths.get(entry.digest or "", "").split("\n"):
            past = past_write(store, entry)
            changes = past.write.changes
            yield from ((past, each.before, each.after) for each in changes if each.path == path)


def _side(store: Store, past: PastWrite, path: str, version: Version | None) -> Side:
    content = version and find_content(store, past.bundle, path, version.sha256)
    if version and content is None:
        message = f"{past.entry.label} may have written it, but that version of {path} is gone."
        raise AxiomError(Code.BLOB_MISSING, message, path)
    return Side(content, as_text=True)


def _index_in(earlier: Side, later: Side, index: int) -> int | None:
    """Where a line of the later version was in the earlier one. None if it is new."""
    shift = 0
    for edit in line_edits(earlier.lines, later.lines):
        if edit.new_start <= index < edit.new_end:
            return None
        if edit.new_end <= index:
            shift = edit.old_end - edit.new_end
    return index + shift
