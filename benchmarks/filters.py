"""Times the journal's filters over 10,000 entries, beside a bare scan of their names."""

import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path
from statistics import median

from axiom_tui.review.history.log import whole_history
from axiom_tui.review.history.query import query_from
from axiom_tui.review.history.search import HistorySearch
from axiom_tui.store.store import Store
from benchmarks import projects

ENTRIES = 10_000
LINES_A_PLAN = 60
ROUNDS = 11
QUERIES = [
    "past-77",
    "order.charge(4242",
    "budget",
    "path:notes",
    "path:*7.md",
    "file:notes/7.md",
    "by:outside state:applied",
    "since:2h",
    "total_9 path:notes since:#5000",
]


def milliseconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return (time.perf_counter() - started) * 1000


def main() -> None:
    def content(seq: int) -> str:
        return projects.source(LINES_A_PLAN, 0.1, seq)[1]

    with tempfile.TemporaryDirectory() as folder:
        root = projects.with_history(Path(folder), ENTRIES, content)
        with closing(Store(root)) as store:
            history = whole_history(store)
            search = HistorySearch(store, history)
            indexing = milliseconds(lambda: list(search.index_changed_lines()))
            print(f"indexing, once: {indexing:,.0f} ms")
            print(
                "preparing, once a history:",
                f"{milliseconds(lambda: HistorySearch(store, history)):.0f} ms",
            )

            def answer(text: str) -> int:
                list(search.index_changed_lines())
                return len(search.find(query_from(text)))

            def scan() -> object:
                return [entry for entry in history if "77" in entry.name.casefold()]

            bare = median(milliseconds(scan) for _ in range(ROUNDS))
            for text in sys.argv[1:] or QUERIES:
                took = median(milliseconds(partial(answer, text)) for _ in range(ROUNDS))
                print(
                    f"{text:<32} {answer(text):>6} found {took:6.1f} ms {took / bare:5.1f}x a scan"
                )


if __name__ == "__main__":
    main()
