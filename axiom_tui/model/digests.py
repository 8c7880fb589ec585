"""SHA-256 is AXIOM's identity for bytes and documents. BLAKE3 is for our own records."""

import hashlib
import json
import re
from typing import Any

from blake3 import blake3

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


PREFIX = "sha256:"
ABSENT = "absent"


def sha256_hex(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def blob_id(content: bytes, algorithm: str) -> str:
    """git's name for the content, in a repository that hashes with `sha1` or `sha256`."""
    return hashlib.new(algorithm, b"blob %d\0%b" % (len(content), content)).hexdigest()


def digest_of(data: bytes) -> str:
    return PREFIX + sha256_hex(data)


def hex_of(digest: str) -> str:
    return digest.removeprefix(PREFIX)


def short(digest: str) -> str:
    """Enough of a digest to name it in a message and to pass as a REF."""
    return hex_of(digest)[:12]


def canonical_digest(document: Any) -> str:
    """The digest of a JSON value in its RFC 8785 form."""
    return digest_of(canonical_json(document))


def fingerprint(*parts: str) -> str:
    """A BLAKE3 hash in which the boundaries between the parts count."""
    hasher = blake3()
    for part in parts:
        data = part.encode("utf-8", "surrogatepass")
        hasher.update(len(data).to_bytes(8, "big") + data)
    return hasher.hexdigest()


def salted(hashed: str, salt: str) -> str:
    """A hash of the same length that confirms no guess to someone who lacks the salt."""
    return fingerprint(salt, hashed)[: len(hashed)]
