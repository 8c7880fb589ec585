"""What a commit leaves out, and why."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any, Literal, NamedTuple

from axiom_tui.model.operation import Operation
from axiom_tui.model.wording import some
from axiom_tui.review.history.commits.standing import Standing
from axiom_tui.review.history.commits.steps import Contents, Step, UnreadableError
from axiom_tui.store.git.objects import Entry

Cause = Literal["unreviewed", "ignored", "inseparable", "submodule", "not-in-the-files", "not-kept"]
_MOST_NAMED = 5
_GONE = "The files no longer hold that change, as after a stash, a restore or a checkout."
_REWRITTEN = f"{_GONE} If you only rewrote its lines, commit it by its number."
_MOVED = (
    "The file is no longer at that path. If you moved it, move it back until you have committed."
)
_MOVED_IN_HEAD = "HEAD has no file at that path. If it was moved, commit the change with git."


class LeftOut(NamedTuple):
    cause: Cause
    entries: list[Operation]
    paths: list[str]
    why: str
    """One or two sentences, the last of which is the next step if there is one."""

    def __str__(self) -> str:
        numbers = some([f"#{each.seq}" for each in self.entries], _MOST_NAMED)
        return f"Left out: {some(self.paths, _MOST_NAMED)} ({numbers}). {self.why}"

    def to_wire(self) -> dict[str, Any]:
        entries = [each.seq for each in self.entries]
        return {"cause": self.cause, "entries": entries, "paths": self.paths, "message": self.why}


def left_out(standing: Standing, cause: Cause, steps: Iterable[Step], why: str) -> list[LeftOut]:
    """Empty if there is no step."""
    pairs = [(step.write, step.change.path) for step in steps]
    entries = [standing.writes[each] for each in sorted({write for write, _ in pairs})]
    return [LeftOut(cause, entries, sorted({path for _, path in pairs}), why)] if pairs else []


def unreviewed(standing: Standing, writes: set[int] | None) -> Iterator[LeftOut]:
    """Among these writes, or among all."""
    by_reason = defaultdict(list)
    for step in (step for steps in standing.uncommitted.values() for step in steps):
        is_meant = writes is None or step.write in writes
        if is_meant and step.stands and not standing.approval_of(step.write):
            by_reason[_why_unreviewed(standing.writes[step.write])].append(step)
    for why, steps in by_reason.items():
        yield from left_out(standing, "unreviewed", steps, why)


def _why_unreviewed(write: Operation) -> str:
    if write.origin.review_state == "dismissed":
        return "It was dismissed without a review. Reopen it and keep it."
    if write.origin.review_state:
        return "It is unreviewed. Read it in the inbox, and keep it first."
    if write.decision is None:
        return "AXIOM applied it outside this review. Commit it with git."
    return "It was written without an approval. Commit it with git, or undo it."


def not_for_git(standing: Standing, writes: set[int]) -> Iterator[LeftOut]:
    """The files of these writes that no commit can take."""
    ignored = (
        step
        for path in standing.ignored
        for step in standing.steps[path]
        if step.write in writes and step.stands and step not in standing.uncommitted.get(path, ())
    )
    yield from left_out(standing, "ignored", ignored, "Git ignores it.")
    for write in (standing.writes[each] for each in sorted(writes)):
        if paths := [each.path for each in write.omissions if each.path]:
            why = "No copy of it was kept, so no review showed it. Commit it with git."
            yield LeftOut("not-kept", [write], paths, why)


def gone_from_the_files(
    standing: Standing,
    writes: set[int],
    named: set[int],
    in_head: dict[str, Entry | None],
    contents: Contents,
) -> list[LeftOut]:
    """The changes of these writes that are neither in the files nor in HEAD."""
    gone = defaultdict(list)
    for path, entry in in_head.items():
        *_, step = standing.steps[path]
        is_committed = step.write in standing.past.get(path, ())
        is_known = is_committed or step in standing.uncommitted.get(path, ())
        if is_known or step.write not in writes or step.takes or step.takes_part_of:
            continue
        why = _GONE
        with suppress(UnreadableError):
            stored = contents.stored(entry)
            edit = contents.edits_of(path, stored)(step.change)
            if edit.before == edit.after or edit.is_all_of_it(edit.signs_in(stored)):
                continue
            today = contents.today(path, stored)
            if today is None and edit.before:
                why = _MOVED if stored else _MOVED_IN_HEAD
            elif today != stored and step.write not in named:
                why = _REWRITTEN
        gone[why].append(step)
    return [
        each
        for why, steps in gone.items()
        for each in left_out(standing, "not-in-the-files", steps, why)
    ]
