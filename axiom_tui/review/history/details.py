"""One entry of the history in full: what it changed, and the report that it was decided on."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from axiom_tui.engine.write.net import net_changes
from axiom_tui.engine.write.past import changes_of
from axiom_tui.model.change import Amendment, Change
from axiom_tui.model.errors import AxiomError
from axiom_tui.model.operation import CHAIN_STATES, Operation
from axiom_tui.model.turn import Turn
from axiom_tui.model.wording import some
from axiom_tui.review.preview.preview import (
    Preview,
    files_of_net,
    preview_operation,
    preview_scanned,
    preview_unwritten,
)
from axiom_tui.store.store import Store

if TYPE_CHECKING:
    from axiom_tui.model.report import CheckReport


class EntryDetails(NamedTuple):
    preview: Preview
    report: CheckReport | None
    amendments: list[Amendment]


def details_of(store: Store, entry: Operation) -> EntryDetails:
    decision = None if entry.is_derived else entry.decision
    review = store.reviews.get(decision.review) if decision and decision.review else None
    report = store.decisions.report(decision) if decision else None
    return EntryDetails(_preview(store, entry), report, review.amendments if review else [])


def _preview(store: Store, entry: Operation) -> Preview:
    digest = entry.digest or ""
    if entry.event == "turn" and entry.turn:
        return _preview_turn(store, entry.turn)
    if entry.event not in CHAIN_STATES:
        if decided := store.changes.of(entry.id):  # a decision about unreviewed work
            return preview_operation(store, entry, decided)
        if scanned := store.scanned_plans.get(digest):
            return preview_scanned(store, digest, scanned, tree={})
        bundle = store.bundles.find(digest) if digest else None
        return preview_unwritten(store, bundle) if bundle else Preview(digest, entry.title)
    try:
        preview = preview_operation(store, entry, _changes(store, entry))
    except AxiomError:  # a write of AXIOM's whose files are lost or damaged
        return Preview(digest, entry.title)
    if entry.is_partly_taken_back:
        _mark_what_is_undone(store, entry, preview)
    return preview


def _mark_what_is_undone(store: Store, entry: Operation, preview: Preview) -> None:
    from axiom_tui.engine.write.lines import line_numbers_taken_back  # after the first paint

    gone, lines = store.changes.undone_paths(entry.id), line_numbers_taken_back(store, entry)
    touched = {path for _, path in store.changes.standing_undos_of(entry.id)}
    done = "redone" if entry.is_an_undo else "undone"
    for file in preview.files:
        if file.path in gone:
            file.remark = done
        elif numbers := lines.get(file.path):
            file.remark = f"partly {done}: lines {some(numbers)}"
        elif file.path in touched:
            file.remark = f"partly {done}"


def _preview_turn(store: Store, turn: Turn) -> Preview:
    writes = store.operations.writes_of("turn", turn.id)
    visibility = store.changes.visibility([each.id for each in writes])
    return Preview("", turn.title, "", files_of_net(net_changes(store, writes), visibility))


def _changes(store: Store, entry: Operation) -> list[Change]:
    if entry.wrote and not entry.is_derived:
        return changes_of(store, entry)
    applied = changes_of(store, store.operations.get(entry.subject))
    return [each.reversed() for each in applied] if entry.event == "rolled-back" else applied
