"""Taking changes back on request: a rollback, a redo, or an undo that is a plan of its own."""

from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from axiom_tui.engine.write.commit import rescue
from axiom_tui.engine.write.context import WriteContext
from axiom_tui.engine.write.prepare import tree_moved
from axiom_tui.engine.write.recovery import needs_recovery
from axiom_tui.model.change import Change
from axiom_tui.model.digests import hex_of, short
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.model.operation import Event, Operation, quoted_title
from axiom_tui.model.wording import count
from axiom_tui.review.gate.handoff import reconcile_handoffs, require_no_handoff
from axiom_tui.review.gate.transaction import Transaction, transaction
from axiom_tui.review.record.turns import catch_up
from axiom_tui.review.state.plan_state import plan_state_of
from axiom_tui.review.state.refs import require_confirmed
from axiom_tui.review.state.resealing import seal_stamp
from axiom_tui.review.state.work import Work, entry_of, work_named
from axiom_tui.review.undo.conflict import Resolution
from axiom_tui.review.undo.part import Part
from axiom_tui.review.undo.plan import UndoPlan
from axiom_tui.review.undo.rewind import Strategy
from axiom_tui.review.undo.targets import (
    redo_targets,
    session_targets,
    targets_of,
    turn_targets,
    went_to_a_branch,
    work_targets,
)
from axiom_tui.store.store import Store


class UndoRequest(NamedTuple):
    """What is to be taken back, and how."""

    entry: Operation
    strategy: Strategy = "refuse"
    and_later: bool = False
    extent: Literal["entry", "turn", "session"] = "entry"
    """How much goes with the entry."""
    work: Work | None = None
    """If this is given, all of it goes, and `entry` is its last write."""
    part: Part | None = None
    """If this is given, the rest stays."""
    resolutions: tuple[Resolution, ...] = ()
    brings_back: bool = False
    """Whether it is the entry's undos that go, all of them, so that the entry is redone."""

    @classmethod
    def of_work(cls, work: Work, strategy: Strategy = "merge") -> "UndoRequest":
        return cls(work.writes[-1], strategy, work=work)

    @property
    def is_of_a_group(self) -> bool:
        """Then merging is the usual way, since a person's edits lie between the writes."""
        is_summary = (self.entry.event == "turn" or self.entry.settles_work) and not self.and_later
        return is_summary or self.work is not None or self.extent != "entry"

    @property
    def is_redo(self) -> bool:
        is_alone = not (self.and_later or self.is_of_a_group)
        return self.brings_back or (self.entry.is_an_undo and is_alone)

    @property
    def verb(self) -> str:
        return "redo" if self.is_redo else "undo"

    @property
    def as_a_redo(self) -> "UndoRequest | None":
        """None unless it is of one change, or of whole files of one."""
        is_a_change = self.entry.event == "applied" and not self.entry.is_an_undo
        is_other = self.is_redo or self.and_later or self.is_of_a_group
        if is_other or not is_a_change or (self.part and self.part.picked):
            return None
        return self._replace(brings_back=True, resolutions=())

    def outcome(self, files: int, later: int = 0) -> str:
        """The sentence that says it is done."""
        others = f" and {count(later, 'later change')}" if self.and_later and later else ""
        is_the_rest = self.entry.is_partly_taken_back and not (
            self.part or self.brings_back or self.is_of_a_group
        )
        what = f"the rest of {self.name}" if is_the_rest else self.name
        return f"{'Redid' if self.is_redo else 'Undid'} {what}{others}: {count(files, 'file')}."

    @property
    def name(self) -> str:
        return f"{self.part.name} in {self._whole_name}" if self.part else self._whole_name

    @property
    def _whole_name(self) -> str:
        entry = self.entry
        if self.work:
            return f"the work of {self.work.agent or 'the agent'}"
        if self.extent == "session":
            return f"the session of {entry.agent or 'the agent'}"
        if entry.turn and "turn" in (self.extent, entry.event):
            return f"turn {entry.turn.id}"
        return quoted_title(entry.heading if self.and_later else entry.topic)


