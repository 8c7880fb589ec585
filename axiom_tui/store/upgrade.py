"""Filling the log from a store of format 1 or 2, which joined decisions to the chain by time.

It runs once, inside the migration's transaction.
"""

import heapq
import json
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from axiom_tui.model.change import Change, Version, image_of
from axiom_tui.model.decision import Decision
from axiom_tui.model.digests import salted
from axiom_tui.model.errors import AxiomError
from axiom_tui.model.limits import MAX_DOCUMENT_BYTES
from axiom_tui.model.operation import DECIDED_EVENTS, Event, Folders, Operation, Undo
from axiom_tui.model.states import OperationStatus
from axiom_tui.store import layout
from axiom_tui.store.foreign import ForeignWrite, add_foreign
from axiom_tui.store.store import Store

_WRITES: dict[str, Event] = {
    "approve": "applied",
    "diverge": "applied",
    "rollback": "rolled-back",
    "recover": "recovered",
}
_UNFINISHED: dict[str | None, OperationStatus] = {None: "writing", "handed": "handed"}


@dataclass
class _Decided:
    decision: Decision
    outcome: str | None
    write: dict[str, Any] | None
    own_line: ForeignWrite | None = None

    @property
    def at(self) -> str:
        return self.decision.at

    @property
    def marks(self) -> dict[str, str]:
        """For an undo: what became of each other plan, by digest."""
        return dict(((self.write or {}).get("inverse") or {}).get("marks", {}))


def upgrade(store: Store) -> None:
    _keep_bundles(store)
    _fill_the_log(store)
    _convert_reviews(store)
    salt = store.database.recall("salt")
    for decision, match in store.database.query("SELECT decision, match FROM waivers"):
        sql = "UPDATE waivers SET match = ? WHERE decision = ?"
        store.database.write(sql, match and salted(match, salt), decision)


def _keep_bundles(store: Store) -> None:
    """Our own bundles could be read by anyone, whatever the files that they are about."""
    is_writable = store.database.on_disk
    for digest, summary in store.plan_index.summaries().items() if is_writable else ():
        path = layout.document(layout.MANIFESTS, digest)
        with suppress(AxiomError, OSError):
            if document := store.tree.read(path, MAX_DOCUMENT_BYTES):
                store.bundles.keep(digest, document)
            if (mode := store.data.mode_for(summary.paths)) and store.plan_index.plan(digest):
                _make_private(store, digest, mode)
    for review in store.reviews.undecided() if is_writable else ():
        if bundle := store.bundles.find(review.digest):
            store.bundles.keep_contents(bundle)


def _make_private(store: Store, digest: str, mode: int) -> None:
    folders = layout.MANIFESTS, layout.REPORTS, layout.JOURNALS, layout.APPLIED
    modes = {layout.document(folder, digest): mode for folder in folders}
    modes[layout.named(layout.BACKUPS, digest)] = mode | (mode & 0o440) >> 2
    bundle = store.bundles.find(digest)
    for artifact in bundle.manifest.artifacts if bundle else ():
        if artifact.sha256:
            modes[layout.cas(artifact.sha256)] = mode
    for path, each in modes.items():
        with suppress(FileNotFoundError):
            store.tree.set_mode(path, each)


def _fill_the_log(store: Store) -> None:
    outcomes = dict(store.database.query("SELECT decision, outcome FROM outcomes"))
    decided = [
        _Decided(each, outcomes.get(each.seq), _details(store, each).get("write"))
        for each in store.decisions.all()
    ]
    by_time: dict[str, list[_Decided]] = {}
    for each in decided:
        by_time.setdefault(each.at, []).append(each)
    derived: dict[tuple[int, str], ForeignWrite] = {}
    foreign = []
    for number, entry in enumerate(store.chain.read().entries, start=1):
        line = entry and ForeignWrite.of_line(number, entry)
        if line and not _claim(line, by_time.get(line.at, []), derived):
            foreign.append(line)
    steps: list[Iterable[ForeignWrite | _Decided]] = [
        _unchained(store, decided, foreign),
        foreign,
        decided,
    ]
    for step in heapq.merge(*steps, key=lambda each: each.at):
        if isinstance(step, ForeignWrite):
            _add_foreign(store, step)
        elif step.decision.action in DECIDED_EVENTS:
            decision, event = step.decision, DECIDED_EVENTS[step.decision.action]
            store.operations.add(
                event, step.at, digest=decision.digest or None, decision=decision.seq
            )
        else:
            _add_write(store, step, derived)


