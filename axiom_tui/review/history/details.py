"""One entry of the history in full: what it changed, and the report that it was decided on."""

from typing import NamedTuple

from axiom_tui.engine.write.past import write_of
from axiom_tui.model.change import Amendment
from axiom_tui.model.report import CheckReport
from axiom_tui.review.history.log import Entry
from axiom_tui.review.preview.preview import Preview, preview_changes, preview_unwritten
from axiom_tui.review.state.plan_state import plan_state_of
from axiom_tui.store.db.decisions import Details
from axiom_tui.store.store import Store


class EntryDetails(NamedTuple):
    preview: Preview
    report: CheckReport | None
    amendments: list[Amendment]


def details_of(store: Store, entry: Entry) -> EntryDetails:
    if entry.digest is None:
        return EntryDetails(Preview("", entry.name), None, [])
    details = store.decisions.details(entry.decision) if entry.decision else Details()
    plan = plan_state_of(store, entry.digest)
    review = entry.decision and entry.decision.review and store.reviews.get(entry.decision.review)
    amendments = review.amendments if review else []
    bundle = plan.bundle
    if bundle is None:
        return EntryDetails(Preview(entry.digest, entry.name), details.report, amendments)
    if details.write:
        preview = preview_changes(store, bundle, details.write.changes)
    elif entry.decision:
        preview = preview_unwritten(store, bundle)
    else:
        changes = write_of(store, bundle, plan.journal).changes
        if entry.event == "rolled-back":
            changes = [change.reversed() for change in changes]
        preview = preview_changes(store, bundle, changes)
    return EntryDetails(preview, details.report, amendments)
