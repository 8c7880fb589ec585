"""What taking back past writes would do to the tree as it is now. Nothing is written here."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, Literal

from axiom_tui.engine.write.change_set import ChangeSet, content_gone
from axiom_tui.engine.write.past import changes_of, find_content
from axiom_tui.engine.write.prepare import tree_moved
from axiom_tui.engine.write.sealing import seal_changes
from axiom_tui.model.change import Change, Version, image_of
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.model.operation import Effect, Operation, Undo
from axiom_tui.model.turn import Visibility
from axiom_tui.model.wording import count, some
from axiom_tui.review.undo.conflict import Resolution
from axiom_tui.review.undo.later import Authorship, Step, lines_left_of, steps_of
from axiom_tui.review.undo.part import Part, Share
from axiom_tui.review.undo.rewind import Rewind, Strategy
from axiom_tui.review.undo.targets import Targets
from axiom_tui.store.store import Store

UndoMethod = Literal["rollback", "reapply", "inverse"]
"""AXIOM's own kind of rollback; the plan itself once more; or an undo that is a plan of its own."""


class UndoPlan:
    def __init__(
        self,
        store: Store,
        targets: Targets,
        strategy: Strategy,
        part: Part | None = None,
        resolutions: Sequence[Resolution] = (),
    ) -> None:
        self.store = store
        self.strategy = strategy
        self._made: dict[str, bytes] = {}
        self._steps: dict[str, list[Step]] = {}
        self._authorships: dict[str, Authorship] = {}
        self._share = Share(store, targets, part, self._made)
        self.part, self.taken = self._share.part, self._share.taken
        self.targets = targets._replace(writes=[write for write, _ in self.taken])
        self.ids = {write.id for write in self.targets.writes}
        self.visibility: dict[str, Visibility] = store.changes.visibility(sorted(self.ids))
        ignored = {path for path, each in self.visibility.items() if each == "ignored"}
        writes = [changes for _, changes in self.taken]
        self._rewind = Rewind(
            store.tree, writes, strategy, self.read, self._made, ignored, resolutions
        )
        self.tree, self.wanted = self._rewind.tree, self._rewind.wanted
        self.conflicts = list(self._rewind.conflicts.values())
        self.contested = {*self._rewind.conflicts, *self._rewind.resolved}
        self.contested.update(path for each in self.conflicts for path, _ in each.obstacles)
        self.edited = list(dict.fromkeys(edit.path for edit in self._rewind.edits))

    @property
    def first(self) -> Operation:
        return self.targets.writes[-1]

    @property
    def verb(self) -> str:
        return "undo" if self.first.event == "applied" else "redo"

    @property
    def title(self) -> str:
        first, later = self.first, len(self.taken) - 1
        verb, what = "Redo" if first.is_an_undo else "Undo", first.topic
        if self.targets.subject:
            verb, what = "Redo" if self.targets.is_redo else "Undo", self.targets.subject
        elif later:
            oldest = f"the {first.direction} of {what}" if first.direction else what
            verb, what = "Undo", f"{oldest} and {count(later, 'later change')}"
        elif first.is_partly_taken_back and not self.part:
            what = f"the rest of {what}"
        return f"{verb}: {self.part.name} in {what}" if self.part else f"{verb}: {what}"

    @cached_property
    def changes(self) -> list[Change]:
        return [change for change in self._all_changes() if change.before != change.after]

    @cached_property
    def effects(self) -> list[Effect]:
        """On the status of earlier changes."""
        if not self.taken:
            return []
        return self.store.changes.effects_of_undoing(self._scope)

    @property
    def undo(self) -> Undo:
        brings_back = any(each.was != each.now == "done" for each in self.effects)
        puts_back = self.verb == "redo" or brings_back or self.first.is_an_undo
        return replace(self._scope, puts_back=puts_back)

    @property
    def is_void(self) -> bool:
        """Whether the tree and the records are as wanted already."""
        if self.changes or self.conflicts or self.missing:
            return False
        return bool(self.targets.overtaken) or not self.effects

    @cached_property
    def method(self) -> UndoMethod:
        targets, first = self.targets, self.first
        if len(self.taken) != 1 or self.edited or self.part or targets.overtaken:
            return "inverse"
        if targets.subject and not targets.is_redo:
            return "inverse"
        if first.event == "applied":
            is_whole = not (first.fate or self.store.changes.took_lines(first.id))
            return "rollback" if is_whole else "inverse"
        # The plan's digest must stand for just what is wanted, on just this tree.
        applied = changes_of(self.store, self.store.operations.get(first.subject))
        return "reapply" if _images(applied) == _images(self._all_changes()) else "inverse"

    @cached_property
    def change_set(self) -> ChangeSet:
        """Its digest confirms the undo."""
        if self.method == "inverse":
            return self.as_a_plan()
        self.require_possible()
        digest = self.first.digest or ""
        return ChangeSet(
            digest,
            self._all_changes(),
            self.read,
            "rolled-back" if self.method == "rollback" else "applied",
            self.store.bundles.find(digest),
            undo=self.undo,
            about=self.first.subject,
        )

    def as_a_plan(self) -> ChangeSet:
        """The same tree and history always give the same digest."""
        self.require_possible()
        # A plan needs a file, even where only the records have to change.
        changes = self.changes or self._all_changes()[:1]
        sealed = seal_changes(
            self._name(), f"{self.title}.", changes, self.read, **self._metadata()
        )
        return replace(sealed, undo=self.undo)

    def read(self, path: str, sha256: str) -> bytes | None:
        if sha256 in self._made:
            return self._made[sha256]
        digest = self._digests.get((path, sha256))
        return find_content(self.store, digest, path, sha256)

    def content(self, path: str, version: Version | None) -> bytes | None:
        return version and self.read(path, version.sha256)

    def later_steps(self, path: str) -> list[Step]:
        """What others have done to the file since, oldest first."""
        return [step for step in self._steps_of(path) if not step.is_among(self.ids)]

    def authorship(self, path: str) -> Authorship:
        """Of the file as it is today."""
        if path not in self._authorships:
            self._authorships[path] = Authorship.after(self.store, self._steps_of(path))
        return self._authorships[path]

    def require_possible(self) -> None:
        if self.edited and self.strategy == "refuse":
            raise self.refusal()
        if self.missing:
            raise content_gone(self.missing)
        if paths := [each.path for each in self.conflicts]:
            message = (
                f"The undo conflicts with later edits in {some(paths)}. "
                "To choose what stays, undo it in the app. --force would wipe those edits."
            )
            raise AxiomError(Code.CONFLICT, message, paths[0], conflicts=paths)

    @cached_property
    def missing(self) -> list[str]:
        """The files whose earlier content is gone."""
        unreadable = [
            path
            for path, _, wanted in self.changes
            if wanted and self.content(path, wanted) is None
        ]
        return list(dict.fromkeys(self._rewind.lost + unreadable))

    @cached_property
    def _scope(self) -> Undo:
        """Later changes go with it only by force, or by a choice in a conflict."""
        targets = [write.id for write in self.targets.writes]
        gone = {path for path, now, wanted in self.changes if now and not wanted}
        forced = set(self.edited) if self.strategy == "force" else gone & self._rewind.resolved
        paths = {path for write in targets for path, *_ in self.store.changes.of(write)}
        only = {change.path for _, changes in self.taken for change in changes}
        scope = Undo(
            targets,
            merged=sorted(paths - forced),
            cleared=sorted(forced - paths),
            only=sorted(only) if self.part else None,
            partly=list(self._share.partly),
            revived=list(self._revived()),
        )
        for path in sorted(self._rewind.resolved - forced):
            self._add_choices(scope, path)
        return scope

    def _add_choices(self, scope: Undo, path: str) -> None:
        """The records follow the lines: whose have gone from the file, and whose have stayed."""
        today, wanted = self.authorship(path), self.content(path, self.wanted[path])
        had, has = today.shares(), today.undone_to(wanted).shares()
        is_unchanged = self.wanted[path] == self.tree[path]
        for step in self._steps_of(path):
            if step.write is None:
                continue
            key = step.write.id, path
            if not step.is_among(self.ids):
                if has[step] < had[step]:
                    (scope.partly if has[step] else scope.overwritten).append(key)
            elif has[step] or lines_left_of(self.store, step, wanted):
                (scope.spared if is_unchanged else scope.partly).append(key)

    def _revived(self) -> Iterator[tuple[int, str]]:
        store, changes = self.store, {change.path: change for change in self.changes}
        for number, path in store.changes.taken_back_since(max(self.ids)):
            if path in changes:
                step = Step(store.changes.of(number, path)[0], store.operations.get(number))
                today, wanted = (self.content(path, each) for each in changes[path][1:])
                if lines_left_of(store, step, wanted) > lines_left_of(store, step, today):
                    yield number, path

    def _steps_of(self, path: str) -> list[Step]:
        if path not in self._steps:
            self._steps[path] = steps_of(self.store, path, self.ids, self.tree[path])
        return self._steps[path]

    @cached_property
    def _digests(self) -> dict[tuple[str, str], str | None]:
        """By path and hash, the plan whose bundle or backups may hold that content."""
        return {
            (path, version.sha256): write.digest
            for write, changes in self.taken
            for path, *versions in changes
            for version in filter(None, versions)
        }

    def _all_changes(self) -> list[Change]:
        return [Change(path, self.tree[path], self.wanted[path]) for path in sorted(self.tree)]

    def refusal(self) -> AxiomError:
        """Of an undo that may not touch a file which has changed since."""
        if self.targets.overtaken:
            message = f"{self.targets.overtaken} If its change is in the files all the same, merge."
            return AxiomError(Code.CONFLICT, message)
        message = (
            f"{some(self.edited)} changed afterwards, and a rollback would lose that. "
            "Merge to keep those edits, or force to set them aside."
        )
        return tree_moved(message, "rollback", self.edited)

    def _name(self) -> str:
        if self.targets.subject:
            return f"{'redo' if self.targets.is_redo else 'undo'}-{self.targets.subject}"
        return f"{self.verb}-{self.first.name}{'-and-later' if self.taken[1:] else ''}"

    def _metadata(self) -> dict[str, Any]:
        # After a choice in a conflict, some of the lines that were asked for may have stayed.
        unsure = {*self._scope.partly, *self._scope.spared} - {*self._share.partly}
        lines = [
            each.to_wire(key[0]) for key, each in self._share.lines.items() if key not in unsure
        ]
        undoes = {"undoes": [write.digest for write in self.targets.writes]}
        return {**undoes, "lines": lines} if lines else undoes


def _images(changes: list[Change]) -> dict[str, tuple[str, str]]:
    return {path: (image_of(before), image_of(after)) for path, before, after in changes}
