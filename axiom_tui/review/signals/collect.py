"""Runs every family of signals that needs nothing but the plan itself."""

from collections.abc import Iterator

from axiom_tui.model.assessment import Signal
from axiom_tui.review.preview.file_change import FileChange
from axiom_tui.review.preview.preview import Preview
from axiom_tui.review.signals.credentials import credential_signals
from axiom_tui.review.signals.disguises import disguise_signals
from axiom_tui.review.signals.files import whole_file_signals
from axiom_tui.review.signals.parsed import parsed_signals
from axiom_tui.review.signals.passage import Passage, added_lines, intent_passage, path_passage
from axiom_tui.review.signals.sensitive_paths import path_signals


def signals_of(preview: Preview) -> list[Signal]:
    """Loads every diff, so it can be slow. Each kind comes once a passage, at its first line."""
    signals = list(_text_signals(intent_passage(preview.intent or "")))
    for file in preview.changes:
        signals += _file_signals(file)
    return signals + parsed_signals(preview.changes)


def _file_signals(file: FileChange) -> Iterator[Signal]:
    if file.before == file.after and not file.renamed_from:
        return
    yield from path_signals(file)
    if file.after is None:
        return
    yield from _text_signals(path_passage(file.path))
    yield from whole_file_signals(file)
    yield from _text_signals(added_lines(file))


def _text_signals(passage: Passage) -> Iterator[Signal]:
    yield from disguise_signals(passage)
    yield from credential_signals(passage)
