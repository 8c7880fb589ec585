"""Unreviewed work: what an agent has written and no person has seen, as entries of the inbox."""

from collections import defaultdict
from dataclasses import dataclass, field

from axiom_tui.engine.write.net import NetChanges, net_changes
from axiom_tui.model.change import Change, digest_of_changes
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.model.operation import Operation, omissions_of
from axiom_tui.model.turn import Omission, Turn
from axiom_tui.model.wording import shortened
from axiom_tui.store.store import Store

_LONGEST_NAME = 60


@dataclass(frozen=True)
class Work:
    """One entry: all of a session's unreviewed writes, or one edit for which its agent is held."""

    name: str
    """Unlike the digest, it stays the same as the agent writes more."""
    digest: str
    writes: list[Operation] = field(repr=False)
    """Oldest first."""
    net: NetChanges = field(repr=False, compare=False)
    masked: frozenset[str] = field(repr=False)
    omissions: list[Omission] = field(repr=False)

    @property
    def changes(self) -> list[Change]:
        return self.net.changes

    @property
    def session(self) -> str:
        return self.writes[0].origin.session or ""

    @property
    def agent(self) -> str | None:
        return next((each.agent for each in self.writes if each.agent), None)

    @property
    def is_held(self) -> bool:
        return self.writes[0].origin.review_state == "held"

    @property
    def turns(self) -> list[Turn]:
        """Those with a prompt, oldest first."""
        turns = {each.turn.id: each.turn for each in self.writes if each.turn and each.turn.prompt}
        return list(turns.values())

    @property
    def title(self) -> str:
        if self.is_held:
            return self.writes[0].name
        title = self.turns[-1].title if self.turns else f"work of {self.agent or 'an agent'}"
        return shortened(title, _LONGEST_NAME)

    @property
    def is_empty(self) -> bool:
        return not self.changes and not self.omissions


def session_entry(session: str) -> str:
    return f"session {session}"


def edit_entry(session: str, call: str) -> str:
    return f"edit {call} of {session}"


def entry_of(write: Operation) -> str:
    """The name of the entry that an unreviewed write belongs to."""
    session, call = write.origin.session or "", write.origin.call or ""
    return (
        edit_entry(session, call) if write.origin.review_state == "held" else session_entry(session)
    )


def unreviewed_writes(store: Store) -> dict[str, list[Operation]]:
    """By the name of their entry, oldest first."""
    entries = defaultdict(list)
    for write in store.operations.unreviewed():
        entries[entry_of(write)].append(write)
    return entries


def work_of(store: Store, writes: list[Operation]) -> Work:
    visibility = store.changes.visibility([each.id for each in writes])
    masked = frozenset(path for path, each in visibility.items() if each == "masked")
    net = net_changes(store, writes, leave_out=visibility.keys() - masked)
    omissions = omissions_of(writes)
    name = entry_of(writes[0])
    digest = digest_of_changes(net.changes, {"entry": name, "omissions": omissions})
    return Work(name, digest, writes, net, masked, omissions)


def work_named(store: Store, name: str) -> Work | None:
    """As it is now. None if nothing of it is left to review."""
    writes = unreviewed_writes(store).get(name)
    work = work_of(store, writes) if writes else None
    return None if work is None or work.is_empty else work


def require_current(store: Store, work: Work) -> None:
    """Later writes do no harm: a decision is only about those that were shown."""
    shown = {each.id for each in work.writes}
    writes = [each for each in unreviewed_writes(store).get(work.name, []) if each.id in shown]
    if len(writes) != len(shown) or work_of(store, writes).digest != work.digest:
        message = "This work was decided or taken back a moment ago. See the journal."
        raise AxiomError(Code.CONFLICT, message)


def all_work(store: Store) -> list[Work]:
    entries = (work_of(store, writes) for writes in unreviewed_writes(store).values())
    return [work for work in entries if not work.is_empty]


def last_rejection(store: Store, name: str) -> Operation | None:
    """If that is the last that a person decided about the entry."""
    decided = store.reviews.last_decided_of_work(name)
    if decided is None or decided.state != "rejected":
        return None
    return store.operations.decision_about(decided.id, decided.digest)
