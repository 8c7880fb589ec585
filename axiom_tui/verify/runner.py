"""One verify run, from the copy to the record."""

import codecs
import re
import tempfile
import threading
from collections import deque
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from axiom_tui.engine.processes import Ending, run_to_its_end
from axiom_tui.engine.write.change_set import ChangeSet
from axiom_tui.engine.write.prepare import prepare
from axiom_tui.engine.write.scanned import prepare_scanned
from axiom_tui.engine.write.swap import in_write_order
from axiom_tui.model import clock
from axiom_tui.model.decision import Actor
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.model.verify_run import RunStatus, VerifyRun
from axiom_tui.review.policy.assessment import require_waiting
from axiom_tui.review.state.plan_state import PlanState
from axiom_tui.store.fs.atomic import put_version
from axiom_tui.store.fs.tree import Tree
from axiom_tui.store.git.repo import checkout_of, uncommitted_paths
from axiom_tui.store.store import Store
from axiom_tui.verify.results import Fingerprints
from axiom_tui.worktree.copy import copy_tree
from axiom_tui.worktree.relocate import relocate, variables_for
from axiom_tui.worktree.repository import copy_repository

MOST_LINES = 2000
_LONGEST_LINE = 1000
# Colours and moves; titles and links; the choice of a character set, which `tput sgr0` sends.
_TERMINAL_COMMANDS = re.compile(
    r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b]*(?:\x07|\x1b\\)|\x1b[()][0-9A-B]"
)


class Transcript:
    """One thread feeds it while another reads."""

    def __init__(self) -> None:
        self._decoder = codecs.getincrementaldecoder("utf-8")(errors="replace")
        self._guard = threading.Lock()
        self._lines: deque[str] = deque(maxlen=MOST_LINES)
        self._count = 0
        self._unfinished = ""

    def feed(self, chunk: bytes) -> list[str]:
        """Returns the lines that the chunk completes."""
        with self._guard:
            *finished, rest = (self._unfinished + self._decoder.decode(chunk)).split("\n")
            # What a carriage return has overwritten is dropped now, or a progress bar would grow.
            start = rest.rstrip("\r").rfind("\r") + 1
            self._unfinished = rest[start : start + 2 * _LONGEST_LINE]
            lines = [_as_left(line) for line in finished]
            self._lines.extend(lines)
            self._count += len(lines)
        return lines

    @property
    def unfinished(self) -> list[str]:
        return [_as_left(self._unfinished)] if self._unfinished else []

    def lines(self) -> list[str]:
        with self._guard:
            dropped = self._count - len(self._lines)
            notice = [f"[{dropped:,} earlier lines are not kept]"] if dropped else []
            return [*notice, *self._lines, *self.unfinished]


def _as_left(line: str) -> str:
    text = _TERMINAL_COMMANDS.sub("", line.rstrip("\r").rpartition("\r")[2])
    return text if len(text) <= _LONGEST_LINE else text[:_LONGEST_LINE] + "…"


class VerifySettings(NamedTuple):
    command: str
    seconds: float
    copy_ignored: bool
    columns: int | None = None
    """How wide its output may be."""


class Verifier:
    """While `run` works, other threads may read the progress and set `cancelled`."""

    def __init__(self, store: Store, plan: PlanState, setup: VerifySettings) -> None:
        self.plan = plan
        self.setup = setup
        self.transcript = Transcript()
        self.cancelled = threading.Event()
        self.copied_files = 0
        self.started_at: str | None = None
        """When the command started. Until then the tree is being copied."""
        self._store = store

    def run(
        self, actor: Actor, on_lines: Callable[[list[str]], None] = lambda _: None
    ) -> VerifyRun:
        store, plan = self._store, self.plan
        change_set = require_testable(store, plan)
        store.database.require_on_disk()
        with tempfile.TemporaryDirectory(
            prefix="axiom-tui-verify-", ignore_cleanup_errors=True
        ) as folder:
            copy = Path(folder).resolve() / (store.root.name or "root")
            tree = self._fill(copy, change_set)
            commit = checkout_of(store.root).commit
            clean = bool(commit) and change_set is None and not uncommitted_paths(store.root)
            self.started_at = clock.now()
            ending = run_to_its_end(
                self.setup.command,
                copy,
                self.setup.seconds,
                lambda chunk: on_lines(self.transcript.feed(chunk)),
                self.cancelled,
                self._variables(copy),
            )
        on_lines(self.transcript.unfinished)
        run = VerifyRun(
            digest=plan.digest,
            tree=tree,
            commit=commit,
            clean=clean,
            command=self.setup.command,
            status=_status(ending),
            exit_code=ending.exit_code,
            started_at=self.started_at,
            elapsed_ms=ending.elapsed_ms,
            by=actor.name,
            via=actor.via,
            output="\n".join(self.transcript.lines()),
        )
        return store.verify_runs.add(run)

    def _fill(self, copy: Path, change_set: ChangeSet | None) -> str:
        """Returns the fingerprint of what the copy holds."""
        root = self._store.root
        fingerprints = Fingerprints(root)
        try:
            tree = fingerprints.with_plan(self.plan)
            for folder in copy_tree(root, copy, self.setup.copy_ignored, self._count_files):
                copy_repository(root / folder, copy / folder, borrows_objects=True)
            relocate(root, copy)
        except OSError as error:
            message = (
                f"The tree could not be copied: {error.strerror} ({error.filename}). Fix that, "
                "or set verify.copy_ignored = false to leave out what git ignores."
            )
            raise AxiomError(Code.INTERNAL, message) from error
        if fingerprints.with_plan(self.plan) != tree:
            message = "Files changed while the tree was being copied. Run it again."
            raise AxiomError(Code.PREIMAGE_CHANGED, message)
        if change_set:
            write_plan(copy, change_set)
        return tree

    def _variables(self, copy: Path) -> dict[str, str]:
        variables = variables_for(self._store.root, copy) | {"PYTHONUNBUFFERED": "1"}
        if self.setup.columns:
            variables["COLUMNS"] = str(self.setup.columns)
        return variables

    def _count_files(self, count: int) -> None:
        self.copied_files = count
        if self.cancelled.is_set():
            raise AxiomError(Code.TASK_CANCELLED, "Cancelled before the command started.")


def require_testable(store: Store, plan: PlanState) -> ChangeSet | None:
    """What must be written into the copy: nothing for what is in the tree already."""
    if plan.state in ("applied", "unreviewed"):
        return None
    if plan.state in ("interrupted", "invalid", "diverged") or plan.is_decided_work:
        require_waiting(plan)
    if plan.scanned:
        return prepare_scanned(store, plan.digest, plan.scanned)
    return prepare(store, plan.require_bundle(), undo=plan.undo)


def _status(ending: Ending) -> RunStatus:
    if ending.cause != "exit":
        return ending.cause
    return "passed" if ending.exit_code == 0 else "failed"


def write_plan(copy: Path, change_set: ChangeSet) -> None:
    tree = Tree(copy)
    for path, _, after in in_write_order(change_set.changes):
        if after and tree.is_folder(path):  # its files have gone
            tree.remove_all(path)
        tree.remove(path)
        if after:
            put_version(tree, path, after, change_set.content(path, after))
