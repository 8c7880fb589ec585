"""Sorting what a scan finds into what the log explains and what is news, by author."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from axiom_tui.engine.write.past import import_changes
from axiom_tui.model.change import Change, Version, image_of
from axiom_tui.model.limits import MAX_SCANNED_PATHS
from axiom_tui.model.turn import Omission, Visibility
from axiom_tui.review.privacy.private_files import is_secret_file
from axiom_tui.review.record.authors import Activity, Author
from axiom_tui.review.record.found import Found
from axiom_tui.review.signals.protected_paths import configures_an_agent, is_editor_settings
from axiom_tui.store.copies import Keep
from axiom_tui.store.foreign import import_foreign
from axiom_tui.store.store import Store
from axiom_tui.worktree.scanner import Difference, Scan

_PAST_THE_LIMIT = f"is past the limit of {MAX_SCANNED_PATHS:,} paths in one change"


def logged_since(store: Store, operation: int) -> dict[str, list[Change]]:
    """By path, oldest first: what was written through the gate, or by AXIOM, after this one."""
    import_foreign(store)
    import_changes(store, operation + 1)
    by_path = defaultdict(list)
    for write in reversed(store.operations.writes_since(operation + 1)):
        for change in store.changes.of(write.id):
            by_path[change.path].append(change)
    return dict(by_path)


class Comparison:
    def __init__(
        self, store: Store, scan: Scan, activity: Activity, logged: dict[str, list[Change]]
    ) -> None:
        self._store = store
        self._scan = scan
        self._activity = activity
        self._logged = logged
        self._earlier: dict[Author, Found] = {}
        self._latest: dict[Author, Found] = {}
        self._not_kept: list[tuple[Author, Omission, Version | None]] = []
        self._count = 0

    def found(self) -> Iterator[Found]:
        """For when the copies are on disk. What a write of the gate's has replaced comes first."""
        self._rescue_earlier_contents()
        for found in (*self._earlier.values(), *self._latest.values()):
            changes = found.changes
            for start in range(0, max(len(changes), 1), MAX_SCANNED_PATHS):
                omissions = [] if start else found.omissions
                yield replace(
                    found, changes=changes[start:][:MAX_SCANNED_PATHS], omissions=omissions
                )

    def compare(self, path: str, keep: Keep) -> None:
        scan, author = self._scan, self._activity.author_of(path)
        is_named = path in self._activity.named
        row = scan.table.file(path)
        is_followed = is_named or (scan.covers(path) and (scan.is_complete or row is not None))
        if author is None or not is_followed:
            scan.update(path)
        elif row is None and self._count >= MAX_SCANNED_PATHS and path not in self._logged:
            scan.pass_over(path)  # it replaces nothing, so nothing is lost
            self._omit(author, path, _PAST_THE_LIMIT)
        else:
            difference = scan.update(path, keep, is_named)
            self._take(author, path, difference or Difference(row, row))

    def _take(self, author: Author, path: str, difference: Difference) -> None:
        old, new, _ = difference
        visibility = self._visibility(path, any(each and each.is_ignored for each in (old, new)))
        before, after = old and old.version, new and new.version
        is_kept = old is None or before is not None
        if logged := self._logged.get(path):
            known = {image_of(each) for change in logged for each in change[1:]}
            if is_kept and image_of(before) not in known and self._activity.default:
                replaced = Change(path, before, logged[0].before)
                self._add(self._earlier, self._activity.default, replaced, visibility)
            before, is_kept = logged[-1].after, True
        if is_kept and (new is None or after):
            if before != after:
                self._add(self._latest, author, Change(path, before, after), visibility)
        elif old != new and visibility != "ignored":
            self._not_kept.append((author, Omission(path, _why_not_kept(difference)), before))

    def _rescue_earlier_contents(self) -> None:
        """No undo can replace a file that it cannot keep, so a person has to."""
        copies = self._store.copies
        for author, (path, reason), before in self._not_kept:
            if before and (content := copies.read(before.sha256)) is not None:
                reason += f". Its earlier content is at {copies.rescue([(path, content)])[path]}"
            self._omit(author, path, reason)

    def _visibility(self, path: str, is_ignored: bool) -> Visibility | None:
        if not is_ignored:
            return None
        if is_secret_file(path) or configures_an_agent(path) or is_editor_settings(path):
            return "masked"
        return None if path in self._activity.named else "ignored"

    def _add(
        self, to: dict[Author, Found], author: Author, change: Change, visibility: Visibility | None
    ) -> None:
        found = to.setdefault(author, Found(author))
        found.changes.append(change)
        self._count += 1
        if visibility:
            found.visibility[change.path] = visibility

    def _omit(self, author: Author, path: str, reason: str) -> None:
        self._latest.setdefault(author, Found(author)).omissions.append(Omission(path, reason))


def _why_not_kept(difference: Difference) -> str:
    if problem := difference.problem:
        return f"was {'changed' if difference.before else 'created'}, and {problem}"
    return f"was {'changed' if difference.after else 'deleted'}, and no copy of it had been kept"
