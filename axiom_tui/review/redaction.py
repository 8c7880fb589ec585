"""Taking credentials out of text that leaves the review."""

import re
from collections.abc import Callable

from axiom_tui.engine.checks.secrets import PATTERNS
from axiom_tui.review.signals.credentials import suspect_spans

REDACTED = "[redacted]"

_MARK = REDACTED.encode()
_PART_OF_A_LINE = re.compile(rb"[^\r\n]+")
# The checks know only the headers that end in PRIVATE KEY.
_PGP_KEY = re.compile(rb"-----BEGIN PGP PRIVATE KEY BLOCK(?s:.*?)(?:-----END |\Z)")


def redacted(text: str) -> str:
    """Without what the checks or the signals would take for a credential."""
    data = text.encode(errors="backslashreplace")
    return _replaced(data, lambda _: _MARK).decode(errors="replace")


def redacted_file(content: bytes, earlier: bytes = b"") -> bytes:
    """Every line keeps its number.

    What was redacted in the `earlier` version stays so: a patch that only removes a key's header
    would otherwise lay the key open.
    """
    shown = _replaced(content, lambda secret: _PART_OF_A_LINE.sub(_MARK, secret))
    known = secret_lines(earlier) if earlier else {}
    if not known:
        return shown
    pairs = zip(content.split(b"\n"), shown.split(b"\n"), strict=True)
    return b"\n".join(known.get(line, safe) if safe == line else safe for line, safe in pairs)


def secret_lines(content: bytes) -> dict[bytes, bytes]:
    """Each line that holds a credential or a part of one, with its redacted form."""
    pairs = zip(content.split(b"\n"), redacted_file(content).split(b"\n"), strict=True)
    return {line: safe for line, safe in pairs if safe != line}


def _replaced(data: bytes, replacement: Callable[[bytes], bytes]) -> bytes:
    parts, position = [], 0
    for start, end in _stretches(data):
        parts += [data[position:start], replacement(data[start:end])]
        position = end
    return b"".join([*parts, data[position:]])


def _stretches(data: bytes) -> list[tuple[int, int]]:
    """In order, and joined where they overlap."""
    spans = [
        (hit.offset, hit.offset + len(hit.text))
        for pattern in PATTERNS.values()
        if not pattern.is_pii
        for hit in pattern.find(data)
    ]
    spans += suspect_spans(data)
    spans += [found.span() for found in _PGP_KEY.finditer(data)]
    joined: list[tuple[int, int]] = []
    for start, end in sorted(spans):
        if joined and start < joined[-1][1]:
            first, last = joined.pop()
            joined.append((first, max(last, end)))
        else:
            joined.append((start, end))
    return joined
