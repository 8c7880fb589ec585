"""Keeping a replaced file's owner, group, ACL, extended attributes and other hard links."""

import os
import stat
from collections import Counter
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import NamedTuple

from axiom_tui.model.change import Change
from axiom_tui.model.errors import AxiomError
from axiom_tui.model.wording import count
from axiom_tui.store.fs.attributes import Attributes
from axiom_tui.store.fs.tree import Tree


class Replaced(NamedTuple):
    """A file that a change overwrites or deletes."""

    attributes: Attributes
    other_links: int
    can_change_in_place: bool
    """That keeps all of it, but a reader can find it half written."""


def replaced_files(tree: Tree, changes: Iterable[Change]) -> dict[str, Replaced]:
    found = {}
    for change in changes:
        if change.before and not change.before.is_link:
            with suppress(OSError, AxiomError):  # the write itself reports that it has gone
                status = tree.stat(change.path)
                if status and stat.S_ISREG(status.st_mode):
                    found[change] = status, tree.attributes(change.path)
    # Two names of one file cannot be given two contents.
    names = Counter(status.st_ino for status, _ in found.values() if status.st_nlink > 1)
    return {
        change.path: Replaced(
            attributes,
            status.st_nlink - 1,
            names[status.st_ino] <= 1 and _can_overwrite(tree, change, attributes),
        )
        for change, (status, attributes) in found.items()
    }


def remarks_on(
    tree: Tree, changes: list[Change], restored: Mapping[str, Attributes] | None = None
) -> dict[str, str]:
    """By path, what a person must know before approving. `restored` is for files that come back."""
    statuses = tree.stats([change.path for change in changes if change.before])
    # Reading the attributes of thousands of files is slow, and few files have any to lose.
    changes = [each for each in changes if not _is_ordinary(statuses.get(each.path))]
    replaced, remarks = replaced_files(tree, changes), {}
    for path, before, after in changes:
        if before == after:
            continue
        if path in replaced:
            remarks[path] = _remark(replaced[path], stays=after is not None and not after.is_link)
        elif after and restored and path in restored and not restored[path].can_be_given:
            remarks[path] = "its owner or group cannot be restored"
    return {path: remark for path, remark in remarks.items() if remark}


def _is_ordinary(status: os.stat_result | None) -> bool:
    """Whether it is a file with one name, and an owner and group that a new file can be given."""
    if status is None or not stat.S_ISREG(status.st_mode) or status.st_nlink > 1:
        return False
    return Attributes(status.st_uid, status.st_gid, {}).can_be_given


def _remark(file: Replaced, stays: bool) -> str:
    links = count(file.other_links, "other hard link")
    if file.can_change_in_place:
        return f"also changes its {links}" if file.other_links else ""
    lost = [f"its {links}"] if file.other_links else []
    lost += [] if file.attributes.can_be_given else ["its owner or group"]
    if not lost:
        return ""
    return f"{'this does not keep' if stays else 'an undo cannot restore'} {' or '.join(lost)}"


def _can_overwrite(tree: Tree, change: Change, attributes: Attributes) -> bool:
    path, before, after = change
    if before is None or after is None or after.is_link:
        return False
    may_chmod = os.name != "posix" or os.geteuid() in (0, attributes.owner)
    return (may_chmod or before.mode == after.mode) and os.access(tree.root / path, os.W_OK)
