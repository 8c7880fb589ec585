"""The findings of a project's guards: each is admitted, started once, and waited for."""

import shlex
import time
from functools import partial

from axiom_tui.engine.checks.findings import fault_of
from axiom_tui.engine.checks.inputs import CheckInputs
from axiom_tui.engine.checks.predicates.guard import External
from axiom_tui.model.digests import canonical_digest
from axiom_tui.model.errors import AxiomError, Code, coded
from axiom_tui.model.guards import GUARD, NOT_ALLOWED, RUNNING, SCRIPT_CHANGED
from axiom_tui.model.report import Finding, Profile
from axiom_tui.model.wire import Check
from axiom_tui.review.policy.guards.changes import require_unchanged
from axiom_tui.review.policy.guards.command import command_of, require_startable
from axiom_tui.review.policy.guards.execution import execute
from axiom_tui.review.policy.guards.permission import lasting_allowlist
from axiom_tui.review.policy.guards.sources import Sources
from axiom_tui.review.privacy.redaction import redacted_command
from axiom_tui.review.state.guard_runs import (
    POLL_SECONDS,
    GuardRun,
    cancellation,
    ending_guards_at_a_signal,
    holds_the_lock,
)
from axiom_tui.review.state.project import Project
from axiom_tui.store.workspace_marker import workspace_around, workspace_of_this_run


def check_with_guards(
    project: Project, checks: list[Check], inputs: CheckInputs
) -> list[list[Finding]]:
    """The findings of each check."""
    if _skips_guards(project):
        return [[] for _ in checks]
    outcomes: list[GuardRun | AxiomError] = []
    with ending_guards_at_a_signal():
        for check in checks:
            try:
                outcomes.append(_run_of(project, check, inputs))
            except Exception as error:
                outcomes.append(coded(error))
        _wait(project, [each for each in outcomes if isinstance(each, GuardRun)])
    return [_findings(project, *pair) for pair in zip(checks, outcomes, strict=True)]


def check_that_guards_can_start(
    project: Project, checks: list[Check], inputs: CheckInputs
) -> list[list[Finding]]:
    """The same, but none is started."""
    if _skips_guards(project):
        return [[] for _ in checks]
    return [_why_it_cannot_start(project, check, inputs.profile) for check in checks]


def _why_it_cannot_start(project: Project, check: Check, profile: Profile) -> list[Finding]:
    try:
        guard = _params(check)
        require_startable(command_of(guard, project.root, _allowlist(project, guard, profile)))
    except AxiomError as error:
        return [fault_of(check, error)]
    return []


def _skips_guards(project: Project) -> bool:
    """A workspace's scripts are the agent's. Its plan faces the project's own guards later."""
    is_the_agents = workspace_of_this_run() is not None and _is_a_workspace(project)
    return project.guards.are_skipped or is_the_agents


def _is_a_workspace(project: Project) -> bool:
    return workspace_around(str(project.root)) is not None


def _params(check: Check) -> External:
    params = {} if check.params is None else check.params
    return External.from_wire(params, Code.PREDICATE_PARAMS, "Its `params`")


def _run_of(project: Project, check: Check, inputs: CheckInputs) -> GuardRun:
    guard, root, digest = _params(check), project.root, inputs.bundle.manifest_digest
    allowlist = _allowlist(project, guard, inputs.profile)
    command = command_of(guard, root, allowlist)
    # The fingerprint comes first: whatever changes after it is caught just before the start.
    sources = Sources(root, guard, command)
    require_unchanged(project.store, inputs, sources)
    require_startable(command)
    if not all(each.path in inputs.contents for each in inputs.manifest.artifacts if each.sha256):
        message = "Some of the plan's content could not be read. Have it sent again."
        raise AxiomError(Code.PROVIDER_FAILED, message)

    def require_same_script() -> None:
        now = Sources(root, guard, command_of(guard, root, allowlist))
        if now.fingerprint != sources.fingerprint:
            message = f"{guard.command}, or a file that it loads, changed just now. Check again."
            raise AxiomError(Code.PROVIDER_FAILED, message)

    # A member of a batch is checked under its own digest, with the files as the batch leaves them.
    files = inputs.manifest.digest() if inputs.is_written else ""
    subject = canonical_digest([digest, files, check.to_wire()])
    if not holds_the_lock():
        if project.guards.cancelled():
            raise cancellation()
        work = partial(execute, guard, command, inputs, require_same_script)
        return project.guard_runs.start(subject, sources.fingerprint, digest, work)
    if run := project.guard_runs.find(subject, sources.fingerprint):
        return run
    message = f"{guard.command} has not judged this change with today's script. Try again."
    raise AxiomError(Code.PROVIDER_FAILED, message)


def _allowlist(project: Project, guard: External, profile: Profile) -> list[str]:
    """Raises unless both the profile and the user allow guards."""
    if not profile.facts.allow_guards:
        message = f"Guards are off in the profile {profile.name}. Set `facts.allowGuards` there."
        raise AxiomError(Code.FACT_DISABLED, message)
    if _is_a_workspace(project):
        message = "No guard runs in an agent's workspace. Check its plan in the project itself."
        raise AxiomError(Code.FACT_DISABLED, message)
    lasting = lasting_allowlist(project.root)
    if lasting is None and not project.guards.allowed:
        line = redacted_command(shlex.join([guard.command, *guard.args]))
        message = (
            f"It would run `{line}`, and guards are not allowed in this project. "
            "A person can allow them with `axiom-tui guards --allow`, or pass --allow-guards."
        )
        raise AxiomError(Code.FACT_DISABLED, message, reason=NOT_ALLOWED)
    return [*project.guards.allowlist, *(lasting or ())]


def _wait(project: Project, runs: list[GuardRun]) -> None:
    patience = 0 if holds_the_lock() else project.guards.patience
    started = time.monotonic()
    for run in runs:
        while not run.ended.is_set():
            if patience is not None and time.monotonic() - started >= patience:
                return
            if project.guards.cancelled():
                project.guard_runs.forget(run.digest)
            run.ended.wait(POLL_SECONDS)


def _findings(project: Project, check: Check, run: GuardRun | AxiomError) -> list[Finding]:
    is_advisory = project.guards.is_advisory and not holds_the_lock()
    if isinstance(run, GuardRun) and not run.ended.is_set():
        return [] if is_advisory else [_still_running(check)]
    outcome = run.outcome if isinstance(run, GuardRun) else run
    if not isinstance(outcome, AxiomError):
        return outcome
    if is_advisory and outcome.details.get("reason") == SCRIPT_CHANGED:
        return []
    fault = fault_of(check, outcome)
    facts = dict(fault.facts)
    if isinstance(check.params, dict):
        facts["command"] = check.params.get("command")
    if facts.get("reason") == NOT_ALLOWED:
        guard = _params(check)
        settings = [f"{name}={value}" for name, value in guard.env.items()]
        words = [*settings, guard.command, *guard.args]
        facts["commandLine"] = redacted_command(shlex.join(words))
    return [fault.model_copy(update={"facts": facts})]


def _still_running(check: Check) -> Finding:
    command = _params(check).command
    facts = {"code": Code.EBUSY.value, "__provider": True, "reason": RUNNING}
    return Finding(
        id=check.id,
        severity="info",
        predicate=GUARD,
        message=f"The guard {command} is running.",
        facts={"command": command} | facts,
    )
