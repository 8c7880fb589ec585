"""Taking changes out of today's files, newest first, in memory."""

from collections import defaultdict
from collections.abc import Container, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from axiom_tui.engine.write.net import take_out
from axiom_tui.engine.write.swap import versions_now
from axiom_tui.model.change import (
    Change,
    ReadContent,
    Version,
    Versions,
    image_of,
    keeping_later_chmod,
)
from axiom_tui.model.errors import AxiomError
from axiom_tui.model.paths import parents_of
from axiom_tui.review.undo.conflict import Resolution, UndoConflict
from axiom_tui.store.fs.tree import Tree

Strategy = Literal["refuse", "merge", "force"]
"""What to do about edits that were made since."""


@dataclass
class Rewind:
    files: Tree = field(repr=False)
    writes: list[list[Change]] = field(repr=False)
    strategy: Strategy
    read: ReadContent = field(repr=False)
    made: dict[str, bytes] = field(repr=False)
    """It gets each merged content, by hash, for `read` to find."""
    ignored: Container[str] = ()
    resolutions: Sequence[Resolution] = ()
    tree: Versions = field(default_factory=dict)
    wanted: Versions = field(default_factory=dict)
    """A file whose conflict is open has markers here."""
    edits: list[Change] = field(default_factory=list)
    """What others did to these files: from the write's version to theirs."""
    conflicts: dict[str, UndoConflict] = field(default_factory=dict)
    """The open ones. An older write to the same file has its turn once that is resolved."""
    resolved: set[str] = field(default_factory=set)
    lost: list[str] = field(default_factory=list)
    _older: dict[str, list[Change]] = field(default_factory=lambda: defaultdict(list))
    """By path, the changes that are still to be taken out, oldest first."""
    _deleted_since: set[str] = field(default_factory=set)

    def __post_init__(self) -> None:
        for changes in reversed(self.writes):
            for change in changes:
                self._older[change.path].append(change)
        links = self._links_above(list(self._older)) if self.strategy != "refuse" else []
        self.tree = versions_now(self.files, sorted({*self._older, *links}))
        self.wanted = dict(self.tree)
        for changes in self.writes:
            due = list(self._due(changes))
            for change in self._following_moves(due) if self.strategy == "merge" else due:
                self._take_back(change)
        for path in [path for path, now in self.tree.items() if self.wanted[path] and not now]:
            self._clear_the_way(path)

    def _due(self, changes: list[Change]) -> Iterator[Change]:
        """Without those that have joined a conflict, or wait behind one."""
        for change in changes:
            older = self._older[change.path]
            if older and older[-1] is change and change.path not in self.conflicts:
                yield older.pop()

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

    def _merge(self, change: Change, now: Version | None) -> Version | None:
        path, result = change.path, take_out(change, now, self.read)
        if result.conflicts and path in self.ignored:
            return now  # such as a log that has grown, which is no reason to give up the undo
        if result.conflicts and (longer := self._with_older_changes(change)) != change:
            return self._merge(longer, now)
        if result.version and result.content is not None:
            self.made[result.version.sha256] = result.content
        if not (result.conflicts or result.is_lost):
            return result.version
        if any(each and self.read(path, each.sha256) is None for each in (change.before, now)):
            self.lost.append(path)
            return now
        if now is None and self.files.obstacles(path):  # one question will do for both
            self._deleted_since.add(path)
            return change.before
        return self._resolve(UndoConflict(path, change.after, now, change.before), result.version)

    def _with_older_changes(self, change: Change) -> Change:
        """Writes that followed one another with no edit between them make one conflict."""
        older = self._older[change.path]
        while older and older[-1].before and older[-1].after == change.before:
            change = change._replace(before=older.pop().before)
        return change

    def _resolve(self, conflict: UndoConflict, meanwhile: Version | None) -> Version | None:
        found = next((each for each in self.resolutions if each.conflict == conflict), None)
        if found is None:
            self.conflicts[conflict.path] = conflict
            return meanwhile
        self.resolved.add(conflict.path)
        if found.version and found.content is not None:
            self.made[found.version.sha256] = found.content
        return found.version

    def _clear_the_way(self, path: str) -> None:
        """A file comes back where a folder has been made since, or under what is now a file."""
        if path in self.conflicts:
            return
        found = self.files.obstacles(path)
        new = versions_now(self.files, [each for each in found if each not in self.tree])
        self.tree |= new
        self.wanted |= new
        obstacles = tuple((each, self.tree[each]) for each in found if self.wanted[each])
        self.edits += [Change(each, None, version) for each, version in obstacles]
        if self.strategy == "merge" and (obstacles or path in self._deleted_since):
            conflict = UndoConflict(path, None, None, self.wanted[path], obstacles)
            self.wanted[path] = self._resolve(conflict, self.wanted[path])
            if self.wanted[path] is None:
                return
            self.resolved.update(dict(obstacles) if path not in self.conflicts else ())
        if path not in self.conflicts:
            self.wanted |= dict.fromkeys(dict(obstacles))

    def _links_above(self, paths: list[str]) -> list[str]:
        """Each link that stands where one of their folders was."""
        links: list[str] = []
        for folder in sorted({folder for path in paths for folder in parents_of(path)}):
            with suppress(AxiomError):  # it is itself below a link
                version = None if self.files.is_folder(folder) else self.files.current(folder)
                links += [folder] if version and version.is_link else []
        return links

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
            if version and (status := self.files.stat(path)) and status.st_nlink > 1:
                by_inode[status.st_ino].append(path)
        return {path: names for names in by_inode.values() for path in names}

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
