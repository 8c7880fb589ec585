"""A plan or an entry of work in one row, in the words of the app's inbox."""

import shutil
import sys
import textwrap
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from rich.cells import cell_len, set_cell_size

from axiom_tui.cli.context import CommandContext, paint
from axiom_tui.cli.output import is_still_working, line_counts
from axiom_tui.diff.visible import visible
from axiom_tui.model.assessment import Assessment
from axiom_tui.model.clock import short_age
from axiom_tui.model.digests import short
from axiom_tui.model.errors import AxiomError
from axiom_tui.model.wording import count, shortened, some
from axiom_tui.model.workspace import DEFAULT_NAME
from axiom_tui.review.edit.rebase import rebase_of
from axiom_tui.review.history.descriptions import why_it_fails
from axiom_tui.review.policy.assessment import assess
from axiom_tui.review.preview.preview import Preview, preview_of
from axiom_tui.review.signals.collect import signals_of
from axiom_tui.review.signals.credentials import without_repeats
from axiom_tui.review.signals.files import overlap_signals
from axiom_tui.review.state.plan_state import PlanState
from axiom_tui.review.state.status import status_of
from axiom_tui.store.store import Store

_MOST_COMPARED_FILES = 200
_LONGEST_TITLE = 60
_SHORTEST_TITLE = 16
_COLOURS = {
    **dict.fromkeys(["pass", "undo"], "green"),
    **dict.fromkeys(["stale", "mergeable", "blocked", "unreviewed"], "yellow"),
    **dict.fromkeys(["fail", "error", "conflicts", "diverged", "interrupted", "invalid"], "red"),
}


class _Row(NamedTuple):
    digest: str
    status: str
    title: str
    size: str
    age: str
    origin: str
    advice: str


def assessed(
    call: CommandContext, plan: PlanState, preview: Preview, inbox: list[PlanState]
) -> Assessment:
    """With every signal, as the app's checks pane has them."""
    assessment = assess(call.project, plan)
    signals = signals_of(preview) + overlap_signals(plan, inbox)
    signals = without_repeats(signals, assessment.report)
    return replace(assessment, signals=assessment.signals + signals)


def conflicts_of(store: Store, plan: PlanState) -> list[str] | None:
    """None unless the plan is stale and a merge can be tried."""
    with suppress(AxiomError, OSError):
        return rebase_of(store, plan).conflicts if plan.state == "stale" else None
    return None


def stale_advice(plan: PlanState, conflicts: list[str] | None) -> str:
    cause = f"{some(plan.drifted_paths())} changed after this plan was made"
    if conflicts is None:
        return f"{cause}, and it cannot be merged. Reject it, so that the agent redoes it."
    if conflicts:
        where = "" if conflicts == plan.drifted_paths() else f" in {some(conflicts)}"
        return f"{cause}. Resolve the conflict{where} in the app."
    return f"{cause}. It merges cleanly: use `approve` or the app."


def row_lines(
    call: CommandContext, plans: Sequence[PlanState], numbered: bool = False
) -> Iterator[str]:
    """Advice stands under its row. What blocks several rows, as a freeze does, is said once."""
    inbox = [plan for plan in plans if plan.in_inbox]
    rows = [_row(call, plan, inbox) for plan in plans]
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    number_width = len(f"{len(rows)}. ") if numbered else 0
    given: set[str] = set()
    for number, row in enumerate(rows, start=1):
        start = f"{number}. ".rjust(number_width) if numbered else ""
        yield start + _line(row, widths, number_width)
        if row.advice and (row.status != "blocked" or row.advice not in given):
            given.add(row.advice)
            yield from _indented(row.advice, number_width + 2)


def _line(row: _Row, widths: list[int], taken: int) -> str:
    digest, status, title, size, when, origin, _ = widths
    if sys.stdout and sys.stdout.isatty():
        others = taken + digest + status + size + when + origin + 2 * 5
        title = min(title, max(shutil.get_terminal_size().columns - others, _SHORTEST_TITLE))
    fits = cell_len(row.title) <= title
    text = row.title if fits else f"{set_cell_size(row.title, title - 1)}…"
    cells = [
        row.digest,
        paint(row.status.ljust(status), _COLOURS.get(row.status)),
        set_cell_size(text, title),
        row.size.rjust(size),
        row.age.rjust(when),
        row.origin,
    ]
    return "  ".join(cells).rstrip()


def _indented(text: str, indent: int) -> list[str]:
    if not (sys.stdout and sys.stdout.isatty()):
        return [" " * indent + text]
    width = max(shutil.get_terminal_size().columns - indent, _SHORTEST_TITLE)
    return [" " * indent + line for line in textwrap.wrap(text, width, break_on_hyphens=False)]


def _row(call: CommandContext, plan: PlanState, inbox: list[PlanState]) -> _Row:
    assessment, counts = Assessment(), None
    if not plan.is_undecided:
        counts = plan.operation.line_counts if plan.operation else None
    elif len(plan.paths) <= _MOST_COMPARED_FILES and (preview := _loaded(call.store, plan)):
        assessment, counts = assessed(call, plan, preview, inbox), preview.line_counts()
    else:
        assessment = assess(call.project, plan)
    conflicts = conflicts_of(call.store, plan)
    files = count(len(plan.paths), "file") if plan.paths else ""
    return _Row(
        short(plan.digest),
        status_of(plan, assessment, conflicts),
        visible(shortened(plan.title, _LONGEST_TITLE)),
        line_counts(*counts) if counts else files,
        short_age(plan.sealed_at),
        visible(", ".join(_origin(call.store, plan, assessment))),
        visible(_advice(plan, assessment, conflicts)),
    )


def _loaded(store: Store, plan: PlanState) -> Preview | None:
    with suppress(AxiomError, OSError):  # its assessment says what is wrong
        preview = preview_of(store, plan)
        preview.load()
        return preview
    return None


def _origin(store: Store, plan: PlanState, assessment: Assessment) -> Iterator[str]:
    if plan.agent:
        yield f"{plan.agent} works" if is_still_working(store, plan) else plan.agent
    if plan.workspace not in (None, DEFAULT_NAME):
        yield f"in {plan.workspace}"
    if assessment.signals:
        yield count(len(assessment.signals), "signal")


def _advice(plan: PlanState, assessment: Assessment, conflicts: list[str] | None) -> str:
    if plan.state == "stale":
        return stale_advice(plan, conflicts)
    if plan.state == "invalid":
        return plan.invalidity().message
    if plan.state == "interrupted":
        return "Its write was cut off. Run `axiom-tui recover`."
    if assessment.blocker is None:
        return ""
    fails = assessment.blocker.details.get("verdict") == "fail"
    return why_it_fails(assessment.report) if fails else assessment.blocker.message
