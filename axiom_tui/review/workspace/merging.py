"""Bringing changes into a workspace: the person's own, and those that a decision makes."""

import os
import time
from contextlib import suppress

from axiom_tui.diff.renames import pair_renames
from axiom_tui.engine.write.change_set import content_gone
from axiom_tui.engine.write.net import merge_change
from axiom_tui.engine.write.past import find_content
from axiom_tui.model.change import Change, Version, Versions
from axiom_tui.model.errors import AxiomError
from axiom_tui.model.workspace import CONFLICT_LABELS, ScannedPlan
from axiom_tui.store.store import Store
from axiom_tui.worktree.relocate import relocate
from axiom_tui.worktree.repository import follow_repository
from axiom_tui.worktree.workspace.files import WorkspaceFiles
from axiom_tui.worktree.workspace.home import await_next_file_time, file_time
from axiom_tui.worktree.workspace.state import WorkspaceState

# A file's time lags behind the clock by up to this much.
_LAG_NANOSECONDS = 20_000_000


class Merger:
    def __init__(self, store: Store, files: WorkspaceFiles, state: WorkspaceState) -> None:
        self._store = store
        self._files = files
        self._state = state
        self._at_hand: dict[str, bytes] = {}
        """Contents that have just left the base."""
        self.conflicts: list[str] = []
        """Those that have come up here."""

    def take_project_changes(self) -> None:
        files, started = self._files, time.time_ns() - _LAG_NANOSECONDS
        with files.walking_the_project() as walk:
            paths = sorted(walk.suspects, key=self._is_in_project)  # deletions make room
            self._follow_renames(list(filter(None, map(self._take_from_project, paths))))
            for folder in sorted(walk.gone, reverse=True):
                files.copy.remove_if_empty(folder)
        self._follow_folders()
        self._state.merged_at = started
        self._follow_repositories()

    def land(self, plan: ScannedPlan) -> None:
        """The base moves to what landed. What the reviewer made of the plan is carried back."""
        files, landed = self._files, plan.outcome
        self._replace_found(plan, landed, marks=True)
        for path, version in landed.items():
            files.set_base(path, version, self._content(path, version))
        self._state.conflicts = [each for each in self._state.conflicts if each not in landed]

    def take_out(self, plan: ScannedPlan) -> None:
        """What the agent has written since stays, as does a file in which that conflicts."""
        self._replace_found(plan, {}, marks=False)

    def put_back(self, plan: ScannedPlan) -> None:
        """The files may have moved on since the plan was taken out."""
        for change in sorted(plan.found, key=lambda each: each.after is not None):
            self._merge(change, labels=CONFLICT_LABELS[::-1])  # the change is the agent's
        for folder in reversed(plan.emptied):
            self._files.copy.remove_if_empty(folder)

    def _replace_found(self, plan: ScannedPlan, landed: Versions, marks: bool) -> None:
        """With what landed, or else with the base."""
        for path, _, found in plan.found:
            self._remove_later_markers(path, found)
        changes = [
            Change(path, found, landed[path] if path in landed else self._base(path))
            for path, _, found in plan.found
        ]
        for change in sorted(changes, key=lambda each: each.after is not None):
            self._merge(change, marks)

    def _remove_later_markers(self, path: str, found: Version | None) -> None:
        """A decision about the agent's version settles a conflict that has been marked since."""
        if known := self._state.unresolved.get(path):
            _, own, left = (each and Version(*each) for each in known)
            self._files.look_at(path)
            if own == found and left == self._version(path):
                self._files.put(path, own, self._content(path, own))
                del self._state.unresolved[path]

    def _take_from_project(self, path: str) -> Change | None:
        """Gives the project's change, as made to what the agent started from."""
        files, contents = self._files, dict[str, bytes]()
        files.look_at(path)
        files.base(path)  # while the workspace can still tell what it was
        is_changed = path in files.changed
        if not (difference := files.update_base(path, contents.__setitem__)):
            return None
        change = Change(path, *(each and each.version for each in difference[:2]))
        if difference.after and change.after is None:  # too large to merge
            if not is_changed:
                files.copy_unread(path)
            return None
        if is_changed or change.after is None:
            self._at_hand |= contents
        if files.ignored_part(path) and is_changed:
            self._merge(change, marks=False)
        elif is_changed:
            change = self._undo_conflict(change)
            self._merge_and_remember(change)
        elif not files.put(path, change.after, self._content(path, change.after)):
            self.conflicts.append(path)
        return change

    def _undo_conflict(self, change: Change) -> Change:
        """If nobody has touched an earlier conflict, the merge starts again from before it."""
        path, known = change.path, self._state.unresolved.pop(change.path, None)
        if known is None:
            return change
        base, own, left = (each and Version(*each) for each in known)
        is_kept = all(self._read(path, each.sha256) is not None for each in (base, own) if each)
        if left != self._version(path) or not is_kept:
            return change
        self._files.put(path, own, self._content(path, own))
        self._state.conflicts = [each for each in self._state.conflicts if each != path]
        return change._replace(before=base)

    def _merge_and_remember(self, change: Change) -> None:
        path, own = change.path, self._version(change.path)
        contents = [self._read(path, each.sha256) for each in (change.before, own) if each]
        self._merge(change)
        if path in self.conflicts[-1:]:
            self._store.copies.keep_all([each for each in contents if each is not None])
            self._state.unresolved[path] = [change.before, own, self._version(path)]

    def _follow_renames(self, moved: list[Change]) -> None:
        """An edit of a file that the other side has renamed goes to its new name."""
        conflicts = set(self.conflicts)
        met = {each.path: each for each in moved if each.path in conflicts and each.before}
        if not met:
            return
        files = self._files
        own = [
            Change(path, met[path].before if path in met else self._base(path), self._version(path))
            for path in sorted({*files.changed, *met})
        ]
        for new, old in self._renames_among(own).items():
            if old in met and met[old].after:
                self.conflicts.remove(old)
                self._merge(met[old]._replace(path=new), source=old)
        for new, old in self._renames_among(moved).items():
            if old in met and (edited := self._version(old)):
                self.conflicts.remove(old)
                change = Change(new, met[old].before, edited)
                self._merge(change, labels=CONFLICT_LABELS[::-1], source=old)
                files.put(old, None)

    def _renames_among(self, changes: list[Change]) -> dict[str, str]:
        """Each new path with its old one."""
        deleted, created = dict[str, bytes](), dict[str, bytes]()
        for path, before, after in changes:
            version = before or after
            if version and not (before and after) and not version.is_link:
                (deleted if before else created)[path] = self._read(path, version.sha256) or b""
        return pair_renames(deleted, created)

    def _merge(
        self,
        change: Change,
        marks: bool = True,
        labels: tuple[str, str] = CONFLICT_LABELS,
        source: str | None = None,
    ) -> None:
        """Where both sides changed the same lines, it `marks` that, or else leaves the file.

        `source` is the path at which the change was made, if that is another.
        """
        files, path = self._files, change.path
        files.look_at(path)
        row = files.row(path)
        now = row and row.version
        if change.after in (change.before, now) or (row and now is None):
            return

        def read(_path: str, sha256: str) -> bytes | None:
            return (source and files.read(source, sha256)) or self._read(path, sha256)

        result = merge_change(change, now, read, labels)
        is_clean = not (result.conflicts or result.is_lost)
        if is_clean or (marks and result.content is not None):
            content = result.content
            if content is None:
                content = self._content(path, result.version)
            is_clean = files.put(path, result.version, content) and is_clean
        if marks and not is_clean:
            self.conflicts.append(path)

    def _follow_folders(self) -> None:
        files, state = self._files, self._state
        ignored, own_folders = state.ignored_folders(files), files.folders()
        outdated = []
        for folder, row in files.table.folders().items():
            if row.is_ignored and ignored.project_changed(folder, state.merged_at):
                outdated.append(folder)
            elif row.is_new and not row.is_ignored:
                files.table.put_folder(folder, row._replace(is_new=False))
                if folder not in own_folders:
                    with suppress(AxiomError):  # a file of the agent's is in the way
                        files.copy.make_folder(folder)
        if outdated:
            started = file_time(files.copy.root)
            for folder in outdated:
                ignored.mirror(folder)
                if state.is_relocated and files.copy.is_folder(folder):
                    relocate(files.project.root, files.copy.root, folder)
            state.own_times.append([started, await_next_file_time(files.copy.root)])

    def _follow_repositories(self) -> None:
        project, copy, repositories = (
            self._files.project,
            self._files.copy,
            self._state.repositories,
        )
        for folder, known in repositories.items():
            if project.is_folder(folder) and copy.is_folder(folder):
                source, target = project.root / folder, copy.root / folder
                repositories[folder] = follow_repository(source, target, known)

    def _is_in_project(self, path: str) -> bool:
        place = self._files.project.root / path
        return os.path.isfile(place) or os.path.islink(place)

    def _base(self, path: str) -> Version | None:
        row = self._files.base(path)
        return row and row.version

    def _version(self, path: str) -> Version | None:
        row = self._files.row(path)
        return row and row.version

    def _read(self, path: str, sha256: str) -> bytes | None:
        content = self._at_hand.get(sha256)
        if content is None:
            content = self._files.read(path, sha256)
        return find_content(self._store, None, path, sha256) if content is None else content

    def _content(self, path: str, version: Version | None) -> bytes:
        content = self._read(path, version.sha256) if version else b""
        if content is None:
            raise content_gone([path])
        return content
