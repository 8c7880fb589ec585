"""The last counter that landed: in AXIOM's state file, and in our database, which outlives it.

A write claims its counter before any file moves, and the log then says whether it landed. So there
is no moment at which a plan is in the tree and its counter is free.
"""

from collections.abc import Collection, Mapping
from contextlib import suppress
from typing import Literal, NamedTuple

from axiom_tui.model.errors import AxiomError
from axiom_tui.store.axiom.folder import prepare_axiom_folder
from axiom_tui.store.db.operations import HAPPENED
from axiom_tui.store.store import Store
from axiom_tui.store.trust.files import load_state, remove_state, save_state
from axiom_tui.store.trust.revision import COUNTER

_Outcome = Literal["landed", "open", "none"]


class _Last(NamedTuple):
    counter: int
    digest: str | None


class _Claim(NamedTuple):
    counter: int
    digest: str
    after: int | None
    """The log's newest operation when it was made. None for a commit to a branch."""


class _Record(NamedTuple):
    last: _Last | None
    claims: list[_Claim]


def last_counter(store: Store, asking: str | None = None) -> int | None:
    """What a plan's counter must exceed. Raises if the state file has been tampered with.

    A write that may still land counts, except against its own plan, whose digest is `asking`.
    """
    record, state = _recall(store), load_state(store.tree)
    if state and (record.last is None or state.last_counter > record.last.counter):
        _follow_the_file(store)
    counters = [state.last_counter] if state else []
    counters += [record.last.counter] if record.last else []
    for claim in record.claims:
        outcome = _outcome_of(store, claim)
        if outcome == "landed" or (outcome == "open" and claim.digest != asking):
            counters.append(claim.counter)
    return max(counters, default=None)


def claim_counters(store: Store, counters: Mapping[str, int], on_a_branch: bool) -> None:
    """By digest. Hold the lock. The claims are on the disk when this returns."""
    with store.database.transaction(durable=True):
        newest = store.database.query("SELECT coalesce(max(id), 0) FROM operations")[0][0]
        after = None if on_a_branch else newest
        last, claims = _recall(store)
        claims = [each for each in claims if _outcome_of(store, each) != "none"]
        claims += [_Claim(counter, digest, after) for digest, counter in counters.items()]
        _remember(store, _Record(last, claims))


def release_branch_claim(store: Store, digest: str) -> None:
    """Its commit has failed."""
    with store.database.transaction(durable=True):
        last, claims = _recall(store)
        kept = [each for each in claims if (each.digest, each.after) != (digest, None)]
        _remember(store, _Record(last, kept))


def settle_counter(store: Store, with_branches: bool = False) -> None:
    """Raise the counter to what has landed, and let AXIOM's file say so too. Hold the lock.

    `with_branches` says that no commit to a branch is under way, so that any claim of one is used.
    """
    last, claims = _recall(store)
    landed = [
        each
        for each in claims
        if _outcome_of(store, each) == "landed" or (with_branches and each.after is None)
    ]
    if landed:
        last = _highest([last, *(_Last(each.counter, each.digest) for each in landed)])
        _remember(store, _Record(last, [each for each in claims if each not in landed]))
    if last is None:
        return
    # Our record stands without the file, and a damaged one must go on failing the checks.
    with suppress(AxiomError, OSError):
        state = load_state(store.tree)
        is_behind = state is None or state.last_counter < last.counter
        if is_behind and prepare_axiom_folder(store.data):
            save_state(store.tree, *last)


def set_counter(store: Store, counter: int | None) -> None:
    """Also to a lower one, or to none. Hold the lock."""
    with store.database.transaction(durable=True):
        if counter is None:
            remove_state(store.tree)
        elif prepare_axiom_folder(store.data):
            save_state(store.tree, counter, None)
        _remember(store, _Record(None if counter is None else _Last(counter, None), []))


def _follow_the_file(store: Store) -> None:
    """AXIOM has raised the counter, and its file may be gone by our next write."""
    if not store.database.on_disk:
        return
    with suppress(AxiomError, OSError), store.database.transaction():
        last, claims = _recall(store)
        if state := load_state(store.tree):  # again, now that no reset can come between
            newest = _highest([last, _Last(state.last_counter, state.manifest_digest)])
            _remember(store, _Record(newest, claims))


def _highest(candidates: Collection[_Last | None]) -> _Last | None:
    return max(filter(None, candidates), key=lambda each: each.counter, default=None)


def _outcome_of(store: Store, claim: _Claim) -> _Outcome:
    if claim.after is None:
        return "open"
    # A batch is written under a digest of its own, so any write under way may be this one.
    sql = f"""
        SELECT {HAPPENED} FROM operations o
        WHERE o.id > ? AND o.status != 'abandoned'
            AND (o.status = 'writing' OR (o.digest = ? AND o.event = 'applied'))"""
    have_happened = [row[0] for row in store.database.query(sql, claim.after, claim.digest)]
    if any(have_happened):
        return "landed"
    return "open" if have_happened else "none"


def _recall(store: Store) -> _Record:
    last, claims = store.database.recall(COUNTER) or (None, [])
    return _Record(last and _Last(*last), [_Claim(*each) for each in claims])


def _remember(store: Store, record: _Record) -> None:
    with store.database.transaction(durable=True):
        store.database.remember(COUNTER, record)
