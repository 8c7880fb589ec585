"""Matching each run with the other arm's run of the same task and repetition."""

from collections.abc import Sequence
from typing import NamedTuple

from axiom_tui.evidence.experiments.records import Run
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.model.wording import count, some


class Pair(NamedTuple):
    baseline: Run
    candidate: Run


def pair_up(runs: Sequence[Run], baseline: str | None, candidate: str | None) -> list[Pair]:
    """Nothing is left out: dropping a run could hide a failure."""
    arms = _choose_arms(runs, baseline, candidate)
    slots: dict[tuple[str, str, str, int], dict[str, Run]] = {}
    for run in runs:
        slot = slots.setdefault((run.task_id, run.model, run.cohort, run.repetition), {})
        if run.arm in slot:
            message = (
                f"{_describe(run)} is there twice. Give each run once, and change "
                "runtimeRevision before you repeat an experiment to add to its results."
            )
            raise AxiomError(Code.INVALID_INPUT, message)
        slot[run.arm] = run
    alone = [run for slot in slots.values() if len(slot) == 1 for run in slot.values()]
    if alone:
        message = (
            f"{_describe(alone[0])} has no partner of the same model and cohort in the other arm "
            f"({count(len(alone), 'unpaired run')} in all). Run the experiment to its end."
        )
        raise AxiomError(Code.INVALID_INPUT, message)
    return [Pair(*(slot[arm] for arm in arms)) for slot in slots.values()]


def _choose_arms(runs: Sequence[Run], baseline: str | None, candidate: str | None) -> list[str]:
    """The baseline, then the candidate."""
    arms = list(dict.fromkeys(run.arm for run in runs))
    if len(arms) != 2:
        found = f"{count(len(arms), 'arm')} ({some(arms)})" if arms else "no runs"
        message = f"The input has {found}. Give the runs of exactly two arms."
        raise AxiomError(Code.INVALID_INPUT, message)
    for name in (baseline, candidate):
        if name is not None and name not in arms:
            raise AxiomError(Code.USAGE, f"No arm is named {name}. Name {arms[0]} or {arms[1]}.")
    first, second = arms
    if baseline is None and candidate is None:
        baseline, candidate = "baseline", "candidate"
    elif baseline == candidate:
        message = f"The baseline and the candidate are both {baseline}. Name {first} and {second}."
        raise AxiomError(Code.USAGE, message)
    return [second, first] if second == baseline or first == candidate else arms


def _describe(run: Run) -> str:
    return f"The run of task {run.task_id}, repetition {run.repetition}, in arm {run.arm}"
