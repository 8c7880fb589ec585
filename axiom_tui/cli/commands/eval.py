"""`eval run` and `eval compare`."""

import json
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

import click

from axiom_tui.cli.context import cancelling
from axiom_tui.cli.main import BAD_INPUT, complain
from axiom_tui.cli.options import json_option
from axiom_tui.diff.visible import visible
from axiom_tui.extras.experiments.attempt import Attempt, Experiment
from axiom_tui.extras.experiments.comparison import compare
from axiom_tui.extras.experiments.manifest import read_manifest
from axiom_tui.extras.experiments.records import ClosingRecord, Results, TrialRecord, read_results
from axiom_tui.extras.experiments.table import comparison_lines
from axiom_tui.model.errors import AxiomError, Code, coded
from axiom_tui.model.wire import Wire
from axiom_tui.model.wording import count

_EXIT_CODE_OF_SIGNAL_0 = 128
_CUT_SHORT = ClosingRecord(comparison=None, incomplete=True)

_unused_root_option = click.option(
    "--root", metavar="DIR", expose_value=False, help="Not used: experiments need no project."
)


@click.group("eval", no_args_is_help=False)
@_unused_root_option
@json_option
def eval_command(as_json: bool) -> None:
    """Compare an agent in two configurations, such as with and without review."""


@eval_command.command("run")
@click.argument("path", metavar="MANIFEST")
@_unused_root_option
@click.option("--json", is_flag=True, expose_value=False, help="Print a bad input's error as JSON.")
def _run(path: str) -> int:
    """Run every task in both arms, and print an NDJSON record of each attempt.

    The manifest's commands run with your rights. `-` is standard input.
    """
    with _opened(path) as source:
        manifest = read_manifest(source.read())
    experiment = Experiment(manifest, Path(path).absolute().parent, threading.Event())
    with cancelling(experiment.cancelled) as signals:
        _tell(f"Checking that the oracles of {count(len(manifest.tasks), 'task')} fail…")
        experiment.check_commands()
        try:
            finished = _stream(experiment)
        except BrokenPipeError:
            raise
        except (AxiomError, OSError) as error:  # records are out, so the stream needs its end
            _emit(_CUT_SHORT)
            complain(coded(error))
            return BAD_INPUT
    return 0 if finished else _EXIT_CODE_OF_SIGNAL_0 + signals[0]


@eval_command.command("compare")
@click.argument("path", metavar="[FILE]", default="-")
@click.option("--baseline", metavar="ARM", help="Default: the arm so named, else the first.")
@click.option("--candidate", metavar="ARM", help="Default: the other arm.")
@_unused_root_option
@json_option
@click.pass_context
def _compare(
    context: click.Context, path: str, baseline: str | None, candidate: str | None, as_json: bool
) -> int:
    """Compare two arms, from the output of `eval run` or a JSON array of runs.

    Without FILE, or with `-`, reads standard input.
    """
    with _opened(path) as source:
        comparison = compare(read_results(source), baseline, candidate)
    if as_json or (context.parent and context.parent.params["as_json"]):
        _emit(comparison)
    else:
        print("\n".join(comparison_lines(comparison)))
    return 0


def _stream(experiment: Experiment) -> bool:
    """Whether every attempt ran to its end."""
    total, runs = len(experiment.trials()), []
    for attempt in experiment.attempts():
        runs.append(attempt.run)
        _emit(TrialRecord(run=attempt.run))
        _tell(visible(f"[{len(runs)}/{total}] {_progress(attempt)}"))
    if len(runs) < total or runs[-1].outcome == "cancelled":
        _emit(_CUT_SHORT)
        _tell(f"Cancelled with {len(runs)} of {total} attempts recorded. Nothing was compared.")
        return False
    comparison = compare(Results(runs))
    _emit(ClosingRecord(comparison=comparison.to_wire(), incomplete=False))
    _tell("\n".join(["", *comparison_lines(comparison)]))
    return True


def _progress(attempt: Attempt) -> str:
    run = attempt.run
    judgement = "verified" if run.verified else "unverified"
    result = judgement if run.outcome == "completed" else run.outcome
    line = f"{run.task_id}, {run.arm}: {result} after {run.elapsed_ms:,} ms."
    return " ".join([line, *attempt.remarks])


def _emit(document: Wire) -> None:
    print(json.dumps(document.to_wire()), flush=True)


def _tell(text: str) -> None:
    if sys.stderr:
        with suppress(OSError):  # a closed terminal must not cost the records
            print(text, file=sys.stderr, flush=True)


@contextmanager
def _opened(path: str) -> Iterator[BinaryIO]:
    if path == "-":
        if sys.stdin is None or sys.stdin.isatty():
            raise click.UsageError("Name a file, or pipe one in.", click.get_current_context())
        yield sys.stdin.buffer
        return
    try:
        with open(path, "rb") as source:
            yield source
    except OSError as error:
        code = Code.NOT_FOUND if isinstance(error, FileNotFoundError) else Code.INVALID_INPUT
        message = f"{path} cannot be read: {error.strerror}. Check the path."
        raise AxiomError(code, message) from error
