"""Finding the entries of a root's history that a query asks for."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from axiom_tui.engine.checks.globs import GlobSet
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.model.operation import Operation
from axiom_tui.review.history.blame import author_of_todays
from axiom_tui.review.history.details import details_of
from axiom_tui.review.history.query import Moment, Query, names_session
from axiom_tui.review.preview.preview import Preview
from axiom_tui.store.db.plan_index import SHORTEST_TEXT
from axiom_tui.store.store import Store

OUTSIDE = "AXIOM, outside review"

_GLOB_SIGNS = set("*?[{")


class HistorySearch:
    """For one reading of the history. What every query needs is prepared once."""

    def __init__(self, store: Store, history: list[Operation]) -> None:
        self._store = store
        self.history = history
        self._paths = store.plan_index.paths()
        self._comments = store.comments.sent()
        self._notes = _notes_by_review(store)
        self._numbered = {entry.seq: entry for entry in history}
        self._texts = [self._text_of(entry) for entry in history]

    def index_changed_lines(self) -> Iterator[int]:
        """Newest first. Before each step, says how many plans are left."""
        store, known = self._store, self._store.changed_lines.digests()
        oldest_first = reversed(self.history)
        entries = {
            each.digest: each for each in oldest_first if each.digest and each.digest not in known
        }
        while entries:
            yield len(entries)
            digest, entry = entries.popitem()
            with suppress(AxiomError, OSError):  # its other words still find it
                store.changed_lines.add(digest, changed_lines(details_of(store, entry).preview))

    def find(self, query: Query) -> list[Operation]:
        found = list(zip(self.history, self._texts, strict=True))
        for word in query.words:
            if word == "unread":
                found = [pair for pair in found if pair[0].is_unreviewed]
                continue
            by_lines = self._store.changed_lines.holding(word) if len(word) >= SHORTEST_TEXT else ()
            found = [pair for pair in found if word in pair[1] or pair[0].digest in by_lines]
        entries = [entry for entry, _ in found]
        return self._by_files(self._by_facts(entries, query), query)

    def _by_facts(self, entries: list[Operation], query: Query) -> list[Operation]:
        if query.since is not None:
            entries = [each for each in entries if self._compared(each, query.since) >= 0]
        if query.until is not None:
            entries = [each for each in entries if self._compared(each, query.until) <= 0]
        if query.states:
            entries = [each for each in entries if not _states_of(each).isdisjoint(query.states)]
        for text in query.sessions:
            entries = [each for each in entries if names_session(text, each.origin.session or "")]
        for turn in query.turns:
            entries = [each for each in entries if each.origin.turn == turn]
        for name in query.approvers:
            entries = [each for each in entries if name in approver_of(each).casefold()]
        for name in query.agents:
            entries = [each for each in entries if name in (each.agent or "").casefold()]
        return entries

    def _by_files(self, entries: list[Operation], query: Query) -> list[Operation]:
        paths, files = map(self._inside, query.paths), map(self._inside, query.files)
        for digests in [*map(self._touching, paths), *map(self._writing, files)]:
            entries = [each for each in entries if each.digest in digests]
        for path, number in query.lines:
            author = author_of_todays(self._store, self._inside(path), number)
            entries = [each for each in entries if author and each.id == author.id]
        return entries

    def _inside(self, path: str) -> str:
        return path_inside(self._store.root, path)

    def _touching(self, pattern: str) -> set[str]:
        matches = path_matcher(pattern)
        return {digest for digest, paths in self._paths.items() if matches(paths)}

    def _writing(self, path: str) -> set[str]:
        return {digest for digest, paths in self._paths.items() if f"\n{path}\n" in f"\n{paths}\n"}

    def _compared(self, entry: Operation, moment: Moment) -> int:
        """Negative if the entry is earlier. Several entries can share a millisecond."""
        if isinstance(moment, str):
            return (entry.at > moment) - (entry.at < moment)
        other = self._numbered.get(moment)
        if other is None:
            raise AxiomError(Code.NOT_FOUND, f"The journal has no entry #{moment}.")
        if "corrupt" in (entry.event, other.event):
            return self._compared(entry, other.at)
        return (entry.parent or entry.id) - (other.parent or other.id)

    def _text_of(self, entry: Operation) -> str:
        parts = [entry.label, entry.name, entry.digest, entry.state, entry.intent, entry.agent]
        parts += [approver_of(entry), entry.decision.reason if entry.decision else None]
        parts += [
            entry.origin.command,
            *((entry.turn.prompt, entry.turn.closing) if entry.turn else ()),
        ]
        parts += entry.in_git.commits
        parts.append(self._paths.get(entry.digest or ""))
        review = (entry.decision and entry.decision.review) or 0
        parts += [comment.text for comment in self._comments.get(review, ())]
        parts += self._notes.get(review, ())
        return "\n".join(filter(None, parts)).casefold()


def path_inside(root: Path, path: str) -> str:
    """A traceback gives whole paths."""
    return path.removeprefix(f"{root.as_posix()}/").removeprefix("./").strip("/")


def path_matcher(pattern: str) -> Callable[[str], bool]:
    """It tests paths, one a line. A pattern is whole segments, at any depth, or a glob."""
    globs = None if _GLOB_SIGNS.isdisjoint(pattern) else GlobSet([f"**/{pattern}"])

    def matches(paths: str) -> bool:
        if f"/{pattern}/" in "/" + paths.replace("\n", "/\n/") + "/":
            return True
        return globs is not None and any(map(globs.matches, paths.split("\n")))

    return matches


def approver_of(entry: Operation) -> str:
    return str(entry.decision.actor) if entry.decision else OUTSIDE


def _states_of(entry: Operation) -> set[str]:
    return {entry.state, *["unreviewed"] * entry.is_unreviewed, *entry.in_git.names}


def _notes_by_review(store: Store) -> dict[int, list[str]]:
    """A note counts for the first plan of its run that was decided after it was sent."""
    by_review: dict[int, list[str]] = {}
    for run, at, text in store.notes.delivered():
        if review := store.decisions.next_review_of(run, at):
            by_review.setdefault(review, []).append(text)
    return by_review


def changed_lines(preview: Preview) -> set[str]:
    lines: set[str] = set()
    for file in preview.changes:
        diff = file.load()
        for edit in diff.edits:
            lines.update(map(diff.old.text, range(edit.old_start, edit.old_end)))
            lines.update(map(diff.new.text, range(edit.new_start, edit.new_end)))
    return lines