@dataclass(frozen=True)
class RollbackResult:
    digest: str
    confirm_digest: str
    status: Literal["rolled-back", "dry-run", "noop"]
    changes: list[Change] = field(default_factory=list)
    rescued: dict[str, str] = field(default_factory=dict)
    """Where a forced undo left each file that it overwrote."""

    def to_wire(self) -> dict[str, Any]:
        files = [
            {"path": change.path, "status": "restored" if change.after else "deleted"}
            for change in self.changes
        ]
        return {
            "manifestDigest": self.digest or None,
            "confirmDigest": self.confirm_digest or None,
            "status": self.status,
            "files": files,
            "rescued": self.rescued,
        }


def latest_entry(store: Store, digest: str, event: Event) -> Operation | None:
    """The plan's latest apply, or its latest rollback."""
    plan = plan_state_of(store, digest)
    if plan.state == "interrupted":
        raise needs_recovery([digest])
    if plan.state == "invalid":
        raise plan.invalidity()
    if plan.is_decided_work:
        message = f"{short(digest)} is an entry of work, not a plan. Ask your user to take it back."
        raise AxiomError(Code.UNSUPPORTED_OP, message)
    if plan.state == "branched":
        decisions = store.decisions.about(digest)
        raise went_to_a_branch(plan.name, [d for d in decisions if d.action == "branch"][-1])
    if plan.operation is None:
        message = f"{short(digest)} was never applied, so there is nothing to undo."
        raise AxiomError(Code.NOT_FOUND, f"{message} `axiom-tui log` shows what was.")
    return store.operations.latest(digest, event)


def standing_apply(store: Store, digest: str) -> Operation | None:
    """What an agent's rollback would take back. None if the plan is rolled back already."""
    entry = latest_entry(store, digest, "applied")
    if entry and entry.state == "overwritten":
        message = (
            f"An undo has overwritten {entry.title}. Only a person can take back what is left."
        )
        raise AxiomError(Code.CONFLICT, message)
    return None if entry is None or entry.taken_back else entry


def undo_plan_for(store: Store, request: UndoRequest) -> UndoPlan:
    entry, part = request.entry, request.part
    if request.brings_back:
        targets = redo_targets(store, entry)
        part = part or _own_files(store, entry, targets.writes)
    elif request.work:
        targets = work_targets(store, request.work)
    elif request.extent == "session" and entry.origin.session:
        targets = session_targets(store, entry.origin.session)
    elif request.extent == "turn" and entry.turn:
        targets = turn_targets(store, entry.turn)
    else:
        targets = targets_of(store, entry, request.and_later)
    return UndoPlan(store, targets, request.strategy, part, request.resolutions)


def _own_files(store: Store, entry: Operation, undos: list[Operation]) -> Part | None:
    """An undo of a turn or a range has other changes' files too, and those stay undone."""
    own = {change.path for change in store.changes.of(entry.subject)}
    undone = {change.path for undo in undos for change in store.changes.of(undo.id)}
    return Part(tuple(sorted(own & undone))) if undone - own else None


def take_back(store: Store, digest: str, context: WriteContext) -> None:
    """Roll back a plan's latest apply, unless one of its files was edited since."""
    with transaction(store, context, digest) as gate:
        if entry := standing_apply(store, digest):
            undo_plan = undo_plan_for(store, UndoRequest(entry))
            if not undo_plan.is_void:
                _write(gate, undo_plan)


