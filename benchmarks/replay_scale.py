"""How the time of one apply grows with its files.

python benchmarks/replay_scale.py
"""

import os
import tempfile
import time
from pathlib import Path

from axiom_tui import Gate, Write
from axiom_tui.extras.experiments.comparison import median

SIZES = (200, 2000)
ROUNDS = 5
FILES_A_FOLDER = 20


def seconds_to_overwrite(count: int) -> float:
    """Plan and apply new content for `count` files of about 1 KB, in a fresh tree."""
    with tempfile.TemporaryDirectory(prefix="replay-") as scratch:
        root, writes = Path(scratch), []
        for number in range(count):
            path = f"src/{number // FILES_A_FOLDER}/{number}.txt"
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            (root / path).write_bytes(b"old line %05d\n" % number * 64)
            writes.append(Write(path, b"new line %05d\n" % number * 64))
        os.sync()
        with Gate(root) as gate:
            gate.apply(gate.plan("first", "Make the store.", [Write("first", b"")]))
            started = time.perf_counter()
            gate.apply(gate.plan("many", "Overwrite every file.", writes))
            return time.perf_counter() - started


def main() -> None:
    seconds: dict[int, list[float]] = {size: [] for size in SIZES}
    for turn in range(ROUNDS):
        for size in reversed(SIZES) if turn % 2 else SIZES:
            seconds[size].append(seconds_to_overwrite(size))
    small, large = (median(seconds[size]) for size in SIZES)
    print(f"{SIZES[0]:,} files: {small * 1000:.0f} ms")
    print(f"{SIZES[1]:,} files: {large * 1000:.0f} ms, {large / small:.1f} times as long")


if __name__ == "__main__":
    main()
