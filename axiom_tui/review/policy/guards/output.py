"""From what a guard printed to findings, without the credentials in it."""

import re
from typing import Any, NamedTuple

from pydantic import Field

from axiom_tui.engine.checks.findings import in_report_order
from axiom_tui.engine.checks.predicates.guard import External
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.model.guards import GUARD
from axiom_tui.model.paths import path_errors
from axiom_tui.model.report import Finding
from axiom_tui.model.wire import JsonObject, Omittable, Severity, Wire
from axiom_tui.model.wording import count, shortened
from axiom_tui.review.privacy.redaction import redacted

# More than the evidence is redacted, so that a credential that the cut divides is still found.
TAIL_BYTES = 65536

_EVIDENCE_CHARACTERS = 2048
_LONGEST_TEXT = 2000
_THROWN = re.compile(r"\w*Error\b")  # Node ends with its stack and its version
_LONGEST_QUOTE = 200
_MOST_FINDINGS = 500
_LEGACY_LINE = re.compile(r"(OK|FAIL)\s+(\S.*)")
# These would make a finding pass for a fault, or for one that a person has waived.
_OUR_FACTS = ("__provider", "waived")


class _Reported(Wire):
    id: str = Field(min_length=1)
    severity: Omittable[Severity] = None
    message: str
    path: Omittable[str] = None
    facts: JsonObject = Field(default_factory=dict)


class _Answer(Wire):
    ok: bool
    findings: list[_Reported] = Field(default_factory=list)


class Printed(NamedTuple):
    exit_code: int | None
    stdout: bytes
    stderr: bytes

    def evidence(self) -> dict[str, Any]:
        stdout, stderr = _tail(self.stdout), _tail(self.stderr)
        return {"exitCode": self.exit_code, "stdout": stdout, "stderr": stderr}


def findings_of(guard: External, printed: Printed) -> list[Finding]:
    evidence = printed.evidence()
    if printed.exit_code != 0:
        lines = [line for line in evidence["stderr"].splitlines() if line.strip()]
        telling = [line for line in lines if _THROWN.match(line)] or lines
        said = f" ({shortened(telling[-1], _LONGEST_QUOTE)})" if telling else ""
        message = (
            f"{guard.command} exited with {printed.exit_code}{said}. "
            "A guard must exit with 0, even when it objects."
        )
        raise AxiomError(Code.GUARD_OUTPUT, message, facts={"evidence": evidence})
    try:
        answer = _answer_in(printed.stdout.decode("utf-8-sig", "replace"), guard.legacy_text)
    except AxiomError as error:
        message = f'{_safe(error.message)} Make {guard.command} print {{"ok": true}} or the like.'
        raise AxiomError(Code.GUARD_OUTPUT, message, facts={"evidence": evidence}) from error
    reported = answer.findings
    if not answer.ok and not reported:
        reported = [_Reported(id=GUARD, message=f"{guard.command} objects, and gives no reason.")]
    default: Severity = "info" if answer.ok else "error"
    facts = {"command": guard.command, "evidence": evidence}
    findings = [
        Finding(
            id=each.id,
            severity=each.severity or default,
            predicate=GUARD,
            message=each.message,
            path=each.path,
            facts=each.facts,
        )
        for each in reported
    ]
    return [_cleaned(each, facts) for each in _bounded(findings)]


def _answer_in(text: str, accepts_lines: bool) -> _Answer:
    try:
        return _Answer.from_json(text, Code.GUARD_OUTPUT, "Its output")
    except AxiomError:
        lines = (_LEGACY_LINE.fullmatch(line.strip()) for line in text.splitlines())
        verdicts = list(filter(None, lines)) if accepts_lines else []
        if not verdicts:
            raise
    failures = [_failure(each[2]) for each in verdicts if each[1] == "FAIL"]
    return _Answer(ok=not failures, findings=failures)


def _failure(text: str) -> _Reported:
    """A name may hold a colon, as in `lint:css: too long`."""
    name, _, reason = text.partition(": " if ": " in text else ":")
    return _Reported(id=name.strip() or GUARD, message=reason.strip() or "The guard objects.")


def _bounded(findings: list[Finding]) -> list[Finding]:
    if len(findings) <= _MOST_FINDINGS:
        return findings
    ordered = in_report_order(findings)
    rest = ordered[_MOST_FINDINGS:]
    message = f"The guard has {count(len(rest), 'more finding')}, which this does not list."
    summary = Finding(id=GUARD, severity=rest[0].severity, predicate=GUARD, message=message)
    return [*ordered[:_MOST_FINDINGS], summary]


def _cleaned(finding: Finding, common: dict[str, Any]) -> Finding:
    facts = {key: each for key, each in finding.facts.items() if key not in _OUR_FACTS}
    path = finding.path
    if path is not None and (path_errors(path) or _safe(path) != path):
        facts["rawPath"], path = path, None
    update = {"id": _safe(finding.id), "message": _safe(finding.message), "path": path}
    return finding.model_copy(update=update | {"facts": _safe(facts) | common})


def _safe(value: Any) -> Any:
    if isinstance(value, str):
        text = redacted(value[:TAIL_BYTES])
        return text if len(text) <= _LONGEST_TEXT else f"{text[:_LONGEST_TEXT]}…"
    if isinstance(value, dict):
        return {_safe(key): _safe(each) for key, each in value.items()}
    return list(map(_safe, value)) if isinstance(value, list) else value


def _tail(output: bytes) -> str:
    return redacted(output[-TAIL_BYTES:].decode(errors="replace"))[-_EVIDENCE_CHARACTERS:]
