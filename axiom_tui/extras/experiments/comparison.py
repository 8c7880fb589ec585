"""How two arms compare, pair by pair, as AX Code's comparison document."""

import math
import statistics
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Annotated, NamedTuple

from pydantic import Field
from pydantic.alias_generators import to_camel

from axiom_tui.extras.experiments.records import Counters, Results, Trial
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.model.wire import Wire
from axiom_tui.model.wording import count, some

FEWEST_SAMPLES_FOR_P95 = 20


def median(samples: Sequence[float]) -> float | None:
    return statistics.median(samples) if samples else None


def p95(samples: Sequence[float]) -> float | None:
    """By nearest rank. Of fewer than 20 samples, that would only be the largest."""
    if len(samples) < FEWEST_SAMPLES_FOR_P95:
        return None
    return sorted(samples)[math.ceil(0.95 * len(samples)) - 1]


class Pair(NamedTuple):
    baseline: Trial
    candidate: Trial


def pair_up(runs: Sequence[Trial], baseline: str | None, candidate: str | None) -> list[Pair]:
    """Nothing is left out: dropping a run could hide a failure."""
    arms = _choose_arms(runs, baseline, candidate)
    slots: dict[tuple[str, str, str, int], dict[str, Trial]] = {}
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


def _choose_arms(runs: Sequence[Trial], baseline: str | None, candidate: str | None) -> list[str]:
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


def _describe(run: Trial) -> str:
    return f"The run of task {run.task_id}, repetition {run.repetition}, in arm {run.arm}"


_Figure = int | float | None
_FAILURES = ("failed", "timeout", "cancelled", "completed_unverified")
_LIMITATIONS = (
    "Times cover verified runs only, so read them beside the success rates.",
    f"A p95 needs {FEWEST_SAMPLES_FOR_P95} verified runs of one task, model and cohort.",
    "Counters are the agent's own. Missing and partial ones are left out.",
    "The figures describe these runs. No test of significance was made.",
)
_CUT_SHORT = "The experiment was cut short, so some planned attempts may be missing."


class Metric(Wire):
    observed_count: int
    missing_count: int
    median: _Figure


class MetricSummary(Wire):
    count: int
    verified_count: int
    success_rate: float
    successful_elapsed_median_ms: _Figure
    successful_elapsed_p95_ms: _Figure
    failures: dict[str, int]
    metrics: dict[str, Metric]


class ArmSummary(MetricSummary):
    arm: str


class Cell(Wire):
    task_id: Annotated[str, Field(alias="taskID")]
    model: str
    cohort: str
    baseline: MetricSummary
    candidate: MetricSummary


class Comparison(Wire):
    cells: list[Cell]
    baseline: ArmSummary
    candidate: ArmSummary
    paired_verified_count: int
    ratio_sample_count: int
    median_candidate_over_baseline_elapsed_ratio: _Figure
    limitations: list[str]


def compare(
    results: Results, baseline: str | None = None, candidate: str | None = None
) -> Comparison:
    pairs = pair_up(results.runs, baseline, candidate)
    cells = _cells(pairs)
    verified = [pair for pair in pairs if pair.baseline.verified and pair.candidate.verified]
    ratios = [
        pair.candidate.elapsed_ms / pair.baseline.elapsed_ms
        for pair in verified
        if pair.baseline.elapsed_ms > 0
    ]
    return Comparison(
        cells=cells,
        baseline=_whole_arm([pair.baseline for pair in pairs], len(cells)),
        candidate=_whole_arm([pair.candidate for pair in pairs], len(cells)),
        paired_verified_count=len(verified),
        ratio_sample_count=len(ratios),
        median_candidate_over_baseline_elapsed_ratio=median(ratios),
        limitations=[_CUT_SHORT, *_LIMITATIONS] if results.incomplete else [*_LIMITATIONS],
    )


def _cells(pairs: Sequence[Pair]) -> list[Cell]:
    groups: dict[tuple[str, str, str], list[Pair]] = defaultdict(list)
    for pair in pairs:
        groups[pair.baseline.task_id, pair.baseline.model, pair.baseline.cohort].append(pair)
    return [
        Cell(
            task_id=task_id,
            model=model,
            cohort=cohort,
            baseline=_summary([pair.baseline for pair in group]),
            candidate=_summary([pair.candidate for pair in group]),
        )
        for (task_id, model, cohort), group in groups.items()
    ]


def _whole_arm(runs: Sequence[Trial], cell_count: int) -> ArmSummary:
    fields = dict(_summary(runs))
    if cell_count > 1:  # the tail of a mixture only tells which task is the slowest
        fields["successful_elapsed_p95_ms"] = None
    return ArmSummary(arm=runs[0].arm, **fields)


def _summary(runs: Sequence[Trial]) -> MetricSummary:
    times = [run.elapsed_ms for run in runs if run.verified]
    failures = Counter(_failure(run) for run in runs if not run.verified)
    return MetricSummary(
        count=len(runs),
        verified_count=len(times),
        success_rate=len(times) / len(runs),
        successful_elapsed_median_ms=median(times),
        successful_elapsed_p95_ms=p95(times),
        failures={kind: failures[kind] for kind in _FAILURES},
        metrics={to_camel(name): _metric(runs, name) for name in Counters.model_fields},
    )


def _failure(run: Trial) -> str:
    return "completed_unverified" if run.outcome == "completed" else run.outcome


def _metric(runs: Sequence[Trial], counter: str) -> Metric:
    whole = [run for run in runs if run.metrics_status not in ("partial", "unavailable")]
    values = [value for run in whole if (value := getattr(run, counter)) is not None]
    return Metric(
        observed_count=len(values), missing_count=len(runs) - len(values), median=median(values)
    )