def _details(store: Store, decision: Decision) -> dict[str, Any]:
    with suppress(ValueError, TypeError):  # `verify` reports a decision that was edited
        return store.decisions.details(decision)
    return {}


def _claim(
    line: ForeignWrite, candidates: list[_Decided], derived: dict[tuple[int, str], ForeignWrite]
) -> bool:
    """Whether one of the decisions of that millisecond is behind the line."""
    for each in candidates:
        if each.write and each.decision.digest == line.digest and each.own_line is None:
            each.own_line = line
            return True
        if line.digest in each.marks and (each.decision.seq, line.digest) not in derived:
            derived[each.decision.seq, line.digest] = line
            return True
    return False


def _unchained(
    store: Store, decided: list[_Decided], foreign: list[ForeignWrite]
) -> list[ForeignWrite]:
    """AXIOM's applies from before its chain. One that we took back is still needed as an apply."""
    applied = {
        each.decision.digest
        for each in decided
        if each.decision.action != "rollback" and each.write
    }
    taken_back = {
        digest for each in decided if each.write for digest in (each.decision.digest, *each.marks)
    }
    found = []
    for digest in store.journals.listing().keys() - applied - {each.digest for each in foreign}:
        journal = store.journals.find(digest)
        if journal and digest in taken_back:
            journal = journal.in_phase("committed")
        if journal and not journal.unfinished:
            found.append(ForeignWrite.of_journal(journal))
    return sorted(found)


def _add_foreign(store: Store, write: ForeignWrite) -> None:
    number = add_foreign(store, write)
    # The modes of what AXIOM replaced, if we saw its backups in time.
    sql = "SELECT at, write FROM foreign_writes WHERE digest = ? AND at <= ? ORDER BY at DESC"
    for started_at, text in store.database.query(sql, write.digest, write.at)[:1]:
        if write.state == "committed":
            wire = json.loads(text)
            store.operations.update(number, started_at=started_at)
            store.changes.add(number, _changes_in(wire), Folders(wire["newFolders"], {}))


def _add_write(store: Store, step: _Decided, derived: dict[tuple[int, str], ForeignWrite]) -> None:
    decision, line, operations = step.decision, step.own_line, store.operations
    event, digest = _WRITES[decision.action], decision.digest
    changes = _changes_in(step.write) if step.write else []
    has_failed = event == "applied" and line is not None and line.state != "committed"
    status = _UNFINISHED.get(step.outcome, "done" if step.outcome == "done" else "abandoned")
    if status == "writing" and line and not has_failed:  # it was killed while tidying up
        status = "done"
    about = None if event == "applied" else operations.latest_attempt(digest)
    targets = _targets(store, digest, event, step.marks) if step.write else []
    number = operations.add(
        event,
        step.at,
        status,
        digest=digest,
        decision=decision.seq,
        files=about.files if about else len(changes),
        about=about and about.id,
        undoes=min(targets, default=None),
        started_at=about.started_at if about else step.at,
        is_exported=step.outcome is not None,
    )
    store.changes.add(number, changes, Folders(step.write["newFolders"] if step.write else [], {}))
    if targets:
        _add_effects(store, number, digest, event, targets, changes)
    operation = operations.get(number)
    if has_failed and line:
        _add_line(store, "undone" if line.state == "rolled-back" else "failed", operation, line)
    elif status == "done":
        _finish(store, operation, step, derived)


