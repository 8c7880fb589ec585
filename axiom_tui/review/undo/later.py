"""Who has changed a file since a past write, and whose each of its lines is."""

from collections import Counter
from collections.abc import Container
from typing import NamedTuple

from axiom_tui.diff.edits import line_edits
from axiom_tui.diff.merge import lines_of
from axiom_tui.engine.write.past import find_content
from axiom_tui.model.change import Change, Version, image_of
from axiom_tui.model.operation import Operation
from axiom_tui.model.wording import shortened
from axiom_tui.store.store import Store

_LONGEST_COMMAND = 40


class Step(NamedTuple):
    """One change to one file."""

    change: Change
    write: Operation | None = None
    """None for an edit that the log does not have, which is taken to be the person's."""

    @property
    def author(self) -> str:
        write = self.write
        if write is None:
            return "you"
        number, origin = f"#{write.seq}", write.origin
        if origin.source in ("git", "unknown"):
            return f"{'git' if origin.source == 'git' else 'an unknown writer'} ({number})"
        words = write.label
        if origin.command and write.event != "rolled-back":
            words = f"{number} $ {shortened(origin.command, _LONGEST_COMMAND)}"
        return f"{words} ({write.agent})" if write.agent else words

    def is_among(self, writes: Container[int]) -> bool:
        return self.write is not None and self.write.id in writes


def steps_of(store: Store, path: str, targets: set[int], now: Version | None) -> list[Step]:
    """From the oldest of the targets to today. Later steps that cancel out are left out."""
    since = min(targets)
    writes = [each for each in reversed(store.operations.writes_to(path)) if each.id >= since]
    first = next((index for index, each in enumerate(writes) if each.id in targets), 0)
    steps: list[Step] = []

    def reach(version: Version | None) -> None:
        last = steps[-1].change.after if steps else None
        _add_later(steps, Step(Change(path, last, version)), targets)

    for write in writes[first:]:
        [change] = store.changes.of(write.id, path)
        if steps or write.id not in targets:
            reach(change.before)
        if write.id in targets:
            steps.append(Step(change, write))
        else:
            _add_later(steps, Step(change, write), targets)
    reach(now)
    return steps


def _add_later(steps: list[Step], step: Step, targets: set[int]) -> None:
    """One that returns to an earlier version removes the steps since then instead."""
    result = image_of(step.change.after)
    if image_of(step.change.before) == result:
        return
    for index in reversed(range(len(steps))):
        if steps[index].is_among(targets):
            break
        if image_of(steps[index].change.before) == result:
            del steps[index:]
            return
    steps.append(step)


class Authorship(NamedTuple):
    """A file's lines, and the step behind each of them and behind each deletion between them."""

    lines: list[bytes]
    steps: list[Step | None]
    """By turns for the gap before a line and for the line, and last for the gap at the end."""

    @classmethod
    def after(cls, store: Store, steps: list[Step]) -> "Authorship":
        lines = _lines(store, steps[0], steps[0].change.before) if steps else []
        authorship = cls(lines, [None] * (2 * len(lines) + 1))
        for step in steps:
            authorship = authorship._changed_to(_lines(store, step, step.change.after), step)
        return authorship

    def undone_to(self, content: bytes | None) -> "Authorship":
        """What an undo brings back is nobody's."""
        return self._changed_to(lines_of(content or b""), None)

    def within(self, lines: range) -> list[Step]:
        """With the deletions at either end."""
        return list(dict.fromkeys(filter(None, self.steps[2 * lines.start : 2 * lines.stop + 1])))

    def changed_by(self, content: bytes | None) -> list[Step]:
        """The steps of which `content` has less."""
        return list(self.shares() - self.undone_to(content).shares())

    def beside_changes_to(self, content: bytes | None) -> list[tuple[int, Step]]:
        """The steps right above and below each line that changes, each with its line's number."""
        found = []
        for start, end, *_ in line_edits(self.lines, lines_of(content or b"")):
            for place in (2 * start - 1, 2 * start, 2 * end, 2 * end + 1):
                if 0 <= place < len(self.steps) and (step := self.steps[place]):
                    found.append((max(min(place // 2 + 1, len(self.lines)), 1), step))
        return list(dict.fromkeys(found))

    def shares(self) -> Counter[Step]:
        return Counter(filter(None, self.steps))

    def _changed_to(self, lines: list[bytes], step: Step | None) -> "Authorship":
        steps: list[Step | None] = []
        position = 0
        for edit in line_edits(self.lines, lines):
            steps += self.steps[position : 2 * edit.old_start + 1]
            gap_below = self.steps[2 * edit.old_end] if edit.old_count else None
            if step is None and edit.new_count > edit.old_count:  # deleted lines come back
                steps[-1] = gap_below = None
            steps += [step, None] * edit.new_count
            steps[-1] = gap_below if edit.new_count else step or steps[-1] or gap_below
            position = 2 * edit.old_end + 1
        return Authorship(lines, steps + self.steps[position:])


def lines_left_of(store: Store, step: Step, content: bytes | None) -> int:
    """How many of the lines that the step wrote are in the content, whoever put them there last."""
    written = Authorship.after(store, [step])
    in_place = sum(map(bool, written.undone_to(content).steps[1::2]))
    # A line that was new to the file is known by its text, even where the order has changed.
    new = {line for line in written.lines if line.strip()}
    new -= set(_lines(store, step, step.change.before))
    return max(in_place, len(new.intersection(lines_of(content or b""))))


def authors_of(steps: list[Step]) -> list[str]:
    return list(dict.fromkeys(step.author for step in steps))


def _lines(store: Store, step: Step, version: Version | None) -> list[bytes]:
    """A content that is gone counts as one line, which no other equals."""
    if version is None:
        return []
    content = find_content(
        store, step.write and step.write.digest, step.change.path, version.sha256
    )
    return [f"{version.sha256}\n".encode()] if content is None else lines_of(content)
