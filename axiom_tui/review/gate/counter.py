"""Using up the counters of plans that land under `antiRollback`."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import pairwise
from typing import NamedTuple

from axiom_tui.engine.checks.floor import policy_for
from axiom_tui.engine.checks.predicates.signed import RequireSigned
from axiom_tui.engine.write.change_set import ChangeSet
from axiom_tui.model.bundle import Manifest
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.model.wire import Check
from axiom_tui.review.policy.floors import fallbacks_of
from axiom_tui.review.state.project import Project
from axiom_tui.store.trust.counter import claim_counters, release_branch_claim, settle_counter


class _Counted(NamedTuple):
    digest: str
    name: str
    counter: int
    is_enforced: bool
    """False where the check only warns."""


@contextmanager
def using_counters(
    project: Project, change_sets: Sequence[ChangeSet], on_a_branch: bool = False
) -> Iterator[None]:
    """Around a write whose checks have passed, under the lock.

    The log says what came of it. For a commit `on_a_branch`, only an exception is a failure: after
    a crash nobody knows whether the commit was made, so its counter stays used.
    """
    store = project.store
    counters = {each.digest: each.counter for each in _counted(project, change_sets)}
    if not counters:
        yield
        return
    settle_counter(store, with_branches=True)
    claim_counters(store, counters, on_a_branch)
    try:
        yield
    except (AxiomError, OSError):
        for digest in counters if on_a_branch else ():
            release_branch_claim(store, digest)
        raise
    with suppress(AxiomError, OSError):  # the write stands, and so does its claim
        settle_counter(store, with_branches=True)


def require_rising_counters(project: Project, change_sets: Sequence[ChangeSet]) -> None:
    """Plans that land together must be in an order in which they could land one by one."""
    for earlier, later in pairwise(_counted(project, change_sets)):
        if later.is_enforced and later.counter <= earlier.counter:
            message = (
                f"Its counter, {later.counter}, is not above the {earlier.counter} of "
                f"{earlier.name}, which would land first. Decide about it on its own, and first."
            )
            raise AxiomError(Code.CHECKS_FAILED, message, verdict="fail")


def _counted(project: Project, change_sets: Sequence[ChangeSet]) -> Iterator[_Counted]:
    for change_set in change_sets:
        manifest = change_set.bundle.manifest if change_set.bundle else None
        if manifest is None or manifest.counter is None or change_set.undo:
            continue
        if checks := list(_anti_rollback_checks(project, manifest)):
            is_enforced = any(check.severity == "error" for check in checks)
            yield _Counted(change_set.digest, manifest.name, manifest.counter, is_enforced)


def _anti_rollback_checks(project: Project, manifest: Manifest) -> Iterator[Check]:
    for fallback in fallbacks_of(project):
        policy = policy_for(manifest, project.store.tree, project.profile, fallback)
        for check in policy.profile.checks:
            params = check.params if isinstance(check.params, dict) else {}
            if check.predicate == RequireSigned.name and params.get("antiRollback") is True:
                yield check
