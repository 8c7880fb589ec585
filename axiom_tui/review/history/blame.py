"""Which write put a line where it is."""

from collections.abc import Iterator

from axiom_tui.diff.edits import line_edits
from axiom_tui.diff.side import Side
from axiom_tui.engine.write.past import find_content, import_changes
from axiom_tui.model.change import Version
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.model.operation import Operation
from axiom_tui.model.paths import PATH_ERROR_TEXT, path_errors
from axiom_tui.model.wording import count
from axiom_tui.store.foreign import import_foreign
from axiom_tui.store.store import Store


def author_of_todays(store: Store, path: str, number: int) -> Operation | None:
    if errors := path_errors(path):
        raise AxiomError(errors[0], f"The path {path} {PATH_ERROR_TEXT[errors[0]]}.", path)
    content = store.tree.read(path)
    if content is None:
        message = f"There is no file {path}. Give its path from the project's root."
        raise AxiomError(Code.NOT_FOUND, message, path)
    lines = Side(content, as_text=True).line_count
    if number > lines:
        raise AxiomError(Code.NOT_FOUND, f"{path} has only {count(lines, 'line')}.", path)
    found = author_of(store, path, content, number)
    return found and found[0]


def author_of(
    store: Store, path: str, content: bytes, number: int, up_to: int | None = None
) -> tuple[Operation, int] | None:
    """The latest write, `up_to` that operation, that made this line, and its number then.

    None if the line came from outside the gate.
    """
    side = Side(content, as_text=True)
    index = side.index_of(number)
    restored: tuple[Operation, int] | None = None
    for past, before, after in _versions(store, path, up_to):
        # An undo only restores a line. The search goes on from the write that had removed it.
        if restored:
            if past.id < (restored[0].undoes or 0):
                break
            earlier = _side(store, past, path, before)
            if (found := _index_in(earlier, side, index)) is not None:
                restored, side, index = None, earlier, found
            continue
        written = _side(store, past, path, after)
        as_written = _index_in(written, side, index)
        if as_written is None:
            return None
        side = _side(store, past, path, before)
        as_replaced = _index_in(side, written, as_written)
        if as_replaced is not None:
            index = as_replaced
        elif past.undoes and not _repeats_a_plan(store, past):
            restored = past, written.line_of(as_written)
            side, index = written, as_written
        else:
            return past, written.line_of(as_written)
    return restored


def _versions(
    store: Store, path: str, up_to: int | None
) -> Iterator[tuple[Operation, Version | None, Version | None]]:
    import_foreign(store)
    import_changes(store)
    for write in store.operations.writes_to(path, up_to):
        yield from ((write, before, after) for _, before, after in store.changes.of(write.id, path))


def _repeats_a_plan(store: Store, undo: Operation) -> bool:
    """A redo that applies the plan itself once more is that plan's entry."""
    taken_back = store.operations.get(undo.undoes or undo.id)
    return undo.event == "applied" and undo.digest == taken_back.digest


def _side(store: Store, past: Operation, path: str, version: Version | None) -> Side:
    content = version and find_content(store, past.digest, path, version.sha256)
    if version and content is None:
        message = f"{past.label} may have written it, but that version of {path} is gone."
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
