"""What has happened in a root: AXIOM's chain, joined with our decisions."""

import heapq
from collections.abc import Iterator
from operator import attrgetter
from pathlib import Path
from typing import Any, Literal, NamedTuple

from axiom_tui.model.decision import AUTOMATIC, Decision
from axiom_tui.model.digests import short
from axiom_tui.model.journal import ChainEntry
from axiom_tui.store.axiom.chain import ChainView
from axiom_tui.store.store import Store

Event = Literal[
    "applied",
    "rolled-back",
    "recovered",
    "undone",
    "failed",
    "rejected",
    "dismissed",
    "reopened",
    "waived",
    "unwaived",
    "frozen",
    "unfrozen",
    "pruned",
    "corrupt",
]

_BY_STATE: dict[str, Event] = {
    "committed": "applied",
    "rolled-back": "rolled-back",
    "failed": "failed",
}
_BY_ACTION: dict[str, Event] = {
    "approve": "applied",
    "rollback": "rolled-back",
    "recover": "recovered",
    "reject": "rejected",
    "dismiss": "dismissed",
    "diverge": "applied",
    "reopen": "reopened",
    "waive": "waived",
    "unwaive": "unwaived",
    "freeze": "frozen",
    "thaw": "unfrozen",
    "prune": "pruned",
}
_BUNDLES_A_STEP = 25


class Entry(NamedTuple):
    """An `undone` apply met an error and took itself back; a `failed` one could not."""

    event: Event
    at: str
    digest: str | None
    name: str
    seq: int | None = None
    """The line of the chain, if it has one."""
    files: int | None = None
    decision: Decision | None = None
    overrides: Decision | None = None
    """A rejection that another program ignored."""
    error: str | None = None
    intent: str | None = None
    root: Path = Path()
    agent: str | None = None
    taken_back: bool = False
    """Whether this is an apply that has been rolled back since."""

    @property
    def state(self) -> Event:
        return "rolled-back" if self.taken_back else self.event

    @property
    def label(self) -> str:
        return f"#{self.seq} {self.name}" if self.seq else self.name

    @property
    def key(self) -> str:
        """Stays the same while the history grows."""
        if self.seq:
            return f"{self.root} line {self.seq}"
        if self.decision:
            return f"{self.root} decision {self.decision.seq}"
        return f"{self.root} journal {self.digest}"

    @property
    def is_derived(self) -> bool:
        """Whether this line only says what an undo, which has a line of its own, did to a plan."""
        return bool(self.digest and self.decision and self.decision.digest != self.digest)

    @property
    def wrote(self) -> bool:
        return self.event in ("applied", "rolled-back", "recovered")

    def to_wire(self) -> dict[str, Any]:
        return {
            "seq": self.seq,
            "event": self.event,
            "state": self.state,
            "at": self.at or None,
            "manifestDigest": self.digest,
            "name": self.name,
            "intent": self.intent,
            "agent": self.agent,
            "files": self.files,
            "decision": self.decision and self.decision.to_wire(),
            "appliedDespite": self.overrides and self.overrides.to_wire(),
            "fault": self.error,
        }


def history(store: Store) -> list[Entry]:
    """Newest first. A plan that `index_all` has not reached is named by its digest."""
    chain, names = store.chain.read(), store.plan_index.names()
    decisions = store.decisions.all()
    writes = {each.at: each for each in decisions if each.writes}
    chained = list(_chained(chain, writes))
    on_a_line = {entry.decision.seq for entry in chained if entry.decision}
    others = [
        Entry(_BY_ACTION[each.action], each.at, each.digest or None, "", decision=each)
        for each in decisions
        if each.seq not in on_a_line and (each.outcome == "done" or not each.writes)
    ]
    others += _unchained(store, chained + others)
    others.sort(key=attrgetter("at"))
    entries = _with_overrides(list(heapq.merge(chained, others, key=attrgetter("at"))))
    intents, agents = store.plan_index.intents(), store.reviews.agents()
    newest_first: list[Entry] = []
    last_word: dict[str, Event] = {}
    for entry in reversed(entries):
        digest, review = entry.digest or "", entry.decision and entry.decision.review
        if entry.wrote:
            last_word.setdefault(digest, entry.event)
        newest_first.append(
            entry._replace(
                name=(names.get(digest) or short(digest)) if digest else entry.name,
                intent=intents.get(digest),
                root=store.root,
                agent=agents.get(review or 0),
                taken_back=entry.event == "applied" and last_word[digest] != "applied",
            )
        )
        if entry.event == "applied" and not entry.is_derived:  # what is older is another occurrence
            del last_word[digest]
    return newest_first


