"""An operation: one entry of the log."""

from __future__ import annotations

import re
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from axiom_tui.model.decision import Decision, DecisionAction
from axiom_tui.model.states import OperationStatus
from axiom_tui.model.turn import NO_ORIGIN, Omission, Origin, Turn
from axiom_tui.model.wording import shortened, some

if TYPE_CHECKING:
    from axiom_tui.model.journal import ChainState

Event = Literal[
    "applied",
    "rolled-back",
    "recovered",
    "undone",
    "failed",
    "kept",
    "combined",
    "branched",
    "rejected",
    "dismissed",
    "reopened",
    "waived",
    "unwaived",
    "frozen",
    "unfrozen",
    "pruned",
    "corrupt",
    "turn",
]
"""An `undone` apply met an error and took itself back; a `failed` one could not.
`combined` follows the entries of plans that were approved together, and stands for them all.
Two are never stored. `corrupt` stands for a line of AXIOM's chain that cannot be read, and `turn`
for all that one turn wrote."""

CHAIN_STATES: dict[Event, ChainState] = {
    "applied": "committed",
    "rolled-back": "rolled-back",
    "recovered": "rolled-back",
    "undone": "rolled-back",
    "failed": "failed",
}

DECIDED_EVENTS: dict[DecisionAction, Event] = {
    "keep": "kept",
    "branch": "branched",
    "reject": "rejected",
    "dismiss": "dismissed",
    "reopen": "reopened",
    "waive": "waived",
    "unwaive": "unwaived",
    "freeze": "frozen",
    "thaw": "unfrozen",
    "prune": "pruned",
}
"""Of the decisions that write no file."""

# A plan's name must be in kebab-case. Where we make one up, the intent has the same in words.
_MADE_UP_NAME = re.compile(
    r"(edit|create|delete|write|undo|redo|take-back|as-written|not-kept)(-|$)"
)
_MADE_UP_INTENT = re.compile(r"(Edit|Create|Delete|Undo|Redo|Take back|Changes):? ")
_UNDO, _REDO = "Undo: ", "Redo: "
_LONGEST_TITLE = 100
_LONGEST_QUOTED_TITLE = 40


class CommitState(NamedTuple):
    """How a write stands with HEAD. It is derived from git, and never stored in the log."""

    commits: tuple[str, ...] = ()
    """Those that hold some of it, oldest first."""
    is_uncommitted: bool = False
    """Whether the files hold some of it that HEAD does not."""

    @classmethod
    def of_all(cls, states: Collection[CommitState]) -> CommitState:
        commits = dict.fromkeys(commit for each in states for commit in each.commits)
        return cls(tuple(commits), any(each.is_uncommitted for each in states))

    @property
    def names(self) -> list[str]:
        """The states by which a filter finds it."""
        return ["committed"] * bool(self.commits) + ["uncommitted"] * self.is_uncommitted

    @property
    def words(self) -> str:
        if not self.commits:
            return "uncommitted" if self.is_uncommitted else ""
        commits = some([each[:7] for each in self.commits])
        return f"{'partly ' * self.is_uncommitted}committed in {commits}"