def _targets(store: Store, digest: str, event: Event, marks: dict[str, str]) -> list[int]:
    """The writes that an undo took back, of which the old format names only the digests."""
    latest = store.operations.latest(digest)
    wanted = dict(marks)
    if event == "rolled-back":
        wanted = {digest: "rolled-back"}
    elif event == "applied" and marks and latest and latest.event == "rolled-back":
        wanted[digest] = "committed"
    targets = set()
    for each, phase in wanted.items():
        if last := store.operations.latest(each):
            targets.add(last.subject if phase == "rolled-back" else last.parent or last.id)
    return sorted(targets, reverse=True)


def _add_effects(
    store: Store, number: int, digest: str, event: Event, targets: list[int], changes: list[Change]
) -> None:
    earlier = {each.path: each.before for target in targets for each in store.changes.of(target)}
    merged = [path for path, _, after in changes if image_of(after) != image_of(earlier.get(path))]
    effects = store.changes.effects_of_undoing(Undo(targets, merged=merged))
    if event == "applied":  # a plan that was applied once more stays taken back in its old entry
        own = {each for each, *_ in effects if store.operations.get(each).digest == digest}
        effects = [each for each in effects if each.target not in own]
    store.changes.add_effects(number, effects)


def _finish(
    store: Store, operation: Operation, step: _Decided, derived: dict[tuple[int, str], ForeignWrite]
) -> None:
    operations, line = store.operations, step.own_line
    if line:
        operations.update(operation.id, seq=line.line, line=line.line)
    for target, status in store.changes.take_effect(operation.id).items():
        operations.move(target, status)
    # AXIOM's own applies may have no changes in the log yet, for the effects to reach.
    if operation.event == "rolled-back" and operation.about:
        operations.move(operation.about, "rolled-back")
    for digest, phase in step.marks.items():
        if apply := operations.latest_attempt(digest):
            is_back = phase == "committed"
            operations.move(apply.id, "done" if is_back else "rolled-back")
            its_line = derived.get((step.decision.seq, digest))
            _add_line(store, "applied" if is_back else "rolled-back", apply, its_line, operation)
    review = store.reviews.latest(step.decision.digest)
    if review and review.id == step.decision.review and operation.event == "applied":
        store.reviews.close(review.id, "applied")


def _add_line(
    store: Store,
    event: Event,
    about: Operation,
    line: ForeignWrite | None,
    undo: Operation | None = None,
) -> None:
    cause = undo or about
    store.operations.add(
        event,
        cause.at,
        digest=about.digest,
        decision=cause.decision and cause.decision.seq,
        seq=line and line.line,
        line=line and line.line,
        files=about.files,
        parent=undo and undo.id,
        about=about.id,
        started_at=about.started_at,
        is_exported=line is not None,
    )


def _changes_in(write: dict[str, Any]) -> list[Change]:
    def version(wire: dict[str, str] | None) -> Version | None:
        return Version(wire["sha256"], int(wire["mode"], 8)) if wire else None

    return [
        Change(each["path"], version(each["before"]), version(each["after"]))
        for each in write["changes"]
    ]


def _convert_reviews(store: Store) -> None:
    """A review named the journal that came before it. It now names the operation."""
    sql = "SELECT id, digest, opened_at, journal_before, is_open, undo FROM reviews"
    for review, digest, opened_at, journal_before, is_open, undo in store.database.query(sql):
        earlier = "SELECT coalesce(max(id), 0) FROM operations WHERE digest = ? AND at <= ?"
        [(after,)] = store.database.query(earlier, digest, opened_at if journal_before else "")
        store.database.write("UPDATE reviews SET opened_after = ? WHERE id = ?", after, review)
        latest = store.operations.latest(digest)
        if is_open and latest and latest.event == "recovered" and latest.id > after:
            store.reviews.close(review, "rolled-back")
        store.reviews.set_undo(review, _waiting_undo(store, json.loads(undo)) if undo else None)


def _waiting_undo(store: Store, wire: dict[str, Any]) -> Undo:
    targets = _targets(store, "", "applied", wire["marks"])
    return Undo(targets, "committed" in wire["marks"].values(), modes=wire["modes"])
