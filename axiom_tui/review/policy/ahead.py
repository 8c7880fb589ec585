"""Running an approval's guards before the lock is taken. The checks under it use their results."""

from collections.abc import Callable, Sequence

from axiom_tui.engine.checks.floor import load_floor, policy_for
from axiom_tui.model.bundle import Bundle
from axiom_tui.model.decision import Actor
from axiom_tui.model.digests import sha256_hex
from axiom_tui.model.errors import AxiomError
from axiom_tui.model.guards import GUARD
from axiom_tui.model.report import Profile
from axiom_tui.model.states import LANDED
from axiom_tui.model.workspace import ScannedPlan
from axiom_tui.review.policy.floors import fallbacks_of
from axiom_tui.review.policy.waivers import check, check_scanned
from axiom_tui.review.state.plan_state import paths_not_as_planned, plan_state_of
from axiom_tui.review.state.project import Project


def run_guards_ahead(
    project: Project, actor: Actor, bundle: Bundle, outside: Sequence[bytes] = ()
) -> None:
    """`outside` has the contents that are neither in the bundle nor in the store."""
    project, store, manifest = _for(project, actor), project.store, bundle.manifest
    fallback = fallbacks_of(project)[0]
    if not _has_a_guard(
        lambda: policy_for(manifest, store.tree, project.profile, fallback).profile
    ):
        return
    plan = plan_state_of(store, bundle.manifest_digest, bundle)
    if plan.undo or (plan.state in LANDED and not paths_not_as_planned(store, bundle)):
        return
    by_hash = {sha256_hex(content): content for content in outside}
    contents = {
        each.path: by_hash[each.sha256] for each in manifest.artifacts if each.sha256 in by_hash
    }
    check(project, bundle, contents)


def run_scanned_guards_ahead(
    project: Project, actor: Actor, digest: str, scanned: ScannedPlan
) -> None:
    project = _for(project, actor)
    fallback = fallbacks_of(project)[0]
    if _has_a_guard(lambda: load_floor(project.store.tree, project.profile, fallback)):
        check_scanned(project, digest, scanned)


def _for(project: Project, actor: Actor) -> Project:
    """The app ran them to show the verdict. Its writes cannot be cancelled, so they never wait."""
    project = project.decided_by(actor)
    return project.without_waiting() if actor.via == "tui" else project


def _has_a_guard(read_profile: Callable[[], Profile]) -> bool:
    try:
        return any(each.predicate == GUARD for each in read_profile().checks)
    except AxiomError:  # the checks under the lock report it, and an undo needs none
        return False
