"""Taking credentials out of text that leaves the review."""

from axiom_tui.engine.checks.secrets import PATTERNS
from axiom_tui.review.signals.credentials import suspect_spans

REDACTED = "[redacted]"


def redacted(text: str) -> str:
    """Without what the checks or the signals would take for a credential."""
    data = text.encode(errors="backslashreplace")
    spans = [
        (hit.offset, hit.offset + len(hit.text))
        for pattern in PATTERNS.values()
        if not pattern.is_pii
        for hit in pattern.find(data)
    ]
    parts, position = [], 0
    for start, end in sorted([*spans, *suspect_spans(data)]):
        if start >= position:
            parts += [data[position:start], REDACTED.encode()]
        position = max(position, end)
    return b"".join([*parts, data[position:]]).decode(errors="replace")
