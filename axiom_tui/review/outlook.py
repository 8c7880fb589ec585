"""What a person should know before taking a change back."""

from typing import Any, NamedTuple

from axiom_tui.model.change import Change, image_of
from axiom_tui.model.errors import AxiomError, coded
from axiom_tui.model.wording import some
from axiom_tui.review.history import Entry
from axiom_tui.review.reversal import Reversal
from axiom_tui.review.undo import Wish, reversal_for
from axiom_tui.store.git import checkout_of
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
        reversal.require_contents()
        reversal.require_possible()
    except (AxiomError, OSError) as error:
        return Outlook(edited, coded(error))
    return Outlook(edited, None)


def git_remarks(store: Store, reversal: Reversal) -> list[str]:
    return [*_other_branches(store, reversal), *_left_to_commit(store, reversal)]


def _other_branches(store: Store, reversal: Reversal) -> list[str]:
    now = checkout_of(store.root)
    decisions = (past.entry.decision for past in reversal.rewind.writes)
    then = dict.fromkeys(each.branch for each in decisions if each and each.branch)
    others = [branch for branch in then if branch and branch != now.branch]
    if not others:
        return []
    return [f"This was applied on {some(others)}, and you are on {now.branch or 'no branch'}."]


def _left_to_commit(store: Store, reversal: Reversal) -> list[str]:
    heads = store.git_history.at_head(change.path for change in reversal.changes)
    if not heads:
        return []
    committed = {
        change.path
        for past in reversal.rewind.writes
        for change in past.write.changes
        if change.path in heads and _is_committed(store, change, heads[change.path])
    }
    if not committed:
        return []
    return [
        f"The change to {some(sorted(committed))} is committed, and the undo changes only the "
        "working tree. Afterwards, commit those files, and push if the change was pushed."
    ]


def _is_committed(store: Store, change: Change, at_head: set[str]) -> bool:
    path, before, after = change
    if after is None:
        return (
            before is not None
            and not at_head
            and store.git_history.find(path, before.sha256) is not None
        )
    if after.sha256 in at_head or image_of(before) in at_head or not at_head:
        return after.sha256 in at_head and image_of(before) not in at_head
    return store.git_history.find(path, after.sha256) is not None
