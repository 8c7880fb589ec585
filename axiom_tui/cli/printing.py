"""Reports and diffs as lines of text. Each line that comes out is safe to print."""

from collections.abc import Iterable, Iterator

import click

from axiom_tui.cli.verb import paint
from axiom_tui.diff.file_diff import FileDiff
from axiom_tui.diff.rows import Row, Rows
from axiom_tui.diff.visible import visible, visible_lines
from axiom_tui.model.report import CheckReport
from axiom_tui.model.signal import Signal
from axiom_tui.model.wording import count
from axiom_tui.review.file_change import FileChange
from axiom_tui.review.telling import labels_of, place_of

_CONTEXT_LINES = 3
_SEVERITY_COLOURS = {"error": "red", "warn": "yellow", "info": None}
_SIGN_COLOURS = {"+": "green", "-": "red", " ": None}


def quoted(text: str) -> Iterator[str]:
    """Someone's own text, set off so that none of its lines can pass for ours."""
    return (f"│ {line}" for line in visible_lines(text))


def report_lines(report: CheckReport) -> Iterator[str]:
    verdict = paint(report.verdict, "green" if report.verdict == "pass" else "red")
    yield f"Checks: {verdict} (profile {visible(report.profile)})"
    for finding in report.findings:
        severity = paint(f"{finding.severity:<6}", _SEVERITY_COLOURS[finding.severity])
        message = " ".join([finding.message, *labels_of(finding)])
        yield f"  {severity} {_advice(finding.id, place_of(finding), message)}"


def signal_lines(signals: Iterable[Signal]) -> Iterator[str]:
    for signal in signals:
        advice = _advice(signal.kind, place_of(signal), signal.message)
        yield f"  {paint('signal', 'yellow')} {advice}"


def diff_lines(files: Iterable[FileChange]) -> Iterator[str]:
    for file in files:
        diff = file.load()
        notes = f" ({', '.join(file.notes)})" if file.notes else ""
        header = f"{file.letter} {visible(file.title)}{notes}  +{diff.added} -{diff.removed}"
        yield ""
        yield paint(header, "bold")
        yield from (f"! {line}" for line in [file.missing, *diff.summaries] if line)
        yield from content_lines(diff)


def diff_text(files: Iterable[FileChange]) -> str:
    """The same diff for a JSON document."""
    return "".join(f"{click.unstyle(line)}\n" for line in diff_lines(files)).removeprefix("\n")


def content_lines(diff: FileDiff) -> Iterator[str]:
    rows = Rows(diff, _CONTEXT_LINES, split=False)
    width = len(str(max(len(diff.old.lines), len(diff.new.lines))))
    for index, row in enumerate(rows):
        if row.kind == "hunk":
            heading = visible(rows.heading(index).strip())
            gap = f"@@ {count(row.hidden, 'unchanged line')} @@ {heading}"
            yield paint(gap.rstrip(), "cyan")
        else:
            yield _content_line(diff, row, width)


def _content_line(diff: FileDiff, row: Row, width: int) -> str:
    old = diff.old.number(row.old) if row.old is not None else None
    new = diff.new.number(row.new) if row.new is not None else None
    sign = " " if row.kind == "same" else "-" if row.new is None else "+"
    side, index = (diff.old, row.old or 0) if row.new is None else (diff.new, row.new)
    text = visible(side.text(index)) + diff.ending(side, index)
    return f"{old or '':>{width}} {new or '':>{width}} {paint(sign + text, _SIGN_COLOURS[sign])}"


def _advice(name: str, place: str, message: str) -> str:
    return "  ".join(visible(part) for part in (name, place, message) if part)
