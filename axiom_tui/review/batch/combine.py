"""Working out what several entries of the inbox amount to, and the digest that names it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from axiom_tui.engine.write.batch import end_to_end, whole_of
from axiom_tui.engine.write.change_set import ChangeSet
from axiom_tui.engine.write.net import NetChanges, net_changes
from axiom_tui.engine.write.recovery import needs_recovery, others_interruptions
from axiom_tui.model.change import digest_of_changes
from axiom_tui.model.errors import AxiomError, Code, coded
from axiom_tui.model.report import CheckReport
from axiom_tui.model.wording import count, some
from axiom_tui.review.batch.member import Member, Outcome
from axiom_tui.review.gate.counter import require_rising_counters
from axiom_tui.review.gate.handoff import handoffs_on
from axiom_tui.review.policy.assessment import require_pass, require_waiting
from axiom_tui.review.policy.freeze import require_not_frozen
from axiom_tui.review.policy.waivers import check_work
from axiom_tui.review.state.plan_state import PlanState, plan_state_of
from axiom_tui.review.state.project import Project
from axiom_tui.review.state.work import Work, require_current
from axiom_tui.store.store import Store


class Obstacle(NamedTuple):
    """Why an entry that was selected is not in the batch."""

    plan: PlanState
    error: AxiomError
    report: CheckReport | None = None


@dataclass(frozen=True)
class Batch:
    """The entries that can be approved together, oldest first."""

    outcome: Outcome
    kept: list[PlanState]
    """The entries of unreviewed work, which are in the tree already."""
    reports: dict[str, CheckReport | None]
    """By the entry's key."""
    obstacles: list[Obstacle]

    @property
    def members(self) -> list[Member]:
        return self.outcome.members

    @property
    def plans(self) -> list[PlanState]:
        return [*self.kept, *(member.plan for member in self.members)]

    @property
    def works(self) -> list[Work]:
        return [plan.work for plan in self.kept if plan.work]

    @property
    def name(self) -> str:
        nouns = [(len(self.members), "plan"), (len(self.kept), "unreviewed change")]
        return " and ".join(count(*each) for each in nouns if each[0])

    @property
    def heading(self) -> dict[str, Any]:
        """What the log calls it."""
        titles = "".join(f"\n- {plan.title}" for plan in self.plans)
        name = f"{self.name} together" if self.plans[1:] else self.name
        return {"name": name, "intent": f"Decided in one step:{titles}"}

    @cached_property
    def digest(self) -> str:
        """It binds the members, what becomes of each, today's files and the resulting bytes."""
        members = [
            (each.plan.digest, each.change_set.digest, digest_of_changes(each.change_set.changes))
            for each in self.members
        ]
        kept = [(work.digest, [write.id for write in work.writes]) for work in self.works]
        changes = end_to_end(change for each in self.members for change in each.change_set.changes)
        heading = {"members": members, "kept": kept, "tree": self.outcome.today}
        return digest_of_changes(changes, heading)

    @cached_property
    def change_set(self) -> ChangeSet:
        """From today's files to what all the plans leave."""
        return whole_of([each.change_set for each in self.members], self.digest, self.heading)

    @cached_property
    def written_already(self) -> NetChanges:
        """What the unreviewed work amounts to."""
        store, writes = self.outcome.store, [each for work in self.works for each in work.writes]
        up_for_review = {change.path for work in self.works for change in work.changes}
        hidden = store.changes.visibility([each.id for each in writes]).keys() - up_for_review
        return net_changes(store, writes, leave_out=hidden)


def combine(project: Project, selected: Sequence[PlanState]) -> Batch:
    """Merge the plans in the order in which they were made. The project's files stay untouched."""
    store = project.store
    if len(roots := {plan.root for plan in selected}) > 1:
        names = some(sorted(root.name for root in roots))
        message = f"These are in different projects ({names}), and no one step can write to both."
        raise AxiomError(Code.USAGE, f"{message} Select the plans of one project at a time.")
    if interrupted := others_interruptions(store):
        raise needs_recovery(interrupted)
    store.database.require_writable()
    entries = sorted({plan.key: plan for plan in selected}.values(), key=lambda e: e.seal_order)
    combiner = _Combiner(project)
    kept = [plan for plan in entries if plan.work and combiner.admits_work(plan, plan.work)]
    outcome = combiner.outcome_of([plan for plan in entries if not plan.work])
    return Batch(outcome, kept, combiner.reports, combiner.obstacles)


class _Combiner:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._store = project.store
        self.reports: dict[str, CheckReport | None] = {}
        self.obstacles: list[Obstacle] = []

    def admits_work(self, plan: PlanState, work: Work) -> bool:
        try:
            require_current(self._store, work)
            require_not_frozen(self._store)
            self.reports[plan.key] = report = check_work(self._project, work)
            require_pass(report, is_written=True)
        except (AxiomError, OSError) as error:
            self._leave_out(plan, coded(error))
            return False
        return True

    def outcome_of(self, plans: list[PlanState]) -> Outcome:
        outcome = Outcome(self._store)
        for plan in plans:
            try:
                outcome = self._extended(outcome, plan)
            except (AxiomError, OSError) as error:
                self._leave_out(plan, coded(error))
        for member in outcome.members:
            if not self._still_passes(outcome, member):
                return self.outcome_of([e.plan for e in outcome.members if e is not member])
        return outcome

    def _extended(self, outcome: Outcome, seen: PlanState) -> Outcome:
        store = self._store
        plan = plan_state_of(store, seen.digest, seen.bundle)
        require_waiting(plan)
        if request := plan.branch_request:
            message = f"It is to go onto the branch {request.branch}. Approve it on its own."
            raise AxiomError(Code.CONFLICT, message)
        require_not_frozen(store, plan.undo, by_a_person=True)
        _require_no_tool_writing(store, plan)
        outcome = outcome.with_member(plan)
        self.reports[plan.key] = report = outcome.check(self._project, outcome.members[-1])
        require_pass(report)
        require_rising_counters(self._project, [each.change_set for each in outcome.members])
        return outcome

    def _still_passes(self, outcome: Outcome, member: Member) -> bool:
        """Later members may have changed its files, and those are the bytes that will land."""
        changes = member.change_set.changes
        shared = [path for path, _, after in changes if outcome.versions[path] != after]
        if not shared:
            return True
        try:
            self.reports[member.plan.key] = report = outcome.check(self._project, member)
            require_pass(report)
        except (AxiomError, OSError) as error:
            cause = coded(error)
            others = some([e.plan.label for e in outcome.writers_of(shared) if e is not member])
            message = (
                f"It does not pass its checks with what {others} changes in {some(shared)}. "
                "Decide about it on its own."
            )
            self._leave_out(member.plan, AxiomError(cause.code, message, shared[0]))
            return False
        return True

    def _leave_out(self, plan: PlanState, error: AxiomError) -> None:
        self.obstacles.append(Obstacle(plan, error, self.reports.pop(plan.key, None)))


def _require_no_tool_writing(store: Store, plan: PlanState) -> None:
    if handoffs_on(store, plan.paths):
        message = "An agent's tool has yet to write an approved edit to one of its files."
        raise AxiomError(Code.CONFLICT, f"{message} Wait for that, or dismiss that edit.")
