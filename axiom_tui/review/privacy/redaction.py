"""Taking credentials out of text that leaves the review."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from axiom_tui.diff.unified import unified_diff
from axiom_tui.engine.checks.credentials.scan import suspect_spans
from axiom_tui.engine.checks.secrets import PATTERNS
from axiom_tui.review.privacy.private_files import Privacy

REDACTED = "[redacted]"

_FREE_TEXT = {"name", "intent", "reason", "fault"}
_MARK = REDACTED.encode()
_PART_OF_A_LINE = re.compile(rb"[^\r\n]+")
# The checks know only the headers that end in PRIVATE KEY.
_PGP_KEY = re.compile(rb"-----BEGIN PGP PRIVATE KEY BLOCK(?s:.*?)(?:-----END |\Z)")
_ARGUMENT = r"""(?:"[^"]*"|'[^']*'|[^\s;&|]+)"""
_OPTIONS_WITH_A_PASSWORD = (
    r"\b(?:mysql|mariadb)\w*\b[^\n;&|]{0,200}?\s-p",
    r"\b(?:sshpass|mongo\w*|login)\b[^\n;&|]{0,200}?\s-p\s+",
    r"\bredis-cli\b[^\n;&|]{0,200}?\s-a\s+",
    r"\b(?:curl|https?)\b[^\n;&|]{0,200}?\s(?:-u|-a|--user|--auth)[\s=]*(?=\S{1,200}:)",
    r"\s--[a-z-]{0,20}(?:password|passphrase|passwd|token|secret|api-key)[\s=]+(?!-)",
)
_PASSWORD_ARGUMENT = re.compile(f"({'|'.join(_OPTIONS_WITH_A_PASSWORD)}){_ARGUMENT}")


def redacted_command(text: str) -> str:
    """Also without the passwords that common programs take as arguments."""
    return redacted(_PASSWORD_ARGUMENT.sub(lambda found: found[1] + REDACTED, text))


def redacted(text: str) -> str:
    """Without what the checks or the signals would take for a credential."""
    data = text.encode(errors="backslashreplace")
    return _replaced(data, lambda _: _MARK).decode(errors="replace")


def redacted_wire(value: Any) -> Any:
    """A JSON document without the credentials in its free text."""
    if isinstance(value, list):
        return list(map(redacted_wire, value))
    if not isinstance(value, dict):
        return value
    return {
        key: redacted(each) if key in _FREE_TEXT and isinstance(each, str) else redacted_wire(each)
        for key, each in value.items()
    }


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


Sides = tuple[str, bytes | None, bytes | None]
"""A file's path, old content and new content."""


def redacted_diff(files: Iterable[Sides], privacy: Privacy, most_bytes: int) -> str:
    """Remarks on what it leaves out come first, where `git apply` passes over them."""
    remarks = []

    def shown() -> Iterator[Sides]:
        for path, old, new in files:
            if old == new:
                continue
            if reason := privacy.reason_to_hide(path):
                remarks.append(f"[{path} {reason}, so its change is not shown.]\n")
                continue
            safe_old = old and redacted_file(old)
            safe_new = new and redacted_file(new, earlier=old or b"")
            # Writing the mark back in a credential's place would look like no change.
            if safe_old == safe_new or (safe_old != old and _loses_a_credential(old, new)):
                remarks.append(f"[A line with a credential changes in {path}.]\n")
            yield path, safe_old, safe_new

    diff = unified_diff(shown(), most_bytes)
    return "".join(remarks) + diff


def _loses_a_credential(old: bytes | None, new: bytes | None) -> bool:
    return not secret_lines(old or b"").keys() <= set((new or b"").split(b"\n"))
