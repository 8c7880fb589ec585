"""An undo or a recovery as it is put to a person: its diff, its warnings, or what blocks it."""

from typing import Any, NamedTuple

from axiom_tui.diff.merge import merge
from axiom_tui.engine.write.recovery import examine
from axiom_tui.model.change import Change
from axiom_tui.model.errors import AxiomError, Code, coded
from axiom_tui.model.wording import some
from axiom_tui.review.history.log import Entry, whole_history
from axiom_tui.review.history.writes import writes_among
from axiom_tui.review.preview.file_change import FileChange
from axiom_tui.review.preview.preview import Preview, preview_recovery, with_renames
from axiom_tui.review.undo.apply import Wish, reversal_for
from axiom_tui.review.undo.plan import Reversal, Strategy
from axiom_tui.store.git.repo import checkout_of
from axiom_tui.store.store import Store


class Outlook(NamedTuple):
    """How an apply or a rollback stands today."""

    edited: list[str]
    """Its files that have changed since."""
    obstacle: AxiomError | None
    """To a plain undo."""

    @property
    def sentence(self) -> str:
        if self.obstacle is None:
            return "Its files have not changed since, and it can be taken back."
        if self.edited and self.obstacle.details.get("drifted"):
            return f"{some(self.edited)} changed since. Taking it back needs a merge, or force."
        return self.obstacle.message

    def to_wire(self) -> dict[str, Any]:
        return {"changedSince": self.edited, "obstacle": self.obstacle and self.obstacle.to_wire()}


def outlook_of(store: Store, history: list[Entry], entry: Entry) -> Outlook | None:
    """None for an entry that changed no file."""
    if entry.event not in ("applied", "rolled-back"):
        return None
    edited: list[str] = []
    try:
        reversal = reversal_for(store, Wish(entry), history)
        edited = reversal.edited
        if reversal.rewind.overtaken and edited:
            return Outlook(edited, AxiomError(Code.CONFLICT, reversal.rewind.overtaken))
        reversal.require_contents()
        reversal.require_possible()
    except (AxiomError, OSError) as error:
        return Outlook(edited, coded(error))
    return Outlook(edited, None)


def warnings_about(store: Store, history: list[Entry], reversal: Reversal) -> list[str]:
    warnings = [
        *_other_branches(store, reversal),
        *_overwritten(store, history, reversal),
        *_left_to_commit(store, reversal),
    ]
    if not reversal.changes and reversal.strategy != "refuse":
        warnings.append("No file changes. This only marks it as taken back.")
    return warnings


def _other_branches(store: Store, reversal: Reversal) -> list[str]:
    now = checkout_of(store.root)
    decisions = (past.entry.decision for past in reversal.rewind.writes)
    then = dict.fromkeys(each.branch for each in decisions if each and each.branch)
    others = [branch for branch in then if branch != now.branch]
    if not others:
        return []
    return [f"This was applied on {some(others)}, and you are on {now.branch or 'no branch'}."]


def _overwritten(store: Store, history: list[Entry], reversal: Reversal) -> list[str]:
    if reversal.strategy != "force" or not reversal.edits:
        return []
    edited, paths = set(reversal.edited), store.catalogue.paths()
    later = [
        entry.label
        for entry in writes_among(history)
        if entry.at > reversal.rewind.writes[0].entry.at
        and not edited.isdisjoint(paths.get(entry.digest or "", "").split("\n"))
    ]
    if not later:
        return []
    return [f"This also overwrites what {some(later, 10)} did to those files. Their records stay."]


def _left_to_commit(store: Store, reversal: Reversal) -> list[str]:
    head = checkout_of(store.root).commit
    heads = store.git_history.at_head(change.path for change in reversal.changes)
    committed = {
        change.path
        for past in reversal.rewind.writes
        if not (past.entry.decision and past.entry.decision.commit == head)
        for change in past.write.changes
        if change.path in heads and _holds(heads[change.path], change, reversal)
    }
    if not committed:
        return []
    return [
        "The change is committed, and the undo changes only the working tree. "
        f"Afterwards, commit {some(sorted(committed))}, and push if the change was pushed."
    ]


def _holds(content: bytes | None, change: Change, reversal: Reversal) -> bool:
    """Whether taking the change back would alter this content, but for its line endings."""
    path, before, after = change
    sides = [
        after and reversal.read(path, after.sha256),
        content,
        before and reversal.read(path, before.sha256),
    ]
    base, ours, theirs = (each and each.replace(b"\r\n", b"\n") for each in sides)
    return merge(base, ours, theirs, ("", "")) != (ours, 0)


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
