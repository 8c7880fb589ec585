"""Reading a Plan from JSON, YAML or `.axm`. Every fault has a line and a column."""

import json
import re
from importlib import import_module
from pathlib import PurePath
from typing import Any, Literal

from axiom_tui.engine.compile.formats.positions import Parsed, SyntaxProblem, position
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.model.plan import Plan
from axiom_tui.model.wire import summary_of

PlanFormat = Literal["json", "yaml", "axm"]

_BY_EXTENSION: dict[str, PlanFormat] = {
    ".json": "json",
    ".yaml": "yaml",
    ".yml": "yaml",
    ".axm": "axm",
}
_JSON_START = re.compile(r"\s*+[{\[]")
_AXM_START = re.compile(r'\s*+(?:axiom[\s"]|//|/\*)')


def read_plan(data: bytes, name: str | None = None, format: PlanFormat | None = None) -> Plan:
    """Without a `format`, the extension of the file's `name` decides, else its first token."""
    try:
        text = _clean(data.decode(json.detect_encoding(data)))
    except UnicodeDecodeError as error:
        before = _clean(error.object[: error.start].decode(error.encoding, "replace"))
        problem = SyntaxProblem(
            f"a byte is not {error.encoding.upper()}; save it as UTF-8", len(before)
        )
        raise _refusal(before, [problem]) from error
    plan, problems = _read(text, format or _format_of(name, text))
    if plan is None:
        raise _refusal(text, problems)
    return plan


def parse_axm(source: str) -> tuple[dict[str, Any] | None, list[dict[str, Any]]]:
    """The Plan with its defaults filled in, or the diagnostics that stand in its way."""
    text = _clean(source)
    plan, problems = _read(text, "axm")
    return plan.to_wire() if plan else None, [_diagnostic(text, problem) for problem in problems]


def _clean(text: str) -> str:
    return text.removeprefix("\ufeff").replace("\r\n", "\n")


def _format_of(name: str | None, text: str) -> PlanFormat:
    if named := _BY_EXTENSION.get(PurePath(name or "").suffix.lower()):
        return named
    if _JSON_START.match(text):
        return "json"
    return "axm" if _AXM_START.match(text) else "yaml"


def _read(text: str, format: PlanFormat) -> tuple[Plan | None, list[SyntaxProblem]]:
    # A JSON plan should not wait for the other formats' libraries to load.
    reader = import_module(f"{__package__}.{format}")
    try:
        parsed: Parsed = reader.parse(text)
    except SyntaxProblem as problem:
        return None, [problem]
    try:
        return Plan.from_wire(parsed.document, Code.INVALID_PLAN, "The plan"), []
    except AxiomError as error:
        outline = parsed.outline()
        issues = error.details["issues"]
        return None, [outline.problem_at(issue["path"], issue["message"]) for issue in issues]


def _refusal(text: str, problems: list[SyntaxProblem]) -> AxiomError:
    issues = [
        {"path": problem.path, "message": problem.message} | position(text, problem.start)
        for problem in problems
    ]
    line, column = issues[0]["line"], issues[0]["column"]
    message = f"The plan is not valid at line {line}, column {column}: {summary_of(issues)}."
    return AxiomError(Code.INVALID_PLAN, message, line=line, column=column, issues=issues)


def _diagnostic(text: str, problem: SyntaxProblem) -> dict[str, Any]:
    return {
        "severity": "error",
        "code": Code.INVALID_PLAN.value,
        "message": f"{problem.path}: {problem.message}" if problem.path else problem.message,
        "range": {"start": position(text, problem.start), "end": position(text, problem.end)},
    }
