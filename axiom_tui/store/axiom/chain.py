"""`chain.jsonl`: AXIOM's history, in which each line holds the hash of the line before."""

from __future__ import annotations

import os
from collections.abc import Iterable
from contextlib import suppress
from io import BytesIO
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from axiom_tui.model.digests import PREFIX, digest_of
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.model.limits import MAX_DOCUMENT_BYTES
from axiom_tui.model.operation import CHAIN_STATES, Operation
from axiom_tui.store import layout
from axiom_tui.store.fs.tree import Tree, write_all

if TYPE_CHECKING:
    from axiom_tui.model.journal import ChainEntry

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


class ChainStatus(NamedTuple):
    lines: int = 0
    head: str = GENESIS
    error: ChainError | None = None

    def to_wire(self) -> dict[str, Any]:
        wire: dict[str, Any] = {"ok": not self.error, "entries": self.lines}
        if self.error:
            return wire | {"firstBad": self.error._asdict()}
        return wire | {"head": self.head}


class ChainView(NamedTuple):
    entries: list[ChainEntry | None]
    """Every line, also past a fault. A line that cannot be parsed is None."""
    status: ChainStatus


class Chain:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree

    def read(self) -> ChainView:
        entries: list[ChainEntry | None] = []
        head, error = GENESIS, None
        for line in BytesIO(self._bytes()):
            entries.append(_parse(line))
            error = error or _error(entries[-1], len(entries), head)
            head = digest_of(line.removesuffix(b"\n"))
        return ChainView(entries, ChainStatus(len(entries), head, error))

    def append(self, status: ChainStatus, operations: Iterable[Operation]) -> ChainStatus:
        """Add a line for each to a sound chain, under the lock. Does not wait for the disk."""
        data = bytearray()
        for operation in operations:
            line = _line_for(operation, status)
            data += line + b"\n"
            status = ChainStatus(status.lines + 1, digest_of(line))
        self._tree.make_folder(layout.JOURNALS)
        with self._tree.appending(layout.CHAIN) as descriptor:
            size = os.fstat(descriptor).st_size
            try:
                write_all(descriptor, bytes(data))
            except OSError:
                with suppress(OSError):
                    os.ftruncate(descriptor, size)
                raise
        return status

    def drop_torn_line(self, digest: str) -> None:
        """Cut off a last line about this digest that a crash left unfinished."""
        data = self._bytes()
        whole = data.rfind(b"\n") + 1
        torn = data[whole:]
        seq = data.count(b"\n") + 1
        opening = f'{{"seq":{seq},"manifestDigest":"{digest}"'.encode()
        # After a power cut, a file can end in zeros where its last bytes should be.
        if torn and opening.startswith(torn.rstrip(b"\0")[: len(opening)]):
            with self._tree.appending(layout.CHAIN) as descriptor:
                os.ftruncate(descriptor, whole)

    def _bytes(self) -> bytes:
        return self._tree.read(layout.CHAIN, MAX_DOCUMENT_BYTES) or b""


def _line_for(operation: Operation, status: ChainStatus) -> bytes:
    from axiom_tui.model.journal import ChainEntry  # after the first paint

    entry = ChainEntry(
        seq=status.lines + 1,
        manifest_digest=operation.digest or "",
        state=CHAIN_STATES[operation.event],
        at=operation.at,
        prev=status.head,
        files=operation.files or 0,
        code=Code.ROLLBACK if operation.event == "failed" else None,
    )
    return entry.to_json()


def _parse(line: bytes) -> ChainEntry | None:
    from axiom_tui.model.journal import ChainEntry  # after the first paint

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