class Operation(NamedTuple):
    id: int
    event: Event
    at: str
    status: OperationStatus = "done"
    digest: str | None = None
    seq: int | None = None
    """The number by which people name a write."""
    line: int | None = None
    """Its line in AXIOM's chain."""
    files: int | None = None
    parent: int | None = None
    """The undo that left this entry, which only says what became of a plan."""
    about: int | None = None
    """The apply that this rolls back, recovers from, or puts back."""
    undoes: int | None = None
    """For an undo: the oldest write that it takes back."""
    started_at: str | None = None
    """By this, AXIOM's journal tells one apply of a digest from another."""
    name: str = ""
    intent: str | None = None
    agent: str | None = None
    decision: Decision | None = None
    """None for a write by AXIOM itself."""
    overrides: Decision | None = None
    """A rejection that another program ignored."""
    is_about_work: bool = False
    """Whether it is a decision about unreviewed work, which was written whatever was decided."""
    root: Path = Path()
    error: str | None = None
    origin: Origin = NO_ORIGIN
    turn: Turn | None = None
    line_counts: tuple[int, int] | None = None
    """Lines added and removed. They are counted for the writes of a turn."""
    omissions: tuple[Omission, ...] = ()
    is_partly_taken_back: bool = False
    """Whether an undo took some of its files or lines, and the rest stands."""
    is_about_a_reversal: bool = False
    """Whether the apply that it is about was itself an undo or a redo."""
    repeats_a_plan: bool = False
    """Whether it applies a plan once more, to reverse that plan's rollback."""
    last_seq: int | None = None
    """The last number of the entries that an undo or a redo left, or else its own."""
    in_git: CommitState = CommitState()
    """Empty until `review.history.commits` has filled it in."""

    @property
    def state(self) -> str:
        """What has become of it."""
        return self.status if self.event == "applied" and self.status != "done" else self.event

    @property
    def subject(self) -> int:
        """The id of the apply that it is, or is about."""
        return self.about or self.id

    @property
    def taken_back(self) -> bool:
        return self.state != self.event

    @property
    def fate(self) -> str:
        """What undos have done to an apply. Empty if all of it stands."""
        done = "redone" if self.is_an_undo else "undone"
        if self.taken_back:
            return "overwritten" if self.state == "overwritten" else done
        return f"partly {done}" if self.is_partly_taken_back else ""

    @property
    def title(self) -> str:
        """What a person calls it. `name` is for programs."""
        if self.is_about_work:  # its name is only its title in kebab-case
            prompt = shortened(self.turn.title, _LONGEST_TITLE) if self.turn else ""
            return prompt or self.name.replace("-", " ").capitalize()
        return plain_title(self.name, self.intent)

    @property
    def direction(self) -> Literal["undo", "redo"] | None:
        """What it does to the original change, however many reversals lie between."""
        is_plan_of_an_undo = self._is_plan_of_a_reversal and self.title.startswith(_UNDO)
        if self.event == "rolled-back":
            return "redo" if is_plan_of_an_undo else "undo"
        if self.event != "applied":
            return None
        if is_plan_of_an_undo:
            return "undo"
        return "redo" if self._is_plan_of_a_reversal or self.repeats_a_plan else None

    @property
    def _is_plan_of_a_reversal(self) -> bool:
        """The title alone will not do, since an agent can give its plan any."""
        is_reversal = self.is_about_a_reversal if self.about else bool(self.undoes)
        return is_reversal and self.title.startswith((_UNDO, _REDO))

    @property
    def is_an_undo(self) -> bool:
        """Whether reversing it is a redo."""
        return self.direction == "undo"

    @property
    def kind(self) -> str:
        """Its event for a person, to whom "undone" is what an undo does."""
        return self.direction or ("aborted" if self.event == "undone" else self.event)

    @property
    def topic(self) -> str:
        """Its title, or for an undo or a redo the title of what that is about."""
        return self.title.partition(": ")[2] if self._is_plan_of_a_reversal else self.title

    @property
    def heading(self) -> str:
        """Its title, which for an undo or a redo says which of the two it is."""
        return f"{self.direction.title()}: {self.topic}" if self.direction else self.title

    @property
    def numbers(self) -> str:
        """With those of the entries that it left, so that a list without them has no gap."""
        if not self.seq:
            return ""
        has_more = self.last_seq and self.last_seq > self.seq
        return f"#{self.seq}-{self.last_seq}" if has_more else f"#{self.seq}"

    @property
    def label(self) -> str:
        return f"#{self.seq} {self.heading}" if self.seq else self.heading

    @property
    def key(self) -> str:
        if self.event == "turn":
            return f"{self.root} turn {self.origin.turn}"
        return f"{self.root} operation {self.id}"

    @property
    def is_derived(self) -> bool:
        return self.parent is not None

    @property
    def is_unreviewed(self) -> bool:
        return self.origin.review_state in ("unreviewed", "held") and not self.taken_back

    @property
    def settles_work(self) -> bool:
        """Whether it took unreviewed work, or several plans at once, out of the inbox."""
        is_decided_work = self.is_about_work and self.event in ("kept", "dismissed")
        return is_decided_work or self.event == "combined"

    @property
    def is_unseen(self) -> bool:
        """Unreviewed, and not a reviewer's own step within that work."""
        return self.is_unreviewed and not (self.decision and self.decision.actor.is_person)

    @property
    def wrote(self) -> bool:
        return self.event in ("applied", "rolled-back", "recovered")

    def to_wire(self) -> dict[str, Any]:
        return {
            "seq": self.seq,
            "chainLine": self.line,
            "event": self.event,
            "state": self.state,
            "partlyTakenBack": self.is_partly_taken_back,
            "at": self.at or None,
            "manifestDigest": self.digest,
            "name": self.name,
            "title": self.title,
            "intent": self.intent,
            "agent": self.agent,
            "files": self.files,
            "decision": self.decision and self.decision.to_wire(),
            "appliedDespite": self.overrides and self.overrides.to_wire(),
            "fault": self.error,
            "session": self.origin.session,
            "turn": self.turn and self.turn.to_wire(),
            "source": self.origin.source,
            "command": self.origin.command or None,
            "review": self.origin.review_state,
            "commits": list(self.in_git.commits),
            "uncommitted": self.in_git.is_uncommitted,
            "despiteFreeze": bool(self.origin.despite_freeze),
            "added": self.line_counts and self.line_counts[0],
            "removed": self.line_counts and self.line_counts[1],
            "notKept": [each._asdict() for each in self.omissions],
        }


