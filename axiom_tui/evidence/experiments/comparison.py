"""How two arms compare, as AX Code's comparison document."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Annotated

from pydantic import Field
from pydantic.alias_generators import to_camel

from axiom_tui.evidence.experiments.pairing import Pair, pair_up
from axiom_tui.evidence.experiments.records import Counters, Results, Run
from axiom_tui.evidence.statistics import FEWEST_SAMPLES_FOR_P95, median, p95
from axiom_tui.model.wire import Wire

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


class Summary(Wire):
    count: int
    verified_count: int
    success_rate: float
    successful_elapsed_median_ms: _Figure
    successful_elapsed_p95_ms: _Figure
    failures: dict[str, int]
    metrics: dict[str, Metric]


class ArmSummary(Summary):
    arm: str


class Cell(Wire):
    task_id: Annotated[str, Field(alias="taskID")]
    model: str
    cohort: str
    baseline: Summary
    candidate: Summary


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


def _whole_arm(runs: Sequence[Run], cell_count: int) -> ArmSummary:
    fields = dict(_summary(runs))
    if cell_count > 1:  # the tail of a mixture only tells which task is the slowest
        fields["successful_elapsed_p95_ms"] = None
    return ArmSummary(arm=runs[0].arm, **fields)


def _summary(runs: Sequence[Run]) -> Summary:
    times = [run.elapsed_ms for run in runs if run.verified]
    failures = Counter(_failure(run) for run in runs if not run.verified)
    return Summary(
        count=len(runs),
        verified_count=len(times),
        success_rate=len(times) / len(runs),
        successful_elapsed_median_ms=median(times),
        successful_elapsed_p95_ms=p95(times),
        failures={kind: failures[kind] for kind in _FAILURES},
        metrics={to_camel(name): _metric(runs, name) for name in Counters.model_fields},
    )


def _failure(run: Run) -> str:
    return "completed_unverified" if run.outcome == "completed" else run.outcome


def _metric(runs: Sequence[Run], counter: str) -> Metric:
    whole = [run for run in runs if run.metrics_status not in ("partial", "unavailable")]
    values = [value for run in whole if (value := getattr(run, counter)) is not None]
    return Metric(
        observed_count=len(values), missing_count=len(runs) - len(values), median=median(values)
    )
