"""Amending a plan. Each step seals a new one, which supersedes it and is checked afresh."""

from collections.abc import Mapping
from itertools import groupby
from operator import eq
from typing import Any

from axiom_tui.engine.compile.compiler import Compiled
from axiom_tui.engine.compile.draft import File, Files, compile_draft, draft_of
from axiom_tui.engine.compile.sealed_plan import verified_intent
from axiom_tui.engine.write.past import find_content
from axiom_tui.engine.write.prepare import PLAIN_MODE, version_after
from axiom_tui.engine.write.scanned import seal_scanned
from axiom_tui.model.change import Amendment, AmendmentKind, Change, Version, Versions
from axiom_tui.model.digests import sha256_hex
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.model.workspace import ScannedPlan
from axiom_tui.review.gate.submit import open_review, open_scanned, store_bundle
from axiom_tui.review.policy.assessment import require_waiting
from axiom_tui.review.state.hand_on import hand_on
from axiom_tui.review.state.lifecycle import capture_base, review_again, review_for
from axiom_tui.review.state.plan_state import PlanState, plan_state_of
from axiom_tui.review.state.resealing import seal_stamp
from axiom_tui.store.bundles import missing_content
from axiom_tui.store.db.reviews import Review
from axiom_tui.store.store import Store


def proposed_versions(plan: PlanState) -> Versions:
    """What the plan would leave at each of its paths."""
    if plan.scanned:
        return plan.scanned.outcome
    return {
        each.path: version_after(each, None) for each in plan.require_bundle().manifest.artifacts
    }


def proposed_file(store: Store, plan: PlanState, path: str, version: Version | None) -> File | None:
    if version is None:
        return None
    content = find_content(store, plan.bundle, path, version.sha256)
    if content is None:
        raise missing_content(path, by_reference=False)
    return File(content, version.executable)


def files_of(store: Store, plan: PlanState) -> Files:
    versions = proposed_versions(plan)
    return {path: proposed_file(store, plan, path, each) for path, each in versions.items()}


def require_amendable(plan: PlanState, stale: bool = False) -> None:
    require_waiting(plan)
    if plan.undo:
        raise AxiomError(Code.CONFLICT, "An undo is taken whole or not at all.")
    if plan.state == "stale" and not stale:
        raise AxiomError(Code.CONFLICT, f"{plan.name} is stale. Merge it onto today's files first.")
    if stale and plan.state != "stale" and not (plan.scanned and plan.scanned.conflicts):
        raise AxiomError(Code.CONFLICT, f"{plan.name} is not stale, so there is nothing to merge.")


def amend(
    store: Store,
    plan: PlanState,
    kind: AmendmentKind,
    changed: Files,
    dropped: frozenset[str] = frozenset(),
    modes: Mapping[str, int] | None = None,
) -> str:
    """The digest of the plan with `changed` in place of its own files, and `dropped` left alone.

    `modes` are the exact ones of changed files, where the caller has worked those out.
    """
    require_amendable(plan, stale=kind == "merged")
    proposed = proposed_versions(plan)
    wanted = proposed | {
        path: _version(plan, path, file, proposed, modes or {}) for path, file in changed.items()
    }
    is_same = eq if modes else _same
    dropped |= {path for path in changed if is_same(wanted[path], plan.tree[path])}
    kept = {path: version for path, version in wanted.items() if path not in dropped}
    if not kept:
        raise AxiomError(Code.CONFLICT, "Nothing of the plan would be left. Reject or dismiss it.")
    steps = [
        Amendment(kind, path, proposed[path], wanted[path], whole=path in dropped)
        if path in changed
        else Amendment("left-out", path, proposed[path], plan.tree[path], whole=True)
        for path in sorted({*changed, *dropped})
    ]
    store.database.require_on_disk()
    replaced = (proposed_file(store, plan, step.path, step.was) for step in steps)
    store.copies.keep_all([file.content for file in [*replaced, *changed.values()] if file])
    metadata = {"amends": plan.digest, "steps": len(plan.amendments) + len(steps)}
    if plan.scanned:
        return _amend_scanned(store, plan, plan.scanned._replace(metadata=metadata), kept, steps)
    files = {path: proposed_file(store, plan, path, version) for path, version in kept.items()}
    return _supersede(store, plan, compile_amended(store, plan, files, plan.tree, metadata), steps)


