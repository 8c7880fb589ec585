"""The recorded run that speaks for a plan, and whether it still does."""

from collections.abc import Iterator
from contextlib import suppress

from axiom_tui.evidence.verifying.fingerprints import Fingerprints
from axiom_tui.model.errors import AxiomError
from axiom_tui.model.verify_run import Result, VerifyRun
from axiom_tui.review.revisions import earlier_version
from axiom_tui.review.standing import Standing
from axiom_tui.store.store import Store


def result_for(store: Store, plan: Standing, fingerprints: Fingerprints) -> Result | None:
    """Reads the tree only if there is a run."""
    if run := store.verify_runs.latest(plan.digest):
        outdated = "" if ran_on_this_tree(run, plan, fingerprints) else "files changed"
        return Result(run, outdated, store.verify_runs.failure_beside(run))
    for digest in _earlier_versions(store, plan):
        if run := store.verify_runs.latest(digest):
            return Result(run, "the plan changed")
    return None


def ran_on_this_tree(run: VerifyRun, plan: Standing, fingerprints: Fingerprints) -> bool:
    with suppress(OSError, AxiomError):  # what cannot be read cannot be vouched for
        return plan.state != "stale" and fingerprints.with_plan(plan) == run.tree
    return False


def _earlier_versions(store: Store, plan: Standing) -> Iterator[str]:
    review = plan.open_review
    while review and review.amends and (review := store.reviews.get(review.amends)):
        yield review.digest
    if revised := earlier_version(store, plan):
        earlier, _ = revised
        yield earlier.digest
