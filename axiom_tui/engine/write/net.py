"""What several writes amount to, without what others did to the same files in between."""

from collections import defaultdict
from collections.abc import Callable, Container
from dataclasses import dataclass, field
from typing import NamedTuple

from axiom_tui.diff.merge import three_way
from axiom_tui.engine.write.past import changes_of, find_content
from axiom_tui.model.change import Change, ReadContent, Version, image_of
from axiom_tui.model.digests import sha256_hex
from axiom_tui.model.operation import Operation
from axiom_tui.store.store import Store

_LABELS = "edited since", "before the change"


class MergedVersion(NamedTuple):
    version: Version | None
    content: bytes | None = None
    """Only if it had to be merged. It has markers where lines conflict."""
    conflicts: bool = False
    is_lost: bool = False
    """Whether a content that the merge needs is gone."""


def merge_change(
    change: Change, now: Version | None, read: ReadContent, labels: tuple[str, str] | None
) -> MergedVersion:
    """The file as it is `now`, with a change that was made to another version of it.

    Without `labels` for the markers, the lines that conflict are as the change leaves them.
    """
    path, before, after = change
    versions = before, now, after
    if image_of(now) == image_of(after):
        return MergedVersion(after if now == before else now)  # a change of the mode alone
    if any(each and each.is_link for each in versions):  # a link has no lines to merge
        return MergedVersion(after, conflicts=image_of(now) != image_of(before))
    contents = [each and read(path, each.sha256) for each in versions]
    if any(each and data is None for each, data in zip(versions, contents, strict=True)):
        return MergedVersion(now, is_lost=True)
    merge = three_way(*contents)
    content, conflicts = merge.content(labels), not merge.is_clean
    changes_its_mode = before and after and before.mode != after.mode
    mode_of = after if changes_its_mode else now or after
    if content is None or mode_of is None:
        return MergedVersion(None, conflicts=conflicts)
    return MergedVersion(Version(sha256_hex(content), mode_of.mode), content, conflicts)


def take_out(
    change: Change, now: Version | None, read: ReadContent, marks_conflicts: bool = True
) -> MergedVersion:
    """The file as it is `now`, without the change and with everything that was done since."""
    return merge_change(change.reversed(), now, read, _LABELS if marks_conflicts else None)


@dataclass
class NetChanges:
    store: Store = field(repr=False, compare=False)
    changes: list[Change] = field(default_factory=list)
    mixed: set[str] = field(default_factory=set)
    """The paths at which a change includes someone else's, because it is on the same lines."""
    merged: dict[str, bytes] = field(default_factory=dict, repr=False)
    """By hash, the contents that no file ever had."""

    def read(self, path: str, sha256: str) -> bytes | None:
        if sha256 in self.merged:
            return self.merged[sha256]
        return find_content(self.store, None, path, sha256)

    def add(self, runs: list[Change]) -> None:
        """For one path. Someone else changed the file between each run and the next."""
        *earlier, (path, before, after) = runs
        for run in reversed(earlier):
            result = take_out(run, before, self.read, marks_conflicts=False)
            if result.conflicts or result.is_lost:
                self.mixed.add(path)
            if result.is_lost:
                before = runs[0].before
                break
            before = result.version
            if before and result.content is not None:
                self.merged[before.sha256] = result.content
        if before != after:
            self.changes.append(Change(path, before, after))


def standing_changes(store: Store, write: Operation, made: dict[str, bytes]) -> list[Change]:
    """Without the files and lines that undos have taken. `made` gets the new contents."""
    changes = changes_of(store, write)
    if write.status == "rolled-back":
        return changes
    undone = store.changes.undone_paths(write.id)
    changes = [change for change in changes if change.path not in undone]
    if not write.fate:
        return changes
    from axiom_tui.engine.write.lines import what_is_left  # seldom needed for the first paint

    return what_is_left(store, write, changes, made)


def net_changes(
    store: Store,
    writes: list[Operation],
    leave_out: Container[str] = (),
    changes_in: Callable[[Store, Operation], list[Change]] | None = None,
) -> NetChanges:
    """Each change ends at the version that its last write left.

    Unless `changes_in` says otherwise, only what still stands of each write counts.
    """
    net = NetChanges(store)
    runs: dict[str, list[Change]] = defaultdict(list)
    for write in sorted(writes, key=lambda each: each.id):
        changes = (
            changes_in(store, write) if changes_in else standing_changes(store, write, net.merged)
        )
        for change in changes:
            known = runs[change.path]
            if known and known[-1].after == change.before:
                known[-1] = known[-1]._replace(after=change.after)
            else:
                known.append(change)
    for path in sorted(runs):
        if path not in leave_out:
            net.add(runs[path])
    return net