def whole_history(store: Store) -> list[Entry]:
    for _ in index_all(store, skipped=set()):
        pass
    return history(store)


def without_derived(entries: list[Entry]) -> list[Entry]:
    """One entry for each thing that was done."""
    return [entry for entry in entries if not entry.is_derived]


def unread_among(store: Store, entries: list[Entry]) -> frozenset[str]:
    """The keys of what the app approved automatically and nobody has looked at since."""
    automatic = {
        entry.decision.hash: entry.key
        for entry in entries
        if entry.event == "applied" and entry.decision and entry.decision.actor == AUTOMATIC
    }
    read = store.viewed.viewed_among(automatic) if automatic else set()
    return frozenset(key for mark, key in automatic.items() if mark not in read)


def index_all(store: Store, skipped: set[str]) -> Iterator[None]:
    """Index the manifests that are not indexed yet, latest applies first, in short steps.

    Those that cannot be read are added to `skipped`, and not tried again.
    """
    unknown = store.bundles.listing().keys() - store.plan_index.names().keys() - skipped
    if not unknown:
        return
    order = {e.manifest_digest: e.seq for e in store.chain.read().entries if e}
    digests = sorted(unknown, key=lambda digest: -order.get(digest, len(order) + 1))
    for start in range(0, len(digests), _BUNDLES_A_STEP):
        step = digests[start : start + _BUNDLES_A_STEP]
        found = {digest: store.bundles.find(digest) for digest in step}
        skipped.update(digest for digest, bundle in found.items() if bundle is None)
        store.plan_index.add(bundle for bundle in found.values() if bundle)
        yield


def _chained(chain: ChainView, decisions: dict[str, Decision]) -> Iterator[Entry]:
    at = ""
    for seq, line in enumerate(chain.entries, start=1):
        error = str(chain.error) if chain.error and chain.error.seq == seq else None
        if line is None:
            error = error or f"line {seq} of the chain is not a valid entry"
            yield Entry("corrupt", at, None, f"line {seq}", seq, error=error)
            continue
        at, digest = line.at, line.manifest_digest
        decision = decisions.get(at)
        yield Entry(_event(line, decision), at, digest, "", seq, line.files, decision, None, error)


def _event(line: ChainEntry, decision: Decision | None) -> Event:
    if decision is None or line.state != "rolled-back" or decision.digest != line.manifest_digest:
        return _BY_STATE[line.state]
    return "undone" if decision.action == "approve" else _BY_ACTION[decision.action]


def _unchained(store: Store, known: list[Entry]) -> Iterator[Entry]:
    """Writes by AXIOM before it had a chain, or while the chain was broken."""
    written = {entry.digest for entry in known if entry.seq or entry.wrote}
    for digest in store.journals.listing().keys() - written:
        journal = store.journals.find(digest)
        if journal and not journal.unfinished:
            event = _BY_STATE[journal.phase]
            yield Entry(event, journal.started_at, digest, "", files=len(journal.steps))


def _with_overrides(entries: list[Entry]) -> list[Entry]:
    rejections: dict[str | None, Decision | None] = {}
    for index, entry in enumerate(entries):
        if entry.event == "rejected":
            rejections[entry.digest] = entry.decision
        elif entry.decision and entry.event in ("reopened", "applied"):
            rejections.pop(entry.digest, None)
        elif entry.event == "applied" and entry.digest in rejections:
            entries[index] = entry._replace(overrides=rejections[entry.digest])
    return entries
