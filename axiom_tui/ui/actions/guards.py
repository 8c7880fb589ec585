"""Allowing a project's guards, reading what they printed, and running them again."""

import os
from functools import partial

from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.model.guards import GUARD, NOT_ALLOWED, faces_a_guard, guard_findings
from axiom_tui.model.report import CheckReport, Finding
from axiom_tui.review.policy.guards.permission import allow_guards
from axiom_tui.review.state.plan_state import PlanState
from axiom_tui.ui.actions.base import Actions
from axiom_tui.ui.dialogs.notice import Choice, Option
from axiom_tui.ui.dialogs.question import Question
from axiom_tui.ui.panes.checks import advice_paragraph
from axiom_tui.ui.widgets.paragraphs import BLANK, Paragraph, quote, say

# A whole word, so that neither a digest nor a key that is typed ahead can give it.
_CONSENT = "allow"


class GuardActions(Actions):
    async def do_guards(self) -> None:
        selection, plan = self._controller.selection, self._selected_plan()
        if selection is None or plan is None:
            return

        async def show(still_current: bool) -> None:
            if still_current:
                await self.offer(plan, selection.report)

        await self._tasks.wait(
            f"Checking {plan.label}", self._controller.completed(selection), show
        )

    async def offer(self, plan: PlanState, report: CheckReport | None) -> None:
        if refused := guard_findings(report, NOT_ALLOWED):
            await self._ask_to_allow(plan, refused)
        elif report and faces_a_guard(report):
            findings = [each for each in report.findings if each.predicate == GUARD]
            again = Option("r", "runs them again", partial(self._run_again, plan))
            body = _account_of(findings) or [say("The guards passed, with no finding.", "good")]
            await self._app.push_screen(Choice(self._ui, "Guards", body, [again], "accent"))
        else:
            self._tell("No guard is among this plan's checks.")

    async def _ask_to_allow(self, plan: PlanState, refused: list[Finding]) -> None:
        commands = (each.facts["command"] for each in refused)
        programs = sorted(set(filter(os.path.isabs, commands)))
        body = [say("This plan's checks would run:")]
        body += [line for each in refused for line in quote(each.facts["commandLine"], "$ ")]
        scope = (
            f"A guard runs with all your rights. This allows every guard of {plan.root} from now "
            "on, also for the hook and the commands. `axiom-tui guards --revoke` ends that."
        )
        body += [BLANK, say(scope)]
        body += [say(f"It also puts {each} on the allowlist.", "warning") for each in programs]
        body += [BLANK, say(f"Type {_CONSENT} if you trust this project.", "strong")]

        async def allow(_: None) -> None:
            work = partial(allow_guards, plan.root, programs)
            await self._tasks.read("Allowing guards", work, self._on_allowed)

        title = "Allow this project's guards?"
        await self._app.push_screen(Question(self._ui, title, body, "allows", _consent, allow))

    async def _on_allowed(self, _: None) -> None:
        self._controller.assessments.assess_again()
        self._tell("Guards are allowed in this project.", "good")

    async def _run_again(self, plan: PlanState) -> None:
        self._controller.project_of(plan).guard_runs.forget(plan.digest)
        self._controller.assessments.assess_again(plan.digest)


def _consent(text: str) -> None:
    if text.lower() != _CONSENT:
        raise AxiomError(Code.USAGE, f"Type {_CONSENT}, or press Esc.")


def _account_of(findings: list[Finding]) -> list[Paragraph]:
    """The findings, and then what each run printed."""
    body, shown = list(map(advice_paragraph, findings)), []
    for facts in (each.facts for each in findings):
        run = facts.get("command"), facts.get("evidence")
        if run[1] and run not in shown:
            shown.append(run)
            for stream in ("stdout", "stderr"):
                if lines := quote(facts["evidence"][stream]):
                    body += [BLANK, say(f"{facts['command']}, {stream}:", "strong"), *lines]
    return body
