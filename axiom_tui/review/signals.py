"""Our advice about what a plan writes: the things that a reader's eye would slide over."""

import re
from collections.abc import Iterator

from axiom_tui.diff.file_diff import FileDiff
from axiom_tui.diff.visible import marks
from axiom_tui.model.signal import Signal
from axiom_tui.review.file_change import FileChange
from axiom_tui.review.preview import Preview

_MESSAGES = {
    "hidden-character": "holds a character that does not show, or that hides other text.",
    "lookalike": "holds a character that passes for another.",
    "long-gap": "holds a run of spaces wide enough to push text off the screen.",
}


def signals_of(preview: Preview) -> list[Signal]:
    """Loads every diff, so it can be slow. Each kind comes once a file, at its first line."""
    intent = re.sub(r"\r?\n", " ", preview.intent or "")
    signals = [Signal(kind, f"The intent {_MESSAGES[kind]}") for kind in _kinds_in(intent)]
    for file in preview.changes:
        signals += _file_signals(file)
    return signals


def _file_signals(file: FileChange) -> Iterator[Signal]:
    if file.after is None:
        return
    for kind in _kinds_in(file.path):
        yield Signal(kind, f"The path {_MESSAGES[kind]}", file.path)
    if file.after.executable and not (file.before and file.before.executable):
        yield Signal("new-executable", "The file becomes executable.", file.path)
    for kind, line in _first_added_lines(file.load()).items():
        yield Signal(kind, f"An added line {_MESSAGES[kind]}", file.path, line)


def _first_added_lines(diff: FileDiff) -> dict[str, int]:
    first: dict[str, int] = {}
    for edit in diff.edits:
        for index in range(edit.new_start, edit.new_end):
            for kind in _kinds_in(diff.new.text(index)):
                first.setdefault(kind, diff.new.line_of(index))
    return first


def _kinds_in(text: str) -> list[str]:
    kinds = set()
    for mark in marks(text):
        if mark.kind == "hidden":
            kinds.add("long-gap" if text[mark.start] == " " else "hidden-character")
        elif mark.kind == "lookalike":
            kinds.add("lookalike")
    return sorted(kinds)
