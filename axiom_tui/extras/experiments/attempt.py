"""Running an experiment: its attempts in order, each with its fixture and its oracle."""

import shlex
import shutil
import threading
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

from axiom_tui.engine.processes import Ending
from axiom_tui.extras.experiments.commands import CommandResult, TrialCommands, TrialSpec
from axiom_tui.extras.experiments.fixture import commit_set_up, make_fixture, scratch_folder
from axiom_tui.extras.experiments.manifest import ExperimentManifest
from axiom_tui.extras.experiments.records import Counters, Trial, TrialOutcome
from axiom_tui.model.errors import AxiomError, Code

_MOST_METRICS_BYTES = 65536
_NEVER_STARTED = CommandResult(Ending("cancelled", exit_code=None, elapsed_ms=0), tail="")


class Attempt(NamedTuple):
    run: Trial
    remarks: list[str]
    """Why it was not verified, or its counters were not taken."""


class _Verdict(NamedTuple):
    outcome: TrialOutcome
    verified: bool = False
    verification_ms: int | None = None
    remark: str = ""


def prepare(bench: TrialCommands) -> None:
    """Raise if the trial could not measure anything. Return early if it is cancelled."""
    arm = bench.trial.arm
    make_fixture(bench.fixture, bench.trial.task)
    for command in arm.setup:
        step = bench.run_set_up(command)
        if bench.cancelled.is_set():
            return
        if not step.succeeded:
            message = (
                f"The set-up of arm {arm.name}, `{shlex.join(command)}`, {step.describe()}. "
                "Correct it, then run the experiment again."
            )
            raise AxiomError(Code.INVALID_MANIFEST, message)
    if arm.setup:
        commit_set_up(bench.fixture)
    bench.require_agent()
    _require_failing_oracle(bench)


def _require_failing_oracle(bench: TrialCommands) -> None:
    # On a copy: what an oracle leaves behind could guide the agent, or be a stale cache later.
    with scratch_folder() as scratch:
        copy = shutil.copytree(bench.fixture, scratch / bench.fixture.name, symlinks=True)
        step = bench.run_oracle(copy)
    if step.succeeded or step.ending.cause == "timeout":
        problem = "passes" if step.succeeded else "runs out of time"
        message = (
            f"The oracle of task {bench.trial.task.id} {problem} in arm {bench.trial.arm.name} "
            "before the agent has run. Make it exit with an error until the task is done."
        )
        raise AxiomError(Code.INVALID_MANIFEST, message)


def attempt(bench: TrialCommands, cohort: str) -> Attempt:
    prepare(bench)
    agent = _NEVER_STARTED if bench.cancelled.is_set() else bench.run_agent()
    metrics, complaint = _reported(bench.metrics_file, cut_off=agent.ending.cause != "exit")
    verdict = _judge(bench, agent)
    run = Trial(
        task_id=bench.trial.task.id,
        arm=bench.trial.arm.name,
        model=bench.manifest.model,
        cohort=cohort,
        repetition=bench.trial.repetition,
        outcome=verdict.outcome,
        verified=verdict.verified,
        elapsed_ms=agent.ending.elapsed_ms,
        verification_ms=verdict.verification_ms,
        **metrics,
    )
    return Attempt(run, [remark for remark in (verdict.remark, complaint) if remark])


def _judge(bench: TrialCommands, agent: CommandResult) -> _Verdict:
    if agent.ending.cause != "exit":
        return _Verdict(agent.ending.cause)
    if not agent.succeeded:
        return _Verdict("failed", remark=f"The agent {agent.describe()}.")
    try:
        oracle = bench.run_oracle(bench.fixture)
    except AxiomError as error:  # it started before, so the agent has removed what it needs
        return _Verdict("completed", remark=error.message)
    if oracle.ending.cause == "cancelled":
        return _Verdict("cancelled")
    remark = "" if oracle.succeeded else f"The oracle {oracle.describe()}."
    return _Verdict("completed", oracle.succeeded, oracle.ending.elapsed_ms, remark)


def _reported(file: Path, cut_off: bool) -> tuple[dict[str, Any], str]:
    """The run's fields from the agent's counters, and what was wrong with those."""
    unavailable = {"metricsStatus": "unavailable"}
    if not file.is_file():
        return unavailable, ""
    try:
        with file.open("rb") as source:
            data = source.read(_MOST_METRICS_BYTES)
        counters = Counters.from_json(data, Code.INVALID_INPUT, "The metrics file").to_wire()
    except (AxiomError, OSError) as error:
        return unavailable, f"No counters were taken. {error}"
    if not counters:
        return unavailable, ""
    return counters | {"metricsStatus": "partial" if cut_off else "observed"}, ""


@dataclass(frozen=True)
class Experiment:
    manifest: ExperimentManifest
    manifest_folder: Path
    cancelled: threading.Event

    def trials(self) -> list[TrialSpec]:
        """The arms take turns to go first, so that neither always finds the caches warm."""
        arms, trials = self.manifest.arms, []
        for repetition in range(self.manifest.repetitions):
            for position, task in enumerate(self.manifest.tasks):
                order = arms[::-1] if (repetition + position) % 2 else arms
                trials += [TrialSpec(task, arm, repetition) for arm in order]
        return trials

    def check_commands(self) -> None:
        """Find a faulty task or arm before any agent's time is spent."""
        for task, arm in product(self.manifest.tasks, self.manifest.arms):
            if self.cancelled.is_set():
                return
            with scratch_folder() as scratch:
                prepare(self._bench(TrialSpec(task, arm, 0), scratch))

    def attempts(self) -> Iterator[Attempt]:
        cohort = self.manifest.cohort()
        for trial in self.trials():
            if self.cancelled.is_set():
                return
            with scratch_folder() as scratch:
                done = attempt(self._bench(trial, scratch), cohort)
            yield done

    def _bench(self, trial: TrialSpec, scratch: Path) -> TrialCommands:
        return TrialCommands(self.manifest, self.manifest_folder, trial, scratch, self.cancelled)
