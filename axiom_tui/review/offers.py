"""An undo or a recovery as it is put to a person: its exact diff, or what stands in its way."""

from typing import NamedTuple

from axiom_tui.engine.recovery import examine
from axiom_tui.model.change import Change
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.review.file_change import FileChange
from axiom_tui.review.history import whole_history
from axiom_tui.review.outlook import warnings_about
from axiom_tui.review.preview import Preview, preview_recovery, with_renames
from axiom_tui.review.reversal import Reversal, Strategy
from axiom_tui.review.undo import Wish, reversal_for
from axiom_tui.store.store import Store

_OF_EDITS: dict[Strategy, str] = {
    "refuse": "edited since",
    "merge": "edited since; this stays",
    "force": "edited since; this is set aside",
}


class Offer(NamedTuple):
    preview: Preview
    """Its digest is the one to confirm."""
    changes: list[Change]
    obstacle: AxiomError | None = None
    remarks: tuple[str, ...] = ()
    edited: tuple[str, ...] = ()
    taken: tuple[str, ...] = ()
    """The entries that it takes back, newest first."""
    overtaken: bool = False
    """Whether the records say that this was taken back, or applied again, since."""


def offer_undo(store: Store, wish: Wish) -> Offer | None:
    """None if the tree and the records are as wanted already."""
    history = whole_history(store)
    reversal = reversal_for(store, wish, history)
    if reversal.is_void:
        return None
    digest, obstacle = "", None
    try:
        reversal.require_possible()
        digest = reversal.bundle.manifest_digest
    except AxiomError as error:
        obstacle = error
    preview = Preview(digest, wish.entry.name, files=_files(reversal))
    preview.load()
    return Offer(
        preview,
        reversal.changes,
        obstacle,
        tuple(warnings_about(store, history, reversal)),
        tuple(reversal.edited),
        tuple(past.entry.label for past in reversal.rewind.writes),
        bool(reversal.rewind.overtaken),
    )


def offer_recovery(store: Store, digest: str) -> Offer:
    journal = store.journals.load(digest)
    if journal is None or not journal.unfinished:
        raise AxiomError(Code.NOT_FOUND, "It has been recovered already.")
    interruption = examine(store, journal)
    preview = preview_recovery(store, interruption)
    preview.load()
    return Offer(preview, interruption.changes)


def _files(reversal: Reversal) -> list[FileChange]:
    """Whatever needs a decision comes first: conflicts, or the edits that would be lost."""
    read, strategy = reversal.read, reversal.strategy
    edits = [FileChange(*edit, read, "drift", _OF_EDITS[strategy]) for edit in reversal.edits]
    if reversal.conflicts:
        return [
            FileChange(path, reversal.tree[path], reversal.wanted[path], read, remark="conflict")
            for path in reversal.conflicts
        ] + edits
    changes = with_renames([FileChange(*change, read) for change in reversal.changes])
    return changes + edits if strategy == "merge" else edits + changes
