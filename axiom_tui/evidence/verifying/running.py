"""One verify run, from the copy to the record."""

import tempfile
import threading
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from axiom_tui.engine.prepare import Prepared, prepare
from axiom_tui.evidence.processes import Ending, run_to_its_end
from axiom_tui.evidence.verifying.environment import variables_for
from axiom_tui.evidence.verifying.fingerprints import Fingerprints
from axiom_tui.evidence.verifying.scratch import copy_tree, write_plan
from axiom_tui.evidence.verifying.transcript import Transcript
from axiom_tui.model import clock
from axiom_tui.model.decision import Actor
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.model.verify_run import RunStatus, VerifyRun
from axiom_tui.review.assessment import require_waiting
from axiom_tui.review.standing import Standing
from axiom_tui.store.git import checkout_of, uncommitted_paths
from axiom_tui.store.store import Store


class Setup(NamedTuple):
    command: str
    seconds: float
    copy_ignored: bool
    columns: int | None = None
    """How wide its output may be."""


class Verifier:
    """While `run` works, other threads may read the progress and set `cancelled`."""

    def __init__(self, store: Store, plan: Standing, setup: Setup) -> None:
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
        prepared = require_testable(store, plan)
        store.database.require_on_disk()
        with tempfile.TemporaryDirectory(
            prefix="axiom-tui-verify-", ignore_cleanup_errors=True
        ) as folder:
            copy = Path(folder).resolve() / (store.root.name or "root")
            tree = self._fill(copy, prepared)
            commit = checkout_of(store.root).commit
            clean = bool(commit) and prepared is None and not uncommitted_paths(store.root)
            self.started_at = clock.now()
            ending = run_to_its_end(
                self.setup.command,
                copy,
                self.setup.seconds,
                lambda chunk: on_lines(self.transcript.feed(chunk)),
                self.cancelled,
                variables_for(store.root, copy, self.setup.columns),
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

    def _fill(self, copy: Path, prepared: Prepared | None) -> str:
        """Returns the fingerprint of what the copy holds."""
        root = self._store.root
        fingerprints = Fingerprints(root)
        try:
            tree = fingerprints.with_plan(self.plan)
            copy_tree(root, copy, self.setup.copy_ignored, self._count_a_file)
        except OSError as error:
            message = (
                f"The tree could not be copied: {error.strerror} ({error.filename}). Fix that, "
                "or set verify.copy_ignored = false to leave out what git ignores."
            )
            raise AxiomError(Code.INTERNAL, message) from error
        if fingerprints.with_plan(self.plan) != tree:
            message = "Files changed while the tree was being copied. Run it again."
            raise AxiomError(Code.PREIMAGE_CHANGED, message)
        if prepared:
            write_plan(copy, prepared)
        return tree

    def _count_a_file(self) -> None:
        self.copied_files += 1
        if self.cancelled.is_set():
            raise AxiomError(Code.TASK_CANCELLED, "Cancelled before the command started.")


def require_testable(store: Store, plan: Standing) -> Prepared | None:
    """What must be written into the copy: nothing for a plan that has been applied."""
    if plan.state == "applied":
        return None
    if plan.state in ("interrupted", "invalid", "diverged"):
        require_waiting(plan)
    return prepare(store, plan.require_bundle(), inverse=plan.inverse)


def _status(ending: Ending) -> RunStatus:
    if ending.cause != "exit":
        return ending.cause
    return "passed" if ending.exit_code == 0 else "failed"
