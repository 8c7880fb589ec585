"""`chain.jsonl`: AXIOM's history, in which each line holds the hash of the line before."""

import os
import threading
from contextlib import suppress
from dataclasses import dataclass
from io import BytesIO
from typing import Any, Literal, NamedTuple

from axiom_tui.model.digests import PREFIX, digest_of
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.model.journal import ChainEntry, ChainState, Journal
from axiom_tui.model.limits import MAX_DOCUMENT_BYTES
from axiom_tui.store import layout
from axiom_tui.store.fs.atomic import Batch
from axiom_tui.store.fs.tree import StatKey, Tree, write_all

GENESIS = PREFIX + "0" * 64


class ChainError(NamedTuple):
    seq: int
    reason: Literal["parse", "seq-gap", "prev-mismatch"]

    def __str__(self) -> str:
        causes = {
            "parse": "is not a valid entry",
            "seq-gap": "has the wrong number",
            "prev-mismatch": "does not follow from the line before it",
        }
        return f"line {self.seq} of {layout.CHAIN} {causes[self.reason]}"


@dataclass(frozen=True)
class ChainView:
    """Every line, also past a fault. A line that cannot be parsed is None."""

    entries: tuple[ChainEntry | None, ...] = ()
    head: str = GENESIS
    error: ChainError | None = None

    def extended(self, data: bytes) -> "ChainView":
        entries, head, error = list(self.entries), self.head, self.error
        for line in BytesIO(data):
            entry = _parse(line)
            entries.append(entry)
            error = error or _error(entry, len(entries), head)
            head = digest_of(line.removesuffix(b"\n"))
        return ChainView(tuple(entries), head, error)

    def records(self, journal: Journal, state: ChainState) -> bool:
        """Whether the run that this journal describes has its line."""
        for entry in reversed(self.entries):
            if entry and entry.manifest_digest == journal.manifest_digest:
                return entry.state == state and entry.at >= journal.started_at
        return False

    def to_wire(self) -> dict[str, Any]:
        wire: dict[str, Any] = {"ok": not self.error, "entries": len(self.entries)}
        if self.error:
            return wire | {"firstBad": self.error._asdict()}
        return wire | {"head": self.head}


class Chain:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._guard = threading.Lock()
        self._data = b""
        self._view = ChainView()
        self._as_appended: StatKey | None = None

    def read(self) -> ChainView:
        """Verify the chain. Bytes that were verified before are only compared."""
        with self._guard:
            data = self._bytes()
            if data == self._data:
                return self._view
            if self._data.endswith(b"\n") and data.startswith(self._data):
                self._view = self._view.extended(data[len(self._data) :])
            else:
                self._view = ChainView().extended(data)
            self._data = data
            return self._view

    def append(self, journal: Journal, state: ChainState, at: str) -> None:
        """Add a line, under the lock. A broken chain is never extended."""
        # Unless the file was touched since our last line, it need not be read again.
        stat_key = self._tree.stat_key(layout.CHAIN)
        view = self._view if stat_key and stat_key == self._as_appended else self.read()
        if view.error:
            return
        entry = ChainEntry(
            seq=len(view.entries) + 1,
            manifest_digest=journal.manifest_digest,
            state=state,
            at=at,
            prev=view.head,
            files=len(journal.steps),
            code=Code.ROLLBACK if state == "failed" else None,
        )
        line = entry.to_json() + b"\n"
        with Batch(self._tree) as batch, self._tree.appending(layout.CHAIN) as descriptor:
            size = os.fstat(descriptor).st_size
            try:
                write_all(descriptor, line)
                os.fsync(descriptor)
            except OSError:
                with suppress(OSError):
                    os.ftruncate(descriptor, size)
                raise
            if size == 0:
                batch.changed(layout.CHAIN)
        with self._guard:
            if self._view is view:  # else another thread has read the line already
                self._data += line
                self._view = view.extended(line)
            self._as_appended = self._tree.stat_key(layout.CHAIN)

    def sync(self) -> None:
        with Batch(self._tree) as batch:
            batch.adopt(layout.CHAIN)
            batch.changed(layout.CHAIN)

    def drop_torn_line(self, digest: str) -> None:
        """Cut off a last line about this digest that a crash left unfinished."""
        data = self._bytes()
        whole = data.rfind(b"\n") + 1
        torn = data[whole:]
        seq = data.count(b"\n") + 1
        opening = f'{{"seq":{seq},"manifestDigest":"{digest}"'.encode()
        if torn and opening.startswith(torn[: len(opening)]):
            with self._tree.appending(layout.CHAIN) as descriptor:
                os.ftruncate(descriptor, whole)

    def _bytes(self) -> bytes:
        return self._tree.read(layout.CHAIN, MAX_DOCUMENT_BYTES) or b""


def _parse(line: bytes) -> ChainEntry | None:
    if not line.endswith(b"\n"):
        return None
    try:
        return ChainEntry.from_json(line, Code.JOURNAL_CHAIN, "A chain line")
    except AxiomError:
        return None


def _error(entry: ChainEntry | None, seq: int, previous: str) -> ChainError | None:
    if entry is None:
        return ChainError(seq, "parse")
    if entry.seq != seq:
        return ChainError(seq, "seq-gap")
    return None if entry.prev == previous else ChainError(seq, "prev-mismatch")
