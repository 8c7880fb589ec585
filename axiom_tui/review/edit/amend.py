"""Amending a plan. Each step seals a new one, which supersedes it and is checked afresh."""

from itertools import groupby

from axiom_tui.engine.compile.compiler import Compiled
from axiom_tui.engine.compile.draft import File, Files, compile_draft, draft_of
from axiom_tui.engine.compile.sealed_plan import verified_intent
from axiom_tui.engine.write.prepare import PLAIN_MODE
from axiom_tui.model.change import Amendment, AmendmentKind, Version
from axiom_tui.model.digests import sha256_hex
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.review.gate.submit import open_review
from axiom_tui.review.policy.assessment import require_waiting
from axiom_tui.review.state.lifecycle import capture_base, review_again, review_for
from axiom_tui.review.state.plan_state import PlanState, plan_state_of
from axiom_tui.review.state.resealing import seal_stamp
from axiom_tui.store.db.reviews import Review
from axiom_tui.store.store import Store


def files_of(store: Store, plan: PlanState) -> dict[str, File | None]:
    """What the plan would leave at each of its paths."""
    bundle = plan.require_bundle()
    files: dict[str, File | None] = dict.fromkeys(bundle.manifest.paths)
    for each in bundle.manifest.artifacts:
        if each.sha256:
            files[each.path] = File(store.bundles.content(bundle, each), each.mode == "0755")
    return files


def require_amendable(plan: PlanState, stale: bool = False) -> None:
    require_waiting(plan)
    if plan.undo:
        raise AxiomError(Code.CONFLICT, "An undo is taken whole or not at all.")
    if plan.state == "stale" and not stale:
        raise AxiomError(Code.CONFLICT, f"{plan.name} is stale. Merge it onto today's files first.")
    if stale and plan.state != "stale":
        raise AxiomError(Code.CONFLICT, f"{plan.name} is not stale, so there is nothing to merge.")


def amend(
    store: Store,
    plan: PlanState,
    kind: AmendmentKind,
    changed: Files,
    dropped: frozenset[str] = frozenset(),
) -> str:
    """The digest of the plan with `changed` in place of its own files, and `dropped` left alone."""
    require_amendable(plan, stale=kind == "merged")
    proposed = files_of(store, plan)
    wanted = {**proposed, **changed}
    dropped |= {path for path in changed if _same(_version(wanted[path]), plan.tree[path])}
    files = {path: file for path, file in wanted.items() if path not in dropped}
    if not files:
        raise AxiomError(Code.CONFLICT, "Nothing of the plan would be left. Reject or dismiss it.")
    steps = []
    for path in sorted({*changed, *dropped}):
        was = _version(proposed[path])
        if path in changed:
            steps.append(Amendment(kind, path, was, _version(wanted[path]), whole=path in dropped))
        else:
            steps.append(Amendment("left-out", path, was, plan.tree[path], whole=True))
    compiled = _compiled(store, plan, files, [*plan.amendments, *steps])
    store.database.require_on_disk()
    amended = (each.get(step.path) for step in steps for each in (proposed, wanted))
    store.copies.keep_all([file.content for file in amended if file])
    digest = compiled.bundle.manifest_digest
    with store.database.transaction(durable=True):
        earlier = _close(store, plan, digest)
        review = open_review(store, compiled, earlier.agent, earlier.session)
        store.reviews.set_amendments(review.id, earlier, [*earlier.amendments, *steps])
        store.reviews.set_request(review.id, earlier.request)
        _hand_on(store, earlier, review)
        # Inside, so that whoever learns of the new plan can read it.
        store.bundles.store(compiled.bundle, compiled.outside)
    capture_base(store, compiled.bundle, review)
    return digest


def take_back_amendment(store: Store, plan: PlanState) -> str:
    """The digest of the plan as it was before the reviewer's last step. It waits again."""
    review = plan.open_review
    earlier = store.reviews.get(review.amends) if review and review.amends else None
    if earlier is None:
        raise AxiomError(Code.CONFLICT, "This is the plan as the agent sent it.")
    with store.database.transaction(durable=True):
        ended = _close(store, plan, earlier.digest)
        _hand_on(store, ended, review_again(store, earlier))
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


def _hand_on(store: Store, ended: Review, review: Review) -> None:
    store.waivers.carry_over(ended.id, review.id)
    store.comments.carry_over(ended.id, review.id)


def _compiled(store: Store, plan: PlanState, files: Files, amendments: list[Amendment]) -> Compiled:
    """The agent's profile and checks stay, since they can only add to the floor."""
    manifest = plan.require_bundle().manifest
    draft = draft_of(
        manifest.name,
        verified_intent(store.plan_index.plan(plan.digest), manifest) or "",
        files,
        plan.tree,
        profile=manifest.profile,
        checks=[check.to_wire() for check in manifest.checks],
        metadata={"amends": plan.digest, "steps": len(amendments)},
    )
    return compile_draft(draft)


def _version(file: File | None) -> Version | None:
    return file and Version(sha256_hex(file.content), 0o755 if file.executable else PLAIN_MODE)


def _same(one: Version | None, other: Version | None) -> bool:
    if one is None or other is None:
        return one is other
    return (one.sha256, one.executable) == (other.sha256, other.executable)
