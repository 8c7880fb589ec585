"""Approving a batch: one write of the net change, and then one entry in the log for each member."""

from contextlib import suppress
from dataclasses import replace

from axiom_tui.engine.write import export, log
from axiom_tui.engine.write.backups import prune_backups
from axiom_tui.engine.write.batch import end_to_end, folders_of_part
from axiom_tui.engine.write.context import WriteContext
from axiom_tui.model.change import Change
from axiom_tui.model.decision import Decision
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.model.operation import Folders, Operation
from axiom_tui.model.wording import storable
from axiom_tui.model.workspace import ScannedPlan
from axiom_tui.review.batch.combine import Batch, combine
from axiom_tui.review.batch.member import Member
from axiom_tui.review.edit.amend import succeed
from axiom_tui.review.gate.counter import using_counters
from axiom_tui.review.gate.submit import open_review, open_scanned
from axiom_tui.review.gate.transaction import transaction
from axiom_tui.review.state.lifecycle import origin_of, review_for
from axiom_tui.review.state.project import Project
from axiom_tui.review.state.refs import require_confirmed
from axiom_tui.review.state.resealing import seal_stamp
from axiom_tui.review.unreviewed.decisions import keep_work
from axiom_tui.store.axiom.journals import KEEP_BACKUPS
from axiom_tui.store.db.reviews import Review
from axiom_tui.store.sessions import set_outbox_flag
from axiom_tui.store.store import Store

_NO_FOLDERS = Folders([], {})


def approve_batch(
    project: Project, shown: Batch, confirmation: str | None, context: WriteContext
) -> None:
    """Every member lands, or it raises and none does. It is all worked out again under the lock."""
    require_confirmed(shown.digest, confirmation)
    if not context.actor.is_person:
        message = "Only a person can approve several plans in one step. Approve each on its own."
        raise AxiomError(Code.ROOT_NOT_ALLOWED, message)
    if not shown.plans:
        raise AxiomError(Code.USAGE, "None of these can be approved. Select others.")
    store, project = project.store, project.decided_by(context.actor)
    paths = list(map(storable, shown.outcome.today))
    with transaction(store, context, shown.digest, paths) as gate:
        batch = combine(project, shown.plans)
        _require_as_shown(batch, shown)
        landing = _Landing(project, batch, context)
        if batch.members:
            with using_counters(project, [member.change_set for member in batch.members]):
                gate.write_batch(batch.change_set, landing.finish)
        else:
            landing.keep_only()
        landing.export()
    for plan in batch.plans:
        set_outbox_flag(store.data, plan.review.session if plan.review else plan.session)


def _require_as_shown(batch: Batch, shown: Batch) -> None:
    for plan, error, _ in batch.obstacles:
        message = f"{plan.label} is no longer as it was shown. {error.message}"
        raise AxiomError(error.code, message, error.path, **error.details)
    if batch.digest != shown.digest:
        today = batch.outcome.today
        moved = (path for path, was in shown.outcome.today.items() if today.get(path) != was)
        what = next(moved, "A plan")
        message = f"{what} changed after the diff was shown. Read the diff again."
        raise AxiomError(Code.PREIMAGE_CHANGED, message)


