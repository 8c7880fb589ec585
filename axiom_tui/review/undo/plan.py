"""What taking back past writes would do to the tree as it is now. Nothing is written here."""

from collections import defaultdict
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

from axiom_tui.engine.write.change_set import ChangeSet, content_gone
from axiom_tui.engine.write.net import standing_changes, take_out
from axiom_tui.engine.write.past import changes_of, find_content
from axiom_tui.engine.write.prepare import tree_moved
from axiom_tui.engine.write.sealing import seal_changes
from axiom_tui.engine.write.swap import versions_now
from axiom_tui.model.change import Change, Version, Versions, image_of, keeping_later_chmod
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.model.operation import Effect, Operation, Undo
from axiom_tui.model.turn import Visibility
from axiom_tui.model.wording import count, some
from axiom_tui.review.undo.targets import Targets
from axiom_tui.store.store import Store

Strategy = Literal["refuse", "merge", "force"]
"""What to do about edits that were made since."""
UndoMethod = Literal["rollback", "reapply", "inverse"]
"""AXIOM's own kind of rollback; the plan itself once more; or an undo that is a plan of its own."""


@dataclass
class UndoPlan:
    store: Store = field(repr=False)
    targets: Targets
    strategy: Strategy
    tree: Versions = field(default_factory=dict)
    wanted: Versions = field(default_factory=dict)
    taken: list[tuple[Operation, list[Change]]] = field(default_factory=list, repr=False)
    """Each write, newest first, with those of its changes that are to go."""
    edits: list[Change] = field(default_factory=list)
    """What others did to these files: from the gate's version to theirs."""
    conflicts: list[str] = field(default_factory=list)
    _merged: dict[str, bytes] = field(default_factory=dict, repr=False)
    _lost: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.taken = [(write, self._changes_to_take(write)) for write in self.targets.writes]
        changes = [change for _, changes in self.taken for change in changes]
        self.tree = versions_now(self.store.tree, sorted({change.path for change in changes}))
        self.wanted = dict(self.tree)
        for _, changes in self.taken:
            for change in self._following_moves(changes) if self.strategy == "merge" else changes:
                self._take_back(change)
        for path in [path for path, now in self.tree.items() if self.wanted[path] and not now]:
            self._clear_the_way(path)

    @property
    def first(self) -> Operation:
        return self.targets.writes[-1]

    @property
    def verb(self) -> str:
        return "undo" if self.first.event == "applied" else "redo"

    @cached_property
    def changes(self) -> list[Change]:
        return [change for change in self._all_changes() if change.before != change.after]

    @cached_property
    def visibility(self) -> dict[str, Visibility]:
        return self.store.changes.visibility([write.id for write in self.targets.writes])

    @property
    def edited(self) -> list[str]:
        return list(dict.fromkeys(edit.path for edit in self.edits))

    @cached_property
    def effects(self) -> list[Effect]:
        """On the status of earlier changes."""
        if not self.taken:
            return []
        return self.store.changes.effects_of_undoing(self._scope)

    @property
    def undo(self) -> Undo:
        puts_back = self.verb == "redo" or any(each.now == "done" for each in self.effects)
        return replace(self._scope, puts_back=puts_back)

    @property
    def is_void(self) -> bool:
        """Whether the tree and the records are as wanted already."""
        return not self.changes and (bool(self.targets.overtaken) or not self.effects)

    @cached_property
    def method(self) -> UndoMethod:
        if len(self.taken) != 1 or self.edits or self.targets.overtaken or self.targets.subject:
            return "inverse"
        if self.first.event == "applied":
            return "rollback" if self.first.status == "done" else "inverse"
        # The plan's digest must stand for just what is wanted, on just this tree.
        applied = changes_of(self.store, self.store.operations.get(self.first.subject))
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
        undoes = [write.digest for write in self.targets.writes]
        sealed = seal_changes(*self._words(), changes, self.read, undoes=undoes)
        return replace(sealed, undo=self.undo)

    def read(self, path: str, sha256: str) -> bytes | None:
        if sha256 in self._merged:
            return self._merged[sha256]
        digest = self._digests.get((path, sha256))
        return find_content(self.store, digest, path, sha256)

    def require_possible(self) -> None:
        if self.edits and self.strategy == "refuse":
            raise self._refusal()
        self.require_contents()
        if self.conflicts:
            message = (
                f"The undo conflicts with later edits in {some(self.conflicts)}. "
                "Resolve that by hand, or force to set the edits aside."
            )
            raise AxiomError(Code.CONFLICT, message, self.conflicts[0], conflicts=self.conflicts)

    def require_contents(self) -> None:
        if self._missing:
            raise content_gone(self._missing)

    @cached_property
    def _missing(self) -> list[str]:
        unreadable = [
            path
            for path, _, wanted in self.changes
            if wanted and self.read(path, wanted.sha256) is None
        ]
        return list(dict.fromkeys(self._lost + unreadable))

    @cached_property
    def _scope(self) -> Undo:
        """Only force takes later changes away with it."""
        targets = [write.id for write in self.targets.writes]
        forced = set(self.edited) if self.strategy == "force" else set()
        paths = {path for write in targets for path, *_ in self.store.changes.of(write)}
        return Undo(targets, merged=sorted(paths - forced), cleared=sorted(forced - paths))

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

    def _changes_to_take(self, write: Operation) -> list[Change]:
        is_alone = len(self.targets.writes) == 1 and not self.targets.overtaken
        if is_alone or self.targets.subject:
            return standing_changes(self.store, write)
        return changes_of(self.store, write)

    def _take_back(self, change: Change) -> None:
        path = change.path
        self._follow_hard_link(change)
        now = self.wanted[path]
        wanted = keeping_later_chmod(change, now)
        if image_of(now) != image_of(change.after):
            self.edits.append(Change(path, change.after, now))
            if self.strategy == "merge":
                wanted = self._merge(change, now)
            elif wanted and now and change.after and change.after.mode == wanted.mode:
                keeps_chmod = now.is_link == wanted.is_link
                wanted = Version(wanted.sha256, now.mode if keeps_chmod else wanted.mode)
        self.wanted[path] = wanted

    def _follow_hard_link(self, change: Change) -> None:
        """A later write, now taken back, may have reached this file under another name."""
        path, before, after = change
        if after is None or self.wanted[path] == after:
            return
        for other in self._hard_links.get(path, []):
            if self.wanted[other] == after:
                self.wanted[path] = after
                if before and not before.is_link:  # the write to `path` reaches `other` too
                    self.wanted[other] = self.tree[other]
                return

    @cached_property
    def _hard_links(self) -> dict[str, list[str]]:
        """For each of the files that has several names, those among the undo's paths."""
        by_inode = defaultdict(list)
        for path, version in self.tree.items():
            if version and (status := self.store.tree.stat(path)) and status.st_nlink > 1:
                by_inode[status.st_ino].append(path)
        return {path: names for names in by_inode.values() for path in names}

    def _clear_the_way(self, path: str) -> None:
        """A file comes back where a folder has been made since, or under what is now a file."""
        for obstacle in self.store.tree.obstacles(path):
            if obstacle in self.wanted and self.wanted[obstacle] is None:
                continue
            if obstacle not in self.tree:
                self.tree |= versions_now(self.store.tree, [obstacle])
                self.edits.append(Change(obstacle, None, self.tree[obstacle]))
            self.wanted[obstacle] = None
            if self.strategy == "merge":
                self._note_conflict(obstacle)

    def _merge(self, change: Change, now: Version | None) -> Version | None:
        path, result = change.path, take_out(change, now, self.read)
        if result.conflicts and self.visibility.get(path) == "ignored":
            return now  # such as a log that has grown, which is no reason to give up the undo
        if result.conflicts:
            self._note_conflict(path)
        if result.is_lost:
            self._lost.append(path)
        if result.version and result.content is not None:
            self._merged[result.version.sha256] = result.content
        return result.version

    def _following_moves(self, changes: list[Change]) -> list[Change]:
        """A file that was moved, and then edited, moves back with the edit."""
        deleted = {before: path for path, before, after in changes if before and not after}
        replaced: dict[str, Change] = {}
        for path, before, after in changes:
            now = self.wanted[path]
            source = deleted.get(after) if after and not before else None
            if (
                source
                and now
                and now != after
                and not self.wanted[source]
                and source not in replaced
            ):
                self.edits.append(Change(path, after, now))
                replaced |= {source: Change(source, now, None), path: Change(path, None, now)}
        return [replaced.get(change.path, change) for change in changes]

    def _note_conflict(self, path: str) -> None:
        if path not in self.conflicts:
            self.conflicts.append(path)

    def _refusal(self) -> AxiomError:
        if self.targets.overtaken:
            message = f"{self.targets.overtaken} If its change is in the files all the same, merge."
            return AxiomError(Code.CONFLICT, message)
        message = (
            f"{some(self.edited)} changed afterwards, and a rollback would lose that. "
            "Merge to keep those edits, or force to set them aside."
        )
        return tree_moved(message, "rollback", self.edited)

    def _words(self) -> tuple[str, str]:
        later = len(self.taken) - 1
        name = f"{self.verb}-{self.first.name}"
        intent = f"{self.verb.capitalize()} {self.first.name}"
        if subject := self.targets.subject:
            name, intent = f"undo-{subject}", f"Undo {subject}: {count(len(self.taken), 'change')}"
        elif later:
            name, intent = f"{name}-and-later", f"{intent} and {count(later, 'later change')}"
        if self.edits:
            merging = self.strategy == "merge"
            intent += ", keeping later edits" if merging else ", setting later edits aside"
        return name, f"{intent}."


def _images(changes: list[Change]) -> dict[str, tuple[str, str]]:
    return {path: (image_of(before), image_of(after)) for path, before, after in changes}
