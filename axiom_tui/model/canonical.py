"""RFC 8785, the form of a JSON document that AXIOM hashes."""

import json
import re
from typing import Any

# Keys sort by UTF-16 units, which differs from Python's order only around these.
_ASTRAL = re.compile("[\U00010000-\U0010ffff]")
_MOST_SAFE_DIGITS = 15


def canonical_json(document: Any) -> bytes:
    """The standard library gives the same bytes ten times faster, for all but a few documents."""
    text = json.dumps(document, ensure_ascii=False, separators=(",", ":"), sort_keys=True)
    if (text.isascii() or not _ASTRAL.search(text)) and _has_only_small_integers(text):
        return text.encode()
    import rfc8785

    return rfc8785.dumps(document)


def _has_only_small_integers(text: str) -> bool:
    others: list[str] = []
    integers: list[str] = []
    json.loads(
        text, parse_int=integers.append, parse_float=others.append, parse_constant=others.append
    )
    return not others and max(map(len, integers), default=0) <= _MOST_SAFE_DIGITS
