"""The one place where the result of a tool, good or bad, takes its final form."""

import json
from collections.abc import Sequence
from typing import Any, NamedTuple

from axiom_tui.agents.mcp.schemas import FROM_REVIEWER
from axiom_tui.agents.mcp.tool import Reply
from axiom_tui.agents.notes.outbox import AgentMessage
from axiom_tui.model.errors import AxiomError
from axiom_tui.model.json_text import compact_json

_MOST_ITEMS = 20
_BULKY_KEYS = {"diff", "blobs", "attestation", "source"}


class Response(NamedTuple):
    structured: dict[str, Any]
    texts: list[str]
    """The first is always JSON: a summary, or the error."""
    is_error: bool


def response_for(outcome: Reply | AxiomError, messages: Sequence[AgentMessage] = ()) -> Response:
    """The reviewer's words go into both forms, since some clients show a model only one."""
    content = outcome.document if isinstance(outcome, Reply) else outcome
    whole = sendable_json(content.to_wire())
    document, text, tail = json.loads(whole), whole, []
    if isinstance(outcome, Reply):
        advice = {"next": outcome.advice} if outcome.advice else {}
        if outcome.whole:
            text = compact_json(document | advice).decode()
        else:
            text = sendable_json(_shortened(document) | advice)
        tail = [outcome.feedback] if outcome.feedback else []
    said = whole + sendable_json(tail)
    for message in messages:
        escaped = sendable_json(message.body)[1:-1]
        if message.is_note or escaped not in said:
            tail.append(str(message))
    if tail:
        document[FROM_REVIEWER] = tail
    return Response(document, [text, *tail], is_error=isinstance(outcome, AxiomError))


def sendable_json(document: Any) -> str:
    """A file's name can hold bytes that are not UTF-8, and the protocol cannot."""
    return json.dumps(document, ensure_ascii=False).encode("utf-8", "replace").decode()


def _shortened(value: Any) -> Any:
    if isinstance(value, list):
        return [_shortened(item) for item in value[:_MOST_ITEMS]]
    if not isinstance(value, dict):
        return value
    summary = {}
    for key, item in value.items():
        if key not in _BULKY_KEYS:
            summary[key] = _shortened(item)
        if isinstance(item, list) and len(item) > _MOST_ITEMS:
            summary[f"{key}Omitted"] = len(item) - _MOST_ITEMS
    return summary
