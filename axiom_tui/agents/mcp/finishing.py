"""The one place where the result of a tool, good or bad, takes its final form."""

import json
from typing import Any, NamedTuple

from axiom_tui.agents.mcp.declaration import Reply
from axiom_tui.model.errors import AxiomError

_MOST_ITEMS = 20
_BULKY_KEYS = {"diff", "blobs", "attestation", "source"}


class Result(NamedTuple):
    structured: dict[str, Any]
    texts: list[str]
    """The first is always JSON: a summary, or the error."""
    is_error: bool


def finish(outcome: Reply | AxiomError) -> Result:
    if isinstance(outcome, AxiomError):
        text = sendable_json(outcome.to_wire())
        return Result(json.loads(text), [text], is_error=True)
    document = json.loads(sendable_json(outcome.document.to_wire()))
    summary = _shortened(document)
    if outcome.advice:
        summary["next"] = outcome.advice
    return Result(document, [sendable_json(summary)], is_error=False)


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
