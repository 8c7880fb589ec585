"""How the time of each command grows with the history.

python -m benchmarks.history
"""

import subprocess
import tempfile
import time
from collections import defaultdict
from pathlib import Path

from axiom_tui import Gate, Write
from axiom_tui.extras.experiments.comparison import median
from tests.support.cli import COMMAND
from tests.support.projects import sealed
from tests.support.writes import make_repository

SIZES = (200, 2000)
ROUNDS = 11
FILES = 50


def with_changes(root: Path, count: int) -> Path:
    make_repository(root)
    with Gate(root) as gate:
        for number in range(count):
            gate.edit(number, "Change a file.", [Write(f"src/{number % FILES}.txt", f"{number}\n")])
    return root


def milliseconds_of_each(root: Path, turn: int) -> dict[str, float]:
    """Each command is a process of its own, as for a user."""
    digest = sealed(root, f"turn-{turn}", {"src/0.txt": f"turn {turn}\n"}).manifest_digest
    commands = {
        "list": ["list"],
        "log": ["log"],
        "log -n 20": ["log", "-n", "20"],
        "status": ["status"],
        "apply": ["apply", digest, "--confirm", digest],
        "rollback": ["rollback", digest, "--confirm", digest],
    }
    taken = {}
    for name, arguments in commands.items():
        started = time.perf_counter()
        subprocess.run(
            [*COMMAND, "--root", root, *arguments],
            check=True,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
        )
        taken[name] = (time.perf_counter() - started) * 1000
    return taken


def main() -> None:
    samples: dict[str, dict[int, list[float]]] = defaultdict(lambda: defaultdict(list))
    with tempfile.TemporaryDirectory(prefix="history-") as scratch:
        roots = {size: with_changes(Path(scratch, str(size)), size) for size in SIZES}
        for turn in range(ROUNDS):
            for size, root in roots.items():
                for name, taken in milliseconds_of_each(root, turn).items():
                    samples[name][size].append(taken)
    for name, by_size in samples.items():
        short, long = (median(by_size[size]) for size in SIZES)
        print(f"{name:<10} {short:5.0f} ms → {long:5.0f} ms  {long / short:.2f}×")


if __name__ == "__main__":
    main()
