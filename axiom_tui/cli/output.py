"""Reports and diffs as lines of text. Each line that comes out is safe to print."""

import json
import sys
from collections.abc import Iterable, Iterator
from typing import Any

from axiom_tui.cli.context import CommandContext, paint
from axiom_tui.diff.file_diff import FileDiff
from axiom_tui.diff.visible import harmless, visible, visible_lines
from axiom_tui.engine.write.prepare import prepare
from axiom_tui.model.assessment import Signal, Signer
from axiom_tui.model.bundle import Bundle
from axiom_tui.model.errors import AxiomError
from axiom_tui.model.report import CheckReport
from axiom_tui.model.turn import Turn
from axiom_tui.review.history.descriptions import labels_of, place_of
from axiom_tui.review.preview import text
from axiom_tui.review.preview.file_change import FileChange
from axiom_tui.review.state.plan_state import PlanState, plan_state_of
from axiom_tui.store.store import Store

_SEVERITY_COLOURS = {"error": "red", "warn": "yellow", "info": None}
_SIGNER_COLOURS = {"trusted": "green", "untrusted": "yellow", "bad": "red"}


def quoted(text: str) -> Iterator[str]:
    """Someone's own text, set off so that none of its lines can pass for ours."""
    return (f"│ {line}" for line in visible_lines(text))


def quoted_output(text: str) -> Iterator[str]:
    """The same for what a program wrote, whose white space is only layout."""
    return (f"│ {harmless(line)}" for line in text.split("\n"))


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


def signer_lines(signers: Iterable[Signer]) -> Iterator[str]:
    return (paint(visible(each.message), _SIGNER_COLOURS[each.status]) for each in signers)


def answer_as_axiom(document: Any, sentences: Iterable[str], as_json: bool) -> None:
    """For a command of AXIOM's that always prints JSON: only a terminal gets sentences instead."""
    if as_json or not (sys.stdout and sys.stdout.isatty()):
        print(json.dumps(document))
    else:
        print(*map(visible, sentences), sep="\n")


def diff_lines(files: Iterable[FileChange]) -> Iterator[str]:
    return text.diff_lines(files, paint)


def content_lines(diff: FileDiff) -> Iterator[str]:
    return text.content_lines(diff, paint)


def _advice(name: str, place: str, message: str) -> str:
    return "  ".join(visible(part) for part in (name, place, message) if part)


def plan_summary(store: Store, plan: PlanState) -> dict[str, Any]:
    return {
        "manifestDigest": plan.digest,
        "name": plan.name,
        "state": plan.state,
        "sealedAt": plan.sealed_at,
        "agent": plan.agent,
        "paths": plan.paths,
        "problem": plan.problem and plan.problem.to_wire(),
        "title": (plan.turn and plan.turn.title) or plan.name,
        "workspace": plan.workspace,
        "agentWorks": is_still_working(store, plan),
        "session": plan.session,
        "turn": plan.turn and plan.turn.to_wire(),
        "pr": plan.branch_request and plan.branch_request.to_wire(),
    }


def name_of(plan: PlanState) -> str:
    """Its own name if its author gave it one. Several plans can share a turn's title."""
    return plan.title if plan.scanned else plan.plain_name or plan.name


def is_still_working(store: Store, plan: PlanState) -> bool:
    workspace = store.workspaces.get(plan.workspace) if plan.workspace and plan.waiting else None
    return bool(workspace and workspace.is_working)


def turn_heading(turn: Turn) -> str:
    """It names the turn and the session as a filter or a REF does. Not made visible yet."""
    return f"turn:{turn.id}  session:{turn.session}  {turn.agent}"


def line_counts(added: int, removed: int) -> str:
    return f"+{added} -{removed}"


def command_lines(command: str) -> Iterator[str]:
    first, *others = visible_lines(command)
    yield f"$ {first}"
    yield from (f"│ {line}" for line in others)


def prompt_lines(turn: Turn) -> Iterator[str]:
    """What the person asked for, and what the agent said at the end."""
    if turn.prompt:
        yield from (f"> {line}" for line in visible_lines(turn.prompt))
    if turn.closing:
        yield from quoted(turn.closing)


def warn_if_blocked(call: CommandContext, bundle: Bundle) -> None:
    """The checks know nothing of such things as a create over a file that exists."""
    if not call.as_json and plan_state_of(call.store, bundle.manifest_digest, bundle).waiting:
        try:
            prepare(call.store, bundle)
        except AxiomError as blocker:
            call.say(f"It cannot be approved: {blocker}", "red")
