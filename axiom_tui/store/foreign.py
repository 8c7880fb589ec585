"""Taking AXIOM's own applies and rollbacks into the log, once each."""

from __future__ import annotations

import heapq
from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, Any, NamedTuple

from axiom_tui.model.errors import AxiomError
from axiom_tui.model.operation import CHAIN_STATES, Event, Operation
from axiom_tui.store import layout
from axiom_tui.store.axiom.chain import ChainError, ChainStatus, ChainView
from axiom_tui.store.store import Store

if TYPE_CHECKING:
    from axiom_tui.model.journal import ChainEntry, ChainState, Journal

_EVENTS: dict[str, Event] = {
    "committed": "applied",
    "rolled-back": "rolled-back",
    "failed": "failed",
}
_SEEN = "axiom"
# File times can be this coarse.
_SLACK_NANOSECONDS = 2_000_000_000


class ForeignWrite(NamedTuple):
    at: str
    digest: str
    state: ChainState
    files: int
    line: int | None = None
    started_at: str | None = None

    @classmethod
    def of_line(cls, line: int, entry: ChainEntry) -> ForeignWrite:
        return cls(entry.at, entry.manifest_digest, entry.state, entry.files, line)

    @classmethod
    def of_journal(cls, journal: Journal) -> ForeignWrite:
        state: ChainState = "committed" if journal.phase == "committed" else "rolled-back"
        at = journal.started_at
        return cls(at, journal.manifest_digest, state, len(journal.steps), None, at)


def import_foreign(store: Store) -> ChainStatus:
    """Unless AXIOM's files have changed since we last saw them, this reads none of them."""
    seen = store.database.recall(_SEEN)
    if seen and seen["files"] == _stat_keys(store):
        return _chain_in(seen)
    with store.database.transaction():
        stat_keys, chain = _stat_keys(store), store.chain.read()
        chained = list(_new_lines(store, chain))
        since = seen["files"][1][-1] - _SLACK_NANOSECONDS if seen and seen["files"][1] else 0
        unchained = sorted(_new_journals(store, chain, {each.digest for each in chained}, since))
        for write in heapq.merge(unchained, chained, key=lambda each: each.at):
            add_foreign(store, write)
        store.database.remember(_SEEN, {"files": stat_keys, "chain": chain.status})
    return chain.status


def import_writes_of(store: Store, digest: str) -> bool:
    """False if AXIOM has no journal of this digest, so that the chain need not be read."""
    has_journal = store.tree.stat_key(layout.document(layout.JOURNALS, digest)) is not None
    if has_journal:
        import_foreign(store)
    return has_journal


def seen_chain(store: Store) -> ChainStatus:
    """As of the last import. For the holder of the lock, that is as of now."""
    seen = store.database.recall(_SEEN)
    return _chain_in(seen) if seen else ChainStatus()


def _chain_in(seen: dict[str, Any]) -> ChainStatus:
    lines, head, error = seen["chain"]
    return ChainStatus(lines, head, error and ChainError(*error))


def set_seen(store: Store, chain: ChainStatus) -> None:
    """For the holder of the lock, whose own changes to AXIOM's files need no import."""
    store.database.remember(_SEEN, {"files": _stat_keys(store), "chain": chain})


def add_foreign(store: Store, write: ForeignWrite) -> int:
    operations, digest, event = store.operations, write.digest, _EVENTS[write.state]
    latest = operations.latest(digest)
    seq = write.line and max(write.line, operations.next_seq())
    if write.line and latest and _lacks_only_its_line(latest, event):
        operations.update(latest.id, line=write.line, seq=seq)
        return latest.id
    about = None
    if event == "rolled-back" and latest and latest.event == "applied":
        about = latest.subject
        operations.move(about, "rolled-back")
        store.changes.set_rolled_back(about)
    if event == "applied" and (review := store.reviews.latest(digest)):
        store.reviews.close(review.id, "applied")
    return operations.add(
        event,
        write.at,
        digest=digest,
        seq=seq,
        line=write.line,
        files=write.files,
        about=about,
        undoes=about,
        started_at=write.started_at,
        overrides=_rejection_of(store, digest) if event == "applied" else None,
    )


def _lacks_only_its_line(latest: Operation, event: Event) -> bool:
    """AXIOM writes its journal first, and we may have looked in between."""
    return latest.decision is None and latest.seq is None and latest.event == event


def _rejection_of(store: Store, digest: str) -> int | None:
    decisions = store.decisions.about(digest)
    verdicts = [each for each in decisions if each.action in ("reject", "reopen", "approve")]
    return verdicts[-1].seq if verdicts and verdicts[-1].action == "reject" else None


def _stat_keys(store: Store) -> list[list[int]]:
    return [list(store.tree.stat_key(path) or ()) for path in (layout.CHAIN, layout.JOURNALS)]


def _new_lines(store: Store, chain: ChainView) -> Iterator[ForeignWrite]:
    known = store.operations.lines()
    for number, entry in enumerate(chain.entries, start=1):
        if entry is None:
            continue
        if number in known:
            digest, event = known[number]
            is_the_same = (digest, CHAIN_STATES[event]) == (entry.manifest_digest, entry.state)
            if is_the_same or chain.status.error:
                continue
            # The chain was lost, and AXIOM has gone on without those lines.
            store.operations.forget_lines_from(number)
            known = {}
        yield ForeignWrite.of_line(number, entry)


def _new_journals(
    store: Store, chain: ChainView, chained: set[str], since: int
) -> Iterator[ForeignWrite]:
    """Writes by AXIOM before it had a chain, or while the chain was broken."""
    known, stored = store.operations.digests(), store.journals.listing().keys() - chained
    candidates = stored - known
    if chain.status.error or not chain.entries:
        own = {*store.operations.unexported()}
        own |= store.operations.digests_being_written()
        candidates |= {each for each in stored - own if _changed_at(store, each) >= since}
    for digest in candidates:
        with suppress(AxiomError, OSError):  # the plan shows as invalid
            journal = store.journals.load(digest)
            if journal and not journal.unfinished and _is_news(store, journal):
                yield ForeignWrite.of_journal(journal)


def _changed_at(store: Store, digest: str) -> int:
    stat_key = store.tree.stat_key(layout.document(layout.JOURNALS, digest))
    return stat_key[3] if stat_key else 0


def _is_news(store: Store, journal: Journal) -> bool:
    digest, started_at = journal.manifest_digest, journal.started_at
    latest = store.operations.latest(digest)
    if latest is None or started_at > latest.at:
        return not store.operations.has_run(digest, started_at)
    was_rolled_back = journal.phase == "rolled-back" and latest.event == "applied"
    return was_rolled_back and latest.started_at in (None, started_at)


def has_foreign_interruption(store: Store, digest: str) -> bool:
    """Whether a journal is unfinished, or unreadable, with no write of ours behind it."""
    operations = store.operations
    try:
        journal = store.journals.load(digest)
    except AxiomError:
        latest = operations.latest(digest)
        is_ours = (latest and latest.decision) or digest in operations.unexported()
        return not is_ours and not operations.under_way("writing", digest)
    if journal is None or not journal.unfinished:
        return False
    if journal.started_at in (each.started_at for each in operations.under_way("writing", digest)):
        return False
    if not operations.has_run(digest, journal.started_at) and digest not in operations.unexported():
        return True
    latest = operations.latest(digest)
    is_standing = latest is not None and latest.event == "applied"
    return journal.phase == "rolling-back" and is_standing and digest not in operations.unexported()
