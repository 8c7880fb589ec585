"""Which past writes an undo takes back."""

from typing import NamedTuple

from axiom_tui.engine.write.past import import_changes
from axiom_tui.model.decision import Decision
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.model.operation import Operation, quoted_title
from axiom_tui.model.turn import Turn
from axiom_tui.review.state.work import Work
from axiom_tui.store.foreign import import_foreign
from axiom_tui.store.store import Store


class Targets(NamedTuple):
    writes: list[Operation]
    """Newest first."""
    overtaken: str = ""
    """If the one write no longer stands: what became of it."""
    subject: str = ""
    """If they are a turn's, a session's or an entry's of the inbox: what to call them."""
    is_redo: bool = False
    """Whether they are the undos of one change, which is the subject."""


def turn_targets(store: Store, turn: Turn) -> Targets:
    return Targets(store.operations.writes_of("turn", turn.id), subject=f"turn {turn.id}")


def session_targets(store: Store, session: str) -> Targets:
    return Targets(store.operations.writes_of("session", session), subject=f"session {session}")


def work_targets(store: Store, work: Work) -> Targets:
    """Only the writes that the entry had when it was shown."""
    writes = [store.operations.get(each.id) for each in reversed(work.writes)]
    return Targets(
        [each for each in writes if each.status != "rolled-back"], subject="unreviewed work"
    )


def redo_targets(store: Store, entry: Operation) -> Targets:
    """Every undo that keeps something of the change out of the files."""
    import_foreign(store)
    import_changes(store, entry.subject)
    latest = store.operations.latest_attempt(entry.digest or "")
    is_applied_again = latest and latest.id != entry.subject and latest.state == "applied"
    undos = (
        [] if is_applied_again and entry.taken_back else store.operations.undos_of(entry.subject)
    )
    return Targets(undos, subject=entry.topic, is_redo=True)


def targets_of(store: Store, entry: Operation, and_later: bool = False) -> Targets:
    """Taking back a rollback is a redo."""
    import_foreign(store)
    if entry.event == "branched" and entry.decision and not and_later:
        raise went_to_a_branch(entry.title, entry.decision)
    if entry.event == "turn" and entry.turn and not and_later:
        return turn_targets(store, entry.turn)
    if entry.settles_work and entry.decision and not and_later:
        writes = store.operations.reviewed_by(entry.decision.seq)
        return Targets(
            writes, subject=entry.name if entry.event == "combined" else f"{entry.event} work"
        )
    if entry.event == "corrupt" or (
        entry.event not in ("applied", "rolled-back") and not and_later
    ):
        message = "This entry changed no file. There is nothing to undo."
        raise AxiomError(Code.CONFLICT, message)
    writes = (
        store.operations.writes_since(entry.parent or entry.id)
        if and_later
        else [_write_behind(store, entry)]
    )
    if writes:
        import_changes(store, writes[-1].subject)
    return Targets(writes, _overtaken(store, writes[0]) if len(writes) == 1 else "")


def went_to_a_branch(title: str, decision: Decision) -> AxiomError:
    message = (
        f"{title} went to the branch {decision.branch} and changed no file here, so there is "
        f"nothing to undo. To drop it, run `git branch -D {decision.branch}`."
    )
    return AxiomError(Code.NOT_FOUND, message)


def _write_behind(store: Store, entry: Operation) -> Operation:
    if entry.parent:
        return store.operations.get(entry.subject if entry.event == "applied" else entry.parent)
    if entry.event == "rolled-back" and entry.about is None:
        raise AxiomError(
            Code.NOT_FOUND, f"{entry.title} never landed, so there is nothing to redo."
        )
    return store.operations.get(entry.id)


def _overtaken(store: Store, write: Operation) -> str:
    latest = store.operations.latest(write.digest or "") or write
    if write.event == "rolled-back":
        is_current = latest.id == write.id
    else:
        is_current = latest.subject == write.id and latest.event == "applied"
    if is_current and (write.status != "overwritten" or store.changes.standing_paths(write.id)):
        return ""
    fate = "applied again" if latest.event == "applied" else "undone already"
    if write.is_an_undo:
        fate = "redone already"
    elif write.event == "rolled-back":
        fate = "undone already"
    cause = latest.parent or latest.id
    if is_current:
        fate, cause = "overwritten", store.changes.last_undo_of(write.id) or cause
    return f"{quoted_title(write.topic)} has been {fate}: see #{store.operations.get(cause).seq}."
