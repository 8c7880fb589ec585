"""The record of one attempt, and the stream that carries such records."""

import codecs
from typing import Annotated, Any, BinaryIO, Literal, NamedTuple, Self

from pydantic import Field, model_validator

from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.model.json_text import parse_json
from axiom_tui.model.limits import MAX_SAFE_INTEGER
from axiom_tui.model.wire import Count, Omittable, Wire

MAX_INPUT_BYTES = 8_000_000

TrialOutcome = Literal["completed", "failed", "timeout", "cancelled"]
MetricsStatus = Literal["observed", "partial", "unavailable"]
_Label = Annotated[str, Field(min_length=1)]
_Milliseconds = Annotated[int | float, Field(ge=0, le=MAX_SAFE_INTEGER)]


class Counters(Wire):
    input_tokens: Omittable[Count] = None
    output_tokens: Omittable[Count] = None
    reasoning_tokens: Omittable[Count] = None
    cache_read_tokens: Omittable[Count] = None
    tool_calls: Omittable[Count] = None
    tool_errors: Omittable[Count] = None


class Trial(Counters):
    task_id: Annotated[_Label, Field(alias="taskID")]
    arm: _Label
    model: _Label
    cohort: _Label
    repetition: Count
    outcome: TrialOutcome
    verified: bool
    elapsed_ms: _Milliseconds
    verification_ms: Omittable[_Milliseconds] = None
    metrics_status: Omittable[MetricsStatus] = None

    @model_validator(mode="after")
    def _only_completed_runs_are_verified(self) -> Self:
        if self.verified and self.outcome != "completed":
            raise ValueError("only a completed run can be verified")
        return self


class TrialRecord(Wire):
    type: Literal["run"] = "run"
    run: Trial


class ClosingRecord(Wire):
    type: Literal["comparison"] = "comparison"
    comparison: dict[str, Any] | None
    incomplete: bool


class Results(NamedTuple):
    runs: list[Trial]
    incomplete: bool = False
    """A stream said so, or it ended without its closing record."""


def read_results(source: BinaryIO) -> Results:
    data = source.read(MAX_INPUT_BYTES + 1)
    if len(data) > MAX_INPUT_BYTES:
        message = f"The input is over {MAX_INPUT_BYTES:,} bytes. Compare fewer tasks at a time."
        raise AxiomError(Code.INVALID_INPUT, message)
    data = data.removeprefix(codecs.BOM_UTF8)
    try:
        return _from_array(data) if data.lstrip().startswith(b"[") else _from_stream(data)
    except AxiomError as error:
        message = f"{error.message} Give the output of `eval run`, or a JSON array of runs."
        raise AxiomError(error.code, message, **error.details) from error


def _from_array(data: bytes) -> Results:
    items = enumerate(parse_json(data, Code.INVALID_INPUT, "The input"), 1)
    runs = [Trial.from_wire(item, Code.INVALID_INPUT, f"Run {number}") for number, item in items]
    return Results(runs)


def _from_stream(data: bytes) -> Results:
    runs, incomplete, closed = [], False, False
    for number, line in enumerate(data.splitlines(), 1):
        if not line.strip():
            continue
        what = f"The record on line {number}"
        record = parse_json(line, Code.INVALID_INPUT, what)
        match record:
            case {"type": "run"}:
                runs.append(TrialRecord.from_wire(record, Code.INVALID_INPUT, what).run)
                closed = False
            case {"type": "comparison"}:
                incomplete |= ClosingRecord.from_wire(record, Code.INVALID_INPUT, what).incomplete
                closed = True
            case _:
                raise AxiomError(Code.INVALID_INPUT, f"{what} needs the type run or comparison.")
    return Results(runs, incomplete or not closed)