class _Landing:
    """The batch's way into the log. Make it under the lock, before any file moves."""

    def __init__(self, project: Project, batch: Batch, context: WriteContext) -> None:
        self._project = project
        self._store = store = project.store
        self._batch = batch
        self._context = context
        self._applies: list[Operation] = []
        self._keep_copies()
        with store.database.transaction():
            self._reviews = [review_for(store, member.plan) for member in batch.members]
            for review in self._reviews:
                store.reviews.set_batch(review.id, batch.digest)

    def finish(self, store: Store, write: Operation) -> bool:
        """Every file is on the disk. In one transaction, the write gives way to its members."""
        if write.decision is None or not store.operations.move(write.id, "abandoned"):
            return False
        folders = store.changes.folders(write.id) or _NO_FOLDERS
        attributes = store.changes.attributes([write.id])
        decisions = self._keep_work()
        for member, review in zip(self._batch.members, self._reviews, strict=True):
            part, review = member.change_set, self._review_that_lands(member, review)
            report = self._batch.reports[member.plan.key]
            context = replace(
                self._context, review=review.id, report=report, origin=origin_of(store, review)
            )
            apply = log.begin(store, part, context, folders_of_part(folders, part), attributes)
            log.finish(store, apply)
            self._applies.append(apply)
            decisions += [apply.decision] if apply.decision else []
        self._add_entry(write.decision, decisions)
        return True

    def keep_only(self) -> None:
        """For a batch that writes no file."""
        with self._context.deciding(self._store, "keep", self._batch.digest) as decision:
            self._add_entry(decision, self._keep_work())

    def export(self) -> None:
        """Give AXIOM the reports and backups that it has after any apply. We need neither."""
        store, batch = self._store, self._batch
        with suppress(AxiomError, OSError):
            for member in batch.members:
                bundle, report = member.change_set.bundle, batch.reports[member.plan.key]
                if bundle and report:
                    store.bundles.save_report(bundle, report)
            for apply in self._applies[-KEEP_BACKUPS:]:
                export.restock_backups(store, apply.id)
            prune_backups(store)

    def _keep_copies(self) -> None:
        """Also of the versions between two members, which never reach the tree."""
        with self._store.copies.keeping() as keep:
            for part in (member.change_set for member in self._batch.members):
                for path, _, after in part.changes:
                    if after and after != self._batch.outcome.versions[path]:
                        keep(after.sha256, part.content(path, after))
            for sha256, content in self._batch.written_already.merged.items():
                keep(sha256, content)

    def _keep_work(self) -> list[Decision]:
        """By the checks that ran before the batch's files moved, which may include a guard's."""
        decisions = []
        for plan, work in zip(self._batch.kept, self._batch.works, strict=True):
            context = replace(self._context, report=self._batch.reports[plan.key])
            decisions.append(keep_work(self._project, work, work.digest, context))
        return decisions

    def _review_that_lands(self, member: Member, review: Review) -> Review:
        """A merged plan takes the place of the agent's, as after any amendment."""
        store, successor, digest = self._store, member.successor, member.change_set.digest
        if not store.reviews.is_open(review.id):
            message = f"{member.plan.label} was decided by someone else a moment ago."
            raise AxiomError(Code.CONFLICT, f"{message} See the journal.")
        if successor is None:
            return review
        store.reviews.close(review.id, "superseded", seal_stamp(store, review.digest), digest)
        if isinstance(successor, ScannedPlan):
            merged = open_scanned(store, digest, successor, review.agent, review.session)
        else:
            merged = open_review(store, successor, review.agent, review.session)
        succeed(store, review, merged, member.steps)
        store.reviews.set_batch(merged.id, self._batch.digest)
        return merged._replace(turn=review.turn)

    def _add_entry(self, decision: Decision, members: list[Decision]) -> None:
        """The one that stands for the whole batch, by which it can be taken back in one step."""
        store, batch = self._store, self._batch
        changes = self._net_changes()
        paths, heading = [change.path for change in changes], batch.heading
        store.plan_index.add_change_set(batch.digest, heading["name"], paths)
        store.plan_index.add_plan(batch.digest, heading)
        entry = store.operations.add(
            "combined", decision.at, digest=batch.digest, decision=decision.seq
        )
        store.changes.add(entry, changes, _NO_FOLDERS)
        masked = store.changes.visibility([apply.id for apply in self._applies])
        masked |= {path: "masked" for work in batch.works for path in work.masked}
        store.changes.set_visibility(entry, masked)
        store.operations.join_batch([each.seq for each in members], decision.seq)

    def _net_changes(self) -> list[Change]:
        batch = self._batch
        return end_to_end([*batch.written_already.changes, *batch.change_set.changes])
