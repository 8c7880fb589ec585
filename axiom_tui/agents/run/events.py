"""The supervisor's answers to the hook inside a workspace. None of them approves anything."""

import threading
from contextlib import suppress

from axiom_tui.agents import refusals
from axiom_tui.agents.hooks.context import HookContext
from axiom_tui.agents.hooks.decision import HookDecision, is_our_answer
from axiom_tui.agents.hooks.policy import Place, judge_call, tell_later, written_breaches
from axiom_tui.agents.hooks.request import Request
from axiom_tui.agents.run.supervisor import Supervisor
from axiom_tui.engine.checks.rules.breach import Breach
from axiom_tui.engine.write.scanned import reader_of
from axiom_tui.model.errors import AxiomError, coded
from axiom_tui.model.workspace import workspace_entry
from axiom_tui.review.feedback.wait import await_change
from axiom_tui.review.state.plan_state import plan_state_of
from axiom_tui.review.state.project import Project
from axiom_tui.store.policy_files import has_layers
from axiom_tui.store.presence import Waiter


class Events:
    def __init__(self, project: Project, supervisor: Supervisor, is_mounted: bool) -> None:
        folder = supervisor.workspace.folder.resolve()
        self._place = Place(folder, project.root if is_mounted else folder)
        self._told: set[Breach] = set()
        self._project = project
        self._store = project.store
        self._supervisor = supervisor
        self._lock = threading.Lock()
        self._taken: dict[tuple[str, str], str] = {}
        """By the kind and key of an event: the hook entry that was first to report it."""

    def handle(self, request: Request) -> HookDecision:
        if not self._is_first(request):
            return HookDecision("abstain")
        request.session = self._supervisor.workspace.session
        context = HookContext(self._project, request)
        if request.call.is_before:
            edits = context.dialect.edits(request.call)
            return judge_call(context, edits, self._place) or HookDecision("abstain")
        try:
            return HookDecision("abstain", self._answer(context))
        except (AxiomError, OSError) as error:
            problem = f"Your workspace could not be updated. Tell your user: {coded(error)}"
            # At a stop, any text would send the agent back to work, again and again.
            return HookDecision("abstain", problem if request.call.kind == "prompt" else "")

    def _is_first(self, request: Request) -> bool:
        """The run's entry, the project's and the user's can all be sent the same event."""
        call = request.call
        event = call.kind, "" if call.is_after else call.key
        with self._lock:
            if event not in self._taken and call.kind == "prompt":
                self._taken.clear()
            return self._taken.setdefault(event, request.entry) == request.entry

    def _answer(self, context: HookContext) -> str:
        supervisor, call = self._supervisor, context.call
        supervisor.announce()
        if call.kind == "prompt":
            return self._begin_turn(context)
        if call.kind == "stop":
            return self._stop(context)
        if call.kind == "start" and not supervisor.has_had_a_prompt:
            supervisor.end_turn()  # it reports its turns, and none has begun
        return context.with_outbox("") if call.is_after else ""

    def _begin_turn(self, context: HookContext) -> str:
        if is_our_answer(context.call.prompt):
            return ""
        self._supervisor.begin_turn(context.call.prompt)
        return context.with_outbox("") if context.dialect.listens_at_prompt else ""

    def _stop(self, context: HookContext) -> str:
        self._supervisor.end_turn(context.dialect.closing_message(context.call))
        self._tell_of_breaches()
        message = context.with_outbox("", at_stop=True)
        if not message and self._awaits_review():
            name, request = self._supervisor.workspace.name, context.request
            waiter = Waiter(workspace_entry(name), request.agent, writes=False)
            await_change(
                self._store, waiter, context.seconds_to_wait, self._is_answered, context.must_speak
            )
            if not request.interrupted.is_set():
                message = context.with_outbox("", at_stop=True)
        if not message:
            return ""
        with suppress(AxiomError, OSError):  # the message has left the outbox, and must arrive
            self._supervisor.resume_turn()
        return context.with_outbox(message)

    def _tell_of_breaches(self) -> None:
        """Of each only once, or an agent that cannot put it right would never stop."""
        store, workspace = self._store, self._supervisor.workspace
        review = store.reviews.undecided_of_workspace(workspace.name)
        if review is None or not has_layers(str(store.root)):
            return
        with suppress(AxiomError):  # the plan's checks report a faulty policy
            plan = plan_state_of(store, review.digest).scanned
            found = written_breaches(store, plan.changes, reader_of(store)) if plan else []
            if new := [each for each in found if each not in self._told]:
                self._told.update(new)
                resumes = any(each.outcome == "deny" for each in new)
                tell_later(store, workspace.session, refusals.about_written(new), resumes)

    def _awaits_review(self) -> bool:
        """Whether this turn has changed the plan that waits."""
        store, workspace = self._store, self._supervisor.workspace
        review = store.reviews.undecided_of_workspace(workspace.name)
        turn = store.turns.latest(workspace.session)
        return bool(review and turn and review.turn == turn.id)

    def _is_answered(self) -> bool:
        return not self._awaits_review() or bool(self._store.decisions.freeze())
