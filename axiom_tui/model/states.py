"""The states of an operation and of a plan, and how each leads to the next."""

from typing import Literal, TypeVar

OperationStatus = Literal["writing", "handed", "abandoned", "done", "rolled-back", "overwritten"]
"""`handed`: the agent's own tool is to do the writing.
`abandoned`: the write never happened, or was undone at once. It is no part of the history.
`overwritten`: an undo of an earlier apply took all or some of this one's changes with it."""

OPERATION_STEPS: dict[OperationStatus, tuple[OperationStatus, ...]] = {
    "writing": ("done", "abandoned"),
    "handed": ("abandoned",),  # what the tool writes is an operation of its own
    "done": ("rolled-back", "overwritten"),
    "rolled-back": ("done", "overwritten"),
    "overwritten": ("done", "rolled-back"),
}

PlanStatus = Literal[
    "pending",
    "stale",
    "approved",
    "unreviewed",
    "applied",
    "diverged",
    "rolled-back",
    "overwritten",
    "rejected",
    "dismissed",
    "superseded",
    "interrupted",
    "invalid",
    "branched",
]
"""A review stores those in `REVIEW_STEPS`. Once a plan is written, its operation has the say.
`stale`, `interrupted` and `invalid` are read from the files. A `branched` plan was approved onto a
new branch, and left the files alone."""

REVIEW_STEPS: dict[PlanStatus, tuple[PlanStatus, ...]] = {
    "pending": (
        "approved",
        "diverged",
        "applied",
        "rolled-back",
        "rejected",
        "dismissed",
        "superseded",
        "branched",
    ),
    "approved": ("pending", "diverged", "applied", "rejected", "dismissed"),
    "diverged": ("diverged", "applied", "dismissed"),  # to itself, as a person accepts it
    "unreviewed": ("applied", "rejected", "dismissed", "rolled-back"),
}

WAITING: tuple[PlanStatus, ...] = ("pending", "stale")
LANDED: tuple[PlanStatus, ...] = ("applied", "overwritten")
IN_INBOX: tuple[PlanStatus, ...] = (
    *WAITING,
    "unreviewed",
    "approved",
    "diverged",
    "interrupted",
    "invalid",
)

_State = TypeVar("_State", bound=str)


def leading_to(state: _State, steps: dict[_State, tuple[_State, ...]]) -> list[_State]:
    return [source for source, targets in steps.items() if state in targets]
