"""The time and the memory that one change of many paths takes, and its undo.

python -m benchmarks.large_change
"""

import resource
import tempfile
import time
from pathlib import Path

from axiom_tui.engine.write.sealing import seal_changes
from axiom_tui.model.change import Change, Version
from axiom_tui.model.digests import sha256_hex
from axiom_tui.review.gate.transaction import transaction
from tests.support.writes import make_repository, opened, take_back, write_context

SIZES = (5_000, 50_000)
FILE_BYTES = 20_000


def content_of(path: str, _sha256: str = "") -> bytes:
    return (f"{path}\n".encode() * FILE_BYTES)[:FILE_BYTES]


def write(root: Path, count: int) -> str:
    paths = sorted(f"src/{number // 100}/{number}.txt" for number in range(count))
    changes = [Change(path, None, Version(sha256_hex(content_of(path)), 0o644)) for path in paths]
    with opened(root) as store, transaction(store, write_context(), "large") as gate:
        change_set = seal_changes("large", "Add many files.", changes, content_of)
        gate.write(change_set)
    return change_set.digest


def main() -> None:
    for count in SIZES:
        with tempfile.TemporaryDirectory(prefix="large-") as scratch:
            make_repository(root := Path(scratch))
            started = time.perf_counter()
            digest = write(root, count)
            written = time.perf_counter()
            take_back(root, digest)
            undone = time.perf_counter()
            assert not (root / "src").exists()
        size = f"{count:,} paths, {count * FILE_BYTES / 1e6:,.0f} MB"
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000
        print(
            f"{size}: write {written - started:.1f} s, "
            f"undo {undone - written:.1f} s, peak memory {peak:.0f} MB"
        )


if __name__ == "__main__":
    main()
