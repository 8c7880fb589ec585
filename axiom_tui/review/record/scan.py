"""One scan, from the files to the log."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from posixpath import basename

from axiom_tui.engine.write.context import Progress, WriteContext, unwatched
from axiom_tui.engine.write.past import find_content
from axiom_tui.model import clock
from axiom_tui.model.decision import AUTOMATIC
from axiom_tui.model.errors import AxiomError, coded
from axiom_tui.model.operation import Folders, Operation
from axiom_tui.model.turn import Omission
from axiom_tui.model.wording import some
from axiom_tui.review.gate.handoff import paths_being_written, reconcile_under_the_lock
from axiom_tui.review.record.authors import Activity
from axiom_tui.review.record.comparison import Comparison, logged_since
from axiom_tui.review.record.found import Found, add_to_log
from axiom_tui.review.state.lifecycle import writing
from axiom_tui.review.state.work import session_entry, unreviewed_writes
from axiom_tui.store.db.connection import SCAN_PROBLEM
from axiom_tui.store.open_calls import OpenCall, open_calls
from axiom_tui.store.store import Store
from axiom_tui.worktree.coverage import RULES_FILE
from axiom_tui.worktree.git_moves import GitMoves, GitState, git_state
from axiom_tui.worktree.scanner import Scan, scanning

_OPERATION, _GIT = "operation", "git"
_UNFINISHED = "The scan ran out of time, so there may be more changes."
_FIRST_UNFINISHED = "The first scan has not finished, so changes to the other files are not seen."
_BEGAN_LATE = "The scan had not read every file when the agent began, so deletions may be missing."
_NOT_FOLLOWED = "has changed, and was not followed before, so that cannot be shown or taken back"


@dataclass(frozen=True)
class ScanRequest:
    must_stop: Callable[[], bool]
    session: str | None = None
    """The one whose event it is."""
    ending: OpenCall | None = None
    paths: list[str] | None = None
    """Only these files are looked at. They are followed even if git ignores them."""
    ends_turn: bool = False
    progress: Progress = unwatched


@dataclass
class ScanResult:
    operations: list[Operation] = field(default_factory=list)
    problem: str = ""
    """Why it did not see everything."""
    is_whole: bool = True
    """False if what it missed is left for the next scan."""


def scan(store: Store, request: ScanRequest) -> ScanResult:
    """A failure is in the result, and on record for the reviewer as far as that can be written."""
    result = ScanResult()
    try:
        store.database.require_on_disk()
        with scanning(store.data, request.must_stop) as scanner:
            _Scan(store, scanner, request, result).run()
    except (AxiomError, OSError) as error:
        result.problem, result.is_whole = f"The scan failed. {coded(error).message}", False
    if request.paths is None or result.problem:
        with suppress(AxiomError, OSError):
            _report(store, request, result)
    return result


def _report(store: Store, request: ScanRequest, result: ScanResult) -> None:
    """In the app's header, and on the session's entry if it may have missed a write."""
    is_news = (store.database.recall(SCAN_PROBLEM) or "") != result.problem
    if is_news:
        store.database.remember(SCAN_PROBLEM, result.problem)
    if not result.problem or not (request.ending or request.ends_turn):
        return
    writes = unreviewed_writes(store).get(session_entry(request.session or ""), [])
    # A folder that could never be read is no reason to review a turn that wrote nothing.
    if result.is_whole and not is_news and not writes:
        return
    activity = Activity(store, request.session, request.ending, request.ends_turn)
    author = activity.author_of(request.paths[0]) if request.paths else activity.default
    omission = Omission("", result.problem)
    if author and not any(omission in each.omissions for each in writes):
        add_to_log(store, Found(author, omissions=[omission]), Folders([], {}))


class _Scan:
    def __init__(
        self, store: Store, scanner: Scan, request: ScanRequest, result: ScanResult
    ) -> None:
        self._store = store
        self._scanner = scanner
        self._request = request
        self._result = result
        self._activity = Activity(store, request.session, request.ending, request.ends_turn)
        self._moves: GitMoves | None = None
        self._gone: dict[str, int] = {}

    def run(self) -> None:
        if self._request.paths is None:
            self._scan_everything()
            return
        for path in self._request.paths:
            is_new_to_us = not self._scanner.covers(path) or not self._is_known(path)
            call = self._activity.named.get(path)
            if is_new_to_us and not (call and call.was_announced):
                self._scanner.update(path, is_named=True)
        self._take(self._request.paths)

    def _is_known(self, path: str) -> bool:
        row = self._scanner.table.file(path)
        return row.version is not None if row else self._scanner.is_complete

    def _scan_everything(self) -> None:
        scanner, activity, result = self._scanner, self._activity, self._result
        was_complete, walk = scanner.is_complete, scanner.walk(marks_new=not activity.is_idle)
        if not walk.run(scanner.must_stop, adds=was_complete):
            result.problem, result.is_whole = _UNFINISHED, False
        suspects, self._gone = walk.suspects, walk.gone
        changes_rules = activity.is_idle and any(basename(path) == RULES_FILE for path in suspects)
        must_cover = changes_rules or not was_complete
        if must_cover:  # which then reads the new files, by the new rules
            suspects = [
                path for path in suspects if scanner.table.file(path) or path in activity.named
            ]
        self._follow_git()
        if self._take(suspects) and result.is_whole:
            walk.settle()
        if must_cover or (
            self._may_take_new_rules() and result.is_whole and scanner.needs_covering()
        ):
            self._cover()
        if self._may_take_new_rules():
            scanner.table.remove_files_in_ignored_folders()
        if walk.unreadable and not result.problem:
            result.problem = (
                f"The scan cannot read {some(walk.unreadable)}, so changes there are not seen."
            )

    def _may_take_new_rules(self) -> bool:
        if not self._request.ends_turn:
            return self._activity.is_idle
        return all(turn.session == self._request.session for turn in self._store.turns.open())

    def _cover(self) -> None:
        scanner, author = self._scanner, self._activity.default
        progress = partial(self._request.progress, "Scanning")
        since = int(clock.epoch_seconds(author.turn.started_at) * 1e9) if author else None
        was_complete, is_first = scanner.is_complete, scanner.table.generation is None
        omissions = [Omission(path, _NOT_FOLLOWED) for path in scanner.cover(since, progress)]
        if not scanner.is_complete:
            self._result.problem, self._result.is_whole = _FIRST_UNFINISHED, False
        elif author and not was_complete and (is_first or author.command):
            omissions.append(Omission("", _BEGAN_LATE))
        if author:
            self._log(Found(author, omissions=omissions))

    def _follow_git(self) -> None:
        store, table, author = self._store, self._scanner.table, self._activity.default
        stored = table.recall(_GIT)
        before = GitState(*stored) if stored else None
        after = git_state(store.root, before)
        table.remember(_GIT, after)
        if before and after and after is not before and author:
            own = store.turns.commits_of(author.turn.session)
            self._moves = GitMoves(store.root, before, after, own)

    def _take(self, suspects: list[str]) -> bool:
        """False if some of them are left for the next scan."""
        store, table = self._store, self._scanner.table
        seen = table.recall(_OPERATION)
        seen = store.operations.last_settled() if seen is None else seen
        if not suspects and not self._moves and not store.operations.writes_since(seen + 1):
            table.remember(_OPERATION, seen)
            return True
        with writing(store, "scan", WriteContext(AUTOMATIC)):
            reconcile_under_the_lock(store, suspects)
            logged, busy = logged_since(store, seen), self._busy_paths()
            comparison = Comparison(store, self._scanner, self._activity, logged)
            with store.copies.keeping() as keep:
                # Those that the log explains come first: the next scan will not ask it again.
                for path in dict.fromkeys([*logged, *suspects]):
                    if path not in logged and self._scanner.must_stop():
                        self._result.problem, self._result.is_whole = _UNFINISHED, False
                        break
                    if path in logged or path not in busy:
                        comparison.compare(path, keep)
            self._log_all(list(comparison.found()))
            table.remember(_OPERATION, store.operations.last_settled())
        return busy.isdisjoint(suspects)

    def _busy_paths(self) -> set[str]:
        """Those of edits that their own end has yet to compare with an approval, or to hold."""
        request = self._request
        calls = [] if request.ends_turn else open_calls(self._store.data)
        held = (call.paths or () for call in calls if call.holds and call != request.ending)
        own = request.ending.paths or () if request.ending else ()
        return paths_being_written(self._store) | set().union(*held).difference(own)

    def _log_all(self, all_found: list[Found]) -> None:
        moves, author, brought = self._moves, self._activity.default, set[str]()
        read = partial(find_content, self._store, None)
        for found in all_found:
            if moves and not found.author.held_call:
                by_git = [change for change in found.changes if moves.brought_in(change, read)]
                brought.update(change.path for change in by_git)
                self._log(Found(found.author._replace(source="git"), by_git, found.visibility))
                found = replace(
                    found, changes=[each for each in found.changes if each.path not in brought]
                )
            self._log(found)
        if (
            moves
            and author
            and (own := moves.new_commits + moves.stashes_with_unseen_work(brought))
        ):
            self._store.turns.add_commits(author.turn.id, own)

    def _log(self, found: Found) -> None:
        if found.changes or found.omissions:
            folders = found.folders(self._scanner.table, self._gone)
            operation = add_to_log(self._store, found, folders)
            self._result.operations.append(operation)
