"""The projects that are measured. In each, MARKER is on the first screen of the diff."""

import random
import subprocess
from collections.abc import Callable
from pathlib import Path

from axiom_tui.engine.compile.compiler import compile_plan
from axiom_tui.model import clock
from axiom_tui.model.digests import digest_of
from axiom_tui.model.errors import Code
from axiom_tui.model.journal import ChainEntry, Journal, Step
from axiom_tui.model.plan import Plan
from axiom_tui.store import layout
from axiom_tui.store.axiom.chain import GENESIS
from tests.support.projects import plan_document, sealed, write_files

MARKER = "first_on_screen"

Edits = dict[str, tuple[str, str]]
"""Each path's text before and after."""


def source(lines: int, edited: float, seed: int = 0) -> tuple[str, str]:
    """Python of that length, and the same with that share of its lines changed."""
    chance = random.Random(seed)
    old, new = [f"start = {seed}"], [f"start = {MARKER}"]
    for number in range(1, lines):
        if number % 10 == 1:
            line = f"def step_{number}(order, limit):"
        else:
            line = f'    total_{number} = order.charge({chance.randrange(9999)}, "net", limit)'
        old.append(line)
        new.append(line.replace("limit", "budget") if chance.random() < edited else line)
    return "\n".join(old) + "\n", "\n".join(new) + "\n"


def small() -> Edits:
    return {f"src/part_{number}.py": source(60, 0.1, number) for number in range(3)}


def long_file() -> Edits:
    """Every tenth line changes. At this size a plan's content is in the CAS, not in its bundle."""
    old, new = source(20_000, 0.0)
    lines = new.splitlines(keepends=True)
    lines[10::10] = [line.replace("limit", "budget") for line in lines[10::10]]
    return {"src/long.py": (old, "".join(lines))}


def many_files() -> Edits:
    return {f"src/area_{n // 50:02}/part_{n:04}.py": source(12, 0.1, n) for n in range(2000)}


def huge_diff() -> Edits:
    """100,000 lines removed and 100,000 added."""
    return {"src/huge.py": source(100_000, 1.0)}


def with_plan(root: Path, edits: Edits) -> Path:
    write_files(root, {path: old for path, (old, _) in edits.items()})
    sealed(root, "measured", {path: new for path, (_, new) in edits.items()})
    return root


def with_git_change(root: Path, edits: Edits) -> Path:
    """The same edits as uncommitted work, for the tools that read git."""
    write_files(root, {path: old for path, (old, _) in edits.items()})
    identity = ["-c", "user.name=benchmark", "-c", "user.email=benchmark@example.invalid"]
    for arguments in (["init", "-q"], ["add", "."], [*identity, "commit", "-qm", "Before"]):
        subprocess.run(["git", *arguments], cwd=root, check=True)
    write_files(root, {path: new for path, (_, new) in edits.items()})
    return root


def with_history(
    root: Path, plans: int, content: Callable[[int], str] = "Note {}\n".format
) -> Path:
    """The bundles, journals and chain that so many of AXIOM's applies leave behind."""
    chain, previous = [], GENESIS
    for seq in range(1, plans + 1):
        document = plan_document(root, f"past-{seq}", {f"notes/{seq}.md": content(seq)})
        bundle = compile_plan(Plan.from_wire(document, Code.INVALID_PLAN, "A plan"), None).bundle
        digest, at = bundle.manifest_digest, clock.timestamp(1_700_000_000 + seq)
        steps = [Step(path=path, op="create", done=True) for path in bundle.manifest.paths]
        journal = Journal(
            manifest_digest=digest, phase="committed", steps=steps, started_at=at, pid=1
        )
        line = ChainEntry(
            seq=seq, manifest_digest=digest, state="committed", at=at, prev=previous, files=1
        ).to_json()
        chain.append(line + b"\n")
        previous = digest_of(line)
        write_files(root, {layout.document(layout.MANIFESTS, digest): bundle.to_json()})
        write_files(root, {layout.document(layout.JOURNALS, digest): journal.to_json()})
    write_files(root, {layout.CHAIN: b"".join(chain)})
    return root