def renumber(store: Store, plan: PlanState, counter: int) -> str:
    """The digest of a plan that writes the same, and has this counter."""
    require_amendable(plan)
    if plan.scanned:
        message = (
            "A workspace's plan cannot have a counter. "
            "Reject it, and have the change proposed as a plan with one."
        )
        raise AxiomError(Code.UNSUPPORTED_OP, message)
    metadata = {"amends": plan.digest, "steps": len(plan.amendments)}
    compiled = compile_amended(store, plan, files_of(store, plan), plan.tree, metadata, counter)
    return _supersede(store, plan, compiled, [])


def _supersede(store: Store, plan: PlanState, compiled: Compiled, steps: list[Amendment]) -> str:
    with store.database.transaction(durable=True):
        earlier = _close(store, plan, compiled.bundle.manifest_digest)
        review = open_review(store, compiled, earlier.agent, earlier.session)
        succeed(store, earlier, review, steps)
        # Inside, so that whoever learns of the new plan can read it.
        store_bundle(store, compiled.bundle, compiled.outside)
    capture_base(store, compiled.bundle, review)
    return review.digest


def _amend_scanned(
    store: Store, plan: PlanState, scanned: ScannedPlan, kept: Versions, steps: list[Amendment]
) -> str:
    resolved = {step.path for step in steps if step.kind == "merged"}
    scanned = scanned._replace(
        changes=[Change(path, plan.tree[path], after) for path, after in kept.items()],
        conflicts=[path for path in scanned.conflicts if path not in resolved],
    )
    digest = seal_scanned(store, scanned).digest
    with store.database.transaction(durable=True):
        earlier = _close(store, plan, digest)
        review = open_scanned(store, digest, scanned, earlier.agent, earlier.session)
        succeed(store, earlier, review, steps)
    return digest


def succeed(store: Store, earlier: Review, review: Review, steps: list[Amendment]) -> None:
    store.reviews.set_amendments(review.id, earlier, [*earlier.amendments, *steps])
    store.reviews.set_request(review.id, earlier.request)
    hand_on(store, earlier, review)


def take_back_amendment(store: Store, plan: PlanState) -> str:
    """The digest of the plan as it was before the reviewer's last step. It waits again."""
    review = plan.open_review
    earlier = store.reviews.get(review.amends) if review and review.amends else None
    if earlier is None:
        raise AxiomError(Code.CONFLICT, "This is the plan as the agent sent it.")
    with store.database.transaction(durable=True):
        ended = _close(store, plan, earlier.digest)
        hand_on(store, ended, review_again(store, earlier))
    return earlier.digest


def net_amendments(amendments: list[Amendment]) -> list[Amendment]:
    """By file, with steps of one kind that follow each other joined."""
    by_file = sorted(amendments, key=lambda each: each.path)
    joined = []
    for _, group in groupby(by_file, key=lambda each: (each.path, each.kind)):
        steps = list(group)
        joined.append(steps[-1]._replace(was=steps[0].was))
    return joined


def _close(store: Store, seen: PlanState, successor: str) -> Review:
    plan = plan_state_of(store, seen.digest, seen.bundle)
    require_waiting(plan)
    review = review_for(store, plan)
    store.reviews.close(review.id, "superseded", seal_stamp(store, plan.digest), successor)
    return review


def compile_amended(
    store: Store,
    plan: PlanState,
    files: Files,
    base: Versions,
    metadata: dict[str, Any],
    counter: int | None = None,
) -> Compiled:
    """The agent's profile and checks stay, since they can only add to the floor.

    So does its counter, unless another is given. Its signatures do not: they are for other bytes.
    """
    manifest = plan.require_bundle().manifest
    counter = manifest.counter if counter is None else counter
    draft = draft_of(
        manifest.name,
        verified_intent(store.plan_index.plan(plan.digest), manifest) or "",
        files,
        base,
        profile=manifest.profile,
        checks=[check.to_wire() for check in manifest.checks],
        metadata=metadata,
        **({} if counter is None else {"counter": counter}),
    )
    return compile_draft(draft)


def _version(
    plan: PlanState, path: str, file: File | None, proposed: Versions, exact: Mapping[str, int]
) -> Version | None:
    """It has the plan's mode, or else today's, as far as that agrees with the file."""
    if file is None:
        return None
    known = filter(None, [proposed[path], plan.tree[path]])
    modes = (each.mode for each in known if file.executable in (None, each.executable))
    plain = 0o755 if file.executable else PLAIN_MODE
    return Version(sha256_hex(file.content), exact.get(path, next(modes, plain)))


def _same(one: Version | None, other: Version | None) -> bool:
    if one is None or other is None:
        return one is other
    return (one.sha256, one.executable) == (other.sha256, other.executable)
