"""SHA-256 is AXIOM's identity for bytes and documents. BLAKE3 is for our own records."""

import hashlib
from typing import Any

from blake3 import blake3

from axiom_tui.model.canonical import canonical_json

PREFIX = "sha256:"
ABSENT = "absent"


def sha256_hex(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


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
