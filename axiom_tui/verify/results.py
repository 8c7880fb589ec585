"""The recorded run that speaks for a plan, and whether the tree is still the one it ran on."""

import os
import threading
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from axiom_tui.engine.write.prepare import version_after
from axiom_tui.model.change import Version
from axiom_tui.model.digests import fingerprint
from axiom_tui.model.errors import AxiomError
from axiom_tui.model.verify_run import VerifyResult, VerifyRun
from axiom_tui.review.preview.interdiff import earlier_version
from axiom_tui.review.state.plan_state import PlanState
from axiom_tui.store.fs.tree import StatKey, Tree
from axiom_tui.store.store import Store
from axiom_tui.worktree.copy import ignored_by_git
from axiom_tui.worktree.walk import walk


class Fingerprints:
    """Only files that have changed since the last call are read again."""

    def __init__(self, root: Path) -> None:
        self._tree = Tree(root)
        self._guard = threading.Lock()
        self._known: dict[str, tuple[StatKey | None, str]] = {}

    def with_plan(self, plan: PlanState) -> str:
        """It covers what git does not ignore, and the plan's own files in any case."""
        root = self._tree.root
        with self._guard:
            entries = walk(root, ignored_by_git(root))
            paths = [each.path for each in entries if not each.is_folder]
            self._known = {path: self._read(path) for path in {*paths, *plan.paths}}
            files = {path: state for path, (_, state) in self._known.items()}
        is_written = plan.state in ("applied", "unreviewed")
        if plan.scanned and not is_written:
            files |= {path: _state_of(after) for path, after in plan.scanned.outcome.items()}
        elif not is_written:
            manifest = plan.require_bundle().manifest
            before = self._tree.versions(manifest.paths)
            for artifact in manifest.artifacts:
                after = version_after(artifact, before[artifact.path], plan.undo)
                files[artifact.path] = _state_of(after)
        present = sorted(item for item in files.items() if item[1])
        return fingerprint(*(part for item in present for part in item))

    def _read(self, path: str) -> tuple[StatKey | None, str]:
        stat_key, known = self._tree.stat_key(path), self._known.get(path)
        if known and known[0] == stat_key:
            return known
        with suppress(OSError):
            return stat_key, "link to " + os.readlink(self._tree.root / path)
        try:
            return stat_key, _state_of(self._tree.version(path))
        except (AxiomError, PermissionError):  # a socket, or a file that no copy can hold either
            return stat_key, ""


def _state_of(version: Version | None) -> str:
    return f"{version.sha256} {version.executable}" if version else ""


def result_for(store: Store, plan: PlanState, fingerprints: Fingerprints) -> VerifyResult | None:
    """Reads the tree only if there is a run."""
    if run := store.verify_runs.latest(plan.digest):
        outdated = "" if ran_on_this_tree(run, plan, fingerprints) else "files changed"
        return VerifyResult(run, outdated, store.verify_runs.failure_beside(run))
    for digest in _earlier_versions(store, plan):
        if run := store.verify_runs.latest(digest):
            return VerifyResult(run, "the plan changed")
    return None


def ran_on_this_tree(run: VerifyRun, plan: PlanState, fingerprints: Fingerprints) -> bool:
    with suppress(OSError, AxiomError):  # what cannot be read cannot be vouched for
        return plan.state != "stale" and fingerprints.with_plan(plan) == run.tree
    return False


def _earlier_versions(store: Store, plan: PlanState) -> Iterator[str]:
    review = plan.open_review
    while review and review.amends and (review := store.reviews.get(review.amends)):
        yield review.digest
    if earlier := earlier_version(store, plan):
        yield earlier.digest
