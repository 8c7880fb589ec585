"""A comparison as lines of text."""

from collections.abc import Iterator, Sequence

from rich.cells import cell_len, set_cell_size

from axiom_tui.diff.visible import visible
from axiom_tui.extras.experiments.comparison import Comparison, Metric, MetricSummary
from axiom_tui.model.digests import short
from axiom_tui.model.wording import count

_MISSING = "-"


def comparison_lines(comparison: Comparison) -> Iterator[str]:
    """Names from the input are made visible here, where their width counts."""
    yield from _aligned(_outcome_rows(comparison))
    if rows := _counter_rows(comparison):
        heading = ["Median of", comparison.baseline.arm, comparison.candidate.arm]
        yield ""
        yield from _aligned([heading, *rows])
    yield ""
    yield visible(_ratio_line(comparison))
    yield ""
    yield from comparison.limitations


def _outcome_rows(comparison: Comparison) -> list[list[str]]:
    baseline, candidate = comparison.baseline, comparison.candidate
    mixed = len({(cell.model, cell.cohort) for cell in comparison.cells}) > 1
    rows = [["Task", "Arm", "Verified", "Median", "p95", "Failures"]]
    for cell in comparison.cells:
        task = f"{cell.task_id} ({cell.model}, {short(cell.cohort)})" if mixed else cell.task_id
        rows.append([task, baseline.arm, *_figures(cell.baseline)])
        rows.append(["", candidate.arm, *_figures(cell.candidate)])
    if len(comparison.cells) > 1:
        rows.append(["All tasks", baseline.arm, *_figures(baseline)])
        rows.append(["", candidate.arm, *_figures(candidate)])
    return rows


def _figures(summary: MetricSummary) -> list[str]:
    failures = [
        f"{times} {kind.removeprefix('completed_')}"
        for kind, times in summary.failures.items()
        if times
    ]
    return [
        f"{summary.verified_count}/{summary.count} {summary.success_rate:.0%}",
        _time(summary.successful_elapsed_median_ms),
        _time(summary.successful_elapsed_p95_ms),
        ", ".join(failures),
    ]


def _time(milliseconds: float | None) -> str:
    return _MISSING if milliseconds is None else f"{milliseconds:,.0f} ms"


def _counter_rows(comparison: Comparison) -> list[list[str]]:
    rows = []
    for name, baseline in comparison.baseline.metrics.items():
        candidate = comparison.candidate.metrics[name]
        if baseline.observed_count or candidate.observed_count:
            rows.append([name, _counter(baseline), _counter(candidate)])
    return rows


def _counter(metric: Metric) -> str:
    if metric.median is None:
        return _MISSING
    figure = f"{metric.median:,.1f}".removesuffix(".0")
    return f"{figure} ({metric.missing_count} missing)" if metric.missing_count else figure


def _ratio_line(comparison: Comparison) -> str:
    ratio = comparison.median_candidate_over_baseline_elapsed_ratio
    if ratio is None:
        return "No pair was verified and timed in both arms, so there is no ratio of times."
    return (
        f"{comparison.candidate.arm} took {ratio:.2f} times as long as {comparison.baseline.arm} "
        f"(the median of {count(comparison.ratio_sample_count, 'pair')} verified in both arms)."
    )


def _aligned(rows: Sequence[Sequence[str]]) -> Iterator[str]:
    shown = [[visible(text) for text in row] for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(*shown, strict=True)]
    for row in shown:
        yield "  ".join(map(set_cell_size, row, widths)).rstrip()