def carry_out(
    store: Store,
    request: UndoRequest,
    confirmation: str | None,
    context: WriteContext,
    shown: list[Change] | None = None,
) -> RollbackResult:
    """Change every file or none. `shown` is the undo that the person saw."""
    digest = request.work.digest if request.work else request.entry.digest or ""
    reconcile_handoffs(store)
    catch_up(store)
    with transaction(store, context, digest or "rollback") as gate:
        undo_plan = undo_plan_for(store, request)
        if undo_plan.is_void:
            return RollbackResult(digest, digest, "noop")
        require_no_handoff(store, undo_plan.tree)
        require_as_shown(undo_plan.changes, shown)
        if not _confirms_work(request, undo_plan, confirmation):
            _require_confirmed(undo_plan, confirmation)
        rescued = _write(gate, undo_plan)
    confirmed = undo_plan.change_set.digest
    return RollbackResult(digest, confirmed, "rolled-back", undo_plan.changes, rescued)


def require_as_shown(changes: list[Change], shown: list[Change] | None) -> None:
    if shown is not None and changes != shown:
        moved = sorted({change.path for change in set(changes) ^ set(shown)})
        raise tree_moved(f"{moved[0]} changed after the undo was shown. Look again.", "undo", moved)


def _confirms_work(request: UndoRequest, undo_plan: UndoPlan, confirmation: str | None) -> bool:
    """An entry's own digest will do for an undo that is just its diff in reverse."""
    work, entry = request.work, request.entry
    if work:
        digest, changes = work.digest, work.changes
    elif entry.settles_work and entry.digest:
        digest, changes = entry.digest, undo_plan.store.changes.of(entry.id)
    else:
        return False
    if hex_of(confirmation or "") != hex_of(digest):
        return False
    visible = [
        each for each in undo_plan.changes if undo_plan.visibility.get(each.path) != "ignored"
    ]
    return set(visible) == {change.reversed() for change in changes}


def _require_confirmed(undo_plan: UndoPlan, confirmation: str | None) -> None:
    digest = undo_plan.change_set.digest
    if undo_plan.method != "inverse":
        require_confirmed(digest, confirmation)
    elif hex_of(confirmation or "") != hex_of(digest):
        message = (
            "This undo is a plan of its own, whose digest changes with the files. "
            "Read it with --dry-run, which gives the digest to confirm."
        )
        raise AxiomError(Code.CONFIRM_DIGEST_MISMATCH, message)


def _write(gate: Transaction, undo_plan: UndoPlan) -> dict[str, str]:
    """Give where each edit that was overwritten is now."""
    store, change_set, rescued = gate.store, undo_plan.change_set, {}
    if undo_plan.strategy == "force":
        edited = set(undo_plan.edited)
        rescued = rescue(store, [each for each in undo_plan.changes if each.path in edited])
    gate.write(change_set)
    with suppress(OSError, AxiomError):  # the undo stands all the same
        _close_divergences(store)
        _settle_undone_rollbacks(store, undo_plan)
        _close_emptied_entries(store, undo_plan)
    return rescued


def _close_divergences(store: Store) -> None:
    """Taking back what a tool wrote in place of a plan resolves that plan too."""
    for review in store.reviews.undecided():
        written = review.superseded_by if review.state == "diverged" else None
        if written and not store.operations.standing(written):
            store.reviews.close(review.id, "diverged", seal_stamp(store, review.digest), written)


def _settle_undone_rollbacks(store: Store, undo_plan: UndoPlan) -> None:
    """Unlike an apply, a rollback keeps its status when it is taken back."""
    writes = [] if undo_plan.part else undo_plan.targets.writes
    rollbacks = [each for each in writes if each.event == "rolled-back" and each.is_unreviewed]
    if rollbacks:
        store.operations.set_review_state(rollbacks, "ignored")


def _close_emptied_entries(store: Store, undo_plan: UndoPlan) -> None:
    """The session's next work is no revision of what has gone, and has none of its comments."""
    for write in {
        entry_of(each): each for each in undo_plan.targets.writes if each.is_unreviewed
    }.values():
        name = entry_of(write)
        if store.reviews.of_work(name) and work_named(store, name) is None:
            review = store.reviews.open_for_work(name, write.agent, write.origin.session or "")
            store.reviews.close_for_work(review.id, "rolled-back", name)