def may_be_made_up(name: str) -> bool:
    """Whether `plain_title` needs the intent of a plan with this name."""
    return bool(_MADE_UP_NAME.match(name))


def plain_title(name: str, intent: str | None) -> str:
    """The name that its author gave a plan, or plain words in place of one that we made up."""
    if not may_be_made_up(name):
        return name
    words = shortened((intent or "").strip().partition("\n")[0], _LONGEST_TITLE).removesuffix(".")
    if name.startswith("as-written-"):
        return "What the agent's tool wrote instead"
    if name.startswith("write-"):  # from the MCP tool, whose intent is the agent's own
        return words or "Write files"
    return words if _MADE_UP_INTENT.match(words) else name


def quoted_title(title: str) -> str:
    """For the middle of a sentence."""
    return f"“{shortened(title, _LONGEST_QUOTED_TITLE)}”"


def commands_of(writes: list[Operation]) -> list[str]:
    return list(dict.fromkeys(each.origin.command for each in writes if each.origin.command))


def omissions_of(writes: list[Operation]) -> list[Omission]:
    return list(dict.fromkeys(each for write in writes for each in write.omissions))


@dataclass(frozen=True)
class Undo:
    """What makes a write an undo, and that no manifest can say. It never comes from an agent."""

    targets: list[int]
    """The writes that it takes back, newest first."""
    puts_back: bool = False
    """Whether that brings a plan's change back, as taking back an undo does."""
    merged: list[str] = field(default_factory=list)
    """The paths at which later edits stay."""
    modes: dict[str, int] = field(default_factory=dict)
    """While it waits as a plan: the exact permission bits to restore, by path."""
    cleared: list[str] = field(default_factory=list)
    """Other files that it deletes, because they are in the way of one that comes back."""
    only: list[str] | None = None
    """If it leaves some of the targets' files alone: the others."""
    spared: list[tuple[int, str]] = field(default_factory=list)
    """By write and path, the targets' changes that a person chose to keep in a conflict."""
    partly: list[tuple[int, str]] = field(default_factory=list)
    """The changes, of a target or a later write, from which it takes only some lines."""
    overwritten: list[tuple[int, str]] = field(default_factory=list)
    """The later changes that a person chose to drop in a conflict."""
    revived: list[tuple[int, str]] = field(default_factory=list)
    """The changes that were taken back while a target hid their lines, which it now restores."""


class Effect(NamedTuple):
    """What an undo does to the status of one change of an earlier apply.

    One that takes only some of the change's lines leaves the status as it was.
    """

    target: int
    path: str
    was: OperationStatus
    now: OperationStatus


class Folders(NamedTuple):
    """What a write does to folders, which are no part of a change set."""

    made: list[str]
    removed: dict[str, int]
    """Those that went, each with its mode."""
