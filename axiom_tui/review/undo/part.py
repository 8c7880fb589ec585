"""Which changes of its targets an undo takes: all that is left, some files, or some lines."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from axiom_tui.diff.file_diff import FileDiff
from axiom_tui.engine.write.lines import Lines, diff_behind, lines_taken_back, version_of
from axiom_tui.engine.write.net import standing_changes
from axiom_tui.engine.write.past import changes_of, find_content
from axiom_tui.model.change import Change, Version
from axiom_tui.model.digests import sha256_hex
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.model.operation import Operation
from axiom_tui.model.paths import parents_of
from axiom_tui.model.wording import count, some
from axiom_tui.review.preview.file_change import FileChange
from axiom_tui.review.preview.preview import with_renames
from axiom_tui.review.undo.later import Authorship, steps_of
from axiom_tui.review.undo.targets import Targets
from axiom_tui.store.store import Store


class PickedLines(NamedTuple):
    """With the two sides of the diff in which they were picked."""

    lines: Lines
    old: bytes | None
    new: bytes

    @property
    def size(self) -> int:
        """A line that was replaced counts once, though the diff has two rows for it."""
        removed, added = self.lines.removed, self.lines.added
        return sum(
            max(
                len(removed.intersection(range(edit.old_start, edit.old_end))),
                len(added.intersection(range(edit.new_start, edit.new_end))),
            )
            for edit in FileDiff(self.old, self.new, as_text=True).edits
        )


class Part(NamedTuple):
    paths: tuple[str, ...]
    """Files, or folders for all that is in them."""
    picked: PickedLines | None = None

    @property
    def name(self) -> str:
        if self.picked:
            return f"{count(self.picked.size, 'line')} of {self.picked.lines.path}"
        return some(self.paths)


@dataclass
class Share:
    store: Store = field(repr=False)
    targets: Targets
    part: Part | None
    """None as well, once this is made, if it leaves nothing out."""
    made: dict[str, bytes] = field(repr=False)
    """It gets the contents that no file may ever have had, by hash."""
    taken: list[tuple[Operation, list[Change]]] = field(default_factory=list, repr=False)
    """Each write, newest first, with those of its changes that are to go."""
    lines: dict[tuple[int, str], Lines] = field(default_factory=dict)
    """By write and path: the lines that go, where undos share a change between them."""
    partly: list[tuple[int, str]] = field(default_factory=list)
    """The changes of which some lines stay."""

    def __post_init__(self) -> None:
        self.taken = [(write, self._changes_of(write)) for write in self.targets.writes]
        if self.part:
            self._narrow_to(self.part)
        if self.part and self.part.picked:
            self._pick(self.part.picked)
        elif self._takes_what_stands:
            self._note_the_remaining_lines()

    @property
    def _takes_what_stands(self) -> bool:
        """A range also has the undos within it, which put back what they took."""
        is_alone = len(self.targets.writes) == 1 and not self.targets.overtaken
        return is_alone or bool(self.targets.subject)

    def _changes_of(self, write: Operation) -> list[Change]:
        if self._takes_what_stands:
            return standing_changes(self.store, write, self.made)
        return changes_of(self.store, write)

    def _narrow_to(self, part: Part) -> None:
        self._require_known(part)
        everything = self.taken
        named = set(part.paths)
        if not part.picked:
            named |= set(self._other_ends_of_moves(named))
        narrowed = [
            (write, [each for each in changes if _is_in(each.path, named)])
            for write, changes in everything
        ]
        self.taken = [(write, changes) for write, changes in narrowed if changes]
        if self.taken == everything and not part.picked:
            self.part = None

    def _other_ends_of_moves(self, named: set[str]) -> Iterator[str]:
        """Taking back half of a move would lose the file, or leave two."""
        for write, changes in self.taken:
            ends = [each for each in changes if not (each.before and each.after)]
            if any(_is_in(each.path, named) for each in ends):
                read = partial(find_content, self.store, write.digest)
                for file in with_renames([FileChange(*each, read) for each in ends]):
                    pair = (file.path, file.renamed_from) if file.renamed_from else ()
                    if any(_is_in(each, named) for each in pair):
                        yield from pair

    def _require_known(self, part: Part) -> None:
        changes = (each for write in self.targets.writes for each in changes_of(self.store, write))
        paths = sorted({change.path for change in changes})
        known = {each for path in paths for each in (path, *parents_of(path))}
        for wanted in part.paths if paths else ():
            if wanted not in known:
                message = f"That did not change {wanted}. It changed {some(paths, 10)}."
                raise AxiomError(Code.NOT_FOUND, message, wanted)

    def _note_the_remaining_lines(self) -> None:
        """So that a redo of an earlier part brings back no more than that part."""
        for write, changes in self.taken:
            paths = {change.path for change in changes}
            for path, gone in lines_taken_back(self.store, write).items():
                if path in paths and (diff := diff_behind(self.store, write, gone)):
                    self.lines[write.id, path] = Lines.all_of(path, gone.source, diff).minus(gone)

    def _pick(self, picked: PickedLines) -> None:
        path, diff = picked.lines.path, FileDiff(picked.old, picked.new, as_text=True)
        afters = [change.after for _, changes in self.taken for change in changes]
        like = next(filter(None, afters), None)
        if like is None:
            self.taken = []
        elif len(self.taken) == 1 and self._is_the_diff_of(self.taken[0][0], picked):
            self._pick_from_one(picked.lines, diff, like)
        else:
            rest = picked.lines.taken_from(diff)
            sides = (version_of(each, like, self.made) for each in (rest, picked.new))
            newest, *older = self._writers_of(path, picked.new, rest)
            self.taken = [(newest, [Change(path, *sides)]), *((each, []) for each in older)]
            self.partly = [(write.id, path) for write, _ in self.taken]

    def _is_the_diff_of(self, write: Operation, picked: PickedLines) -> bool:
        changes = self.store.changes
        befores = [each.before for each in changes.of(write.id, picked.lines.source)]
        afters = [each.after for each in changes.of(write.id, picked.lines.path)]
        shown = [None if each is None else sha256_hex(each) for each in (picked.old, picked.new)]
        return [each and each.sha256 for each in befores + afters] == shown

    def _pick_from_one(self, lines: Lines, diff: FileDiff, like: Version) -> None:
        (write, [change]), path = self.taken[0], lines.path
        gone = lines_taken_back(self.store, write).get(path, Lines(path, lines.source))
        going, left = lines.minus(gone), Lines.all_of(path, lines.source, diff).minus(gone)
        changes_only_lines = (
            change.before.mode == like.mode if change.before else not diff.old.present
        )
        if not going.size:
            self.taken = []
        elif going == left and changes_only_lines:
            self._note_the_remaining_lines()
        else:
            rest = version_of(lines.plus(gone).taken_from(diff), like, self.made)
            self.taken = [(write, [change._replace(before=rest)])]
            self.lines[write.id, path] = going
            self.partly = [(write.id, path)]

    def _writers_of(self, path: str, content: bytes, rest: bytes) -> list[Operation]:
        """Those of the writes that `rest` takes something from, newest first."""
        writes = [write for write, _ in self.taken]
        [(_, _, last)] = self.store.changes.of(writes[0].id, path)
        steps = steps_of(self.store, path, {each.id for each in writes}, last)
        own = [step for step in steps if step.write is None or step.write.id <= writes[0].id]
        changed = Authorship.after(self.store, own).undone_to(content).changed_by(rest)
        return [each for each in writes if any(s.is_among([each.id]) for s in changed)] or writes


def _is_in(path: str, named: set[str]) -> bool:
    return path in named or not named.isdisjoint(parents_of(path))
