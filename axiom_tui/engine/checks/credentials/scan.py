"""Finding the credentials in a file, in time linear in its size."""

from collections.abc import Iterator
from typing import NamedTuple

from axiom_tui.engine.checks.credentials.assignments import (
    Place,
    assigned_values,
    authorization_headers,
    url_passwords,
)
from axiom_tui.engine.checks.credentials.credential import Confidence, Credential, Kind
from axiom_tui.engine.checks.credentials.tokens import key_material, private_keys, vendor_tokens

_SAMPLE_BYTES = 512
_NOT_ASCII_IF_SET = b"\0" + b"\xff" * 255


class Secret(NamedTuple):
    kind: Kind
    confidence: Confidence
    line: int
    value: bytes
    """The same for the same secret, in any encoding and layout."""


def secrets_in(content: bytes, path: str) -> list[Secret]:
    """In order, and each once: a vendor's token under a secret's name is that vendor's."""
    secrets = []
    for text, _ in _readings(content):
        line, position = 1, 0
        for each in _without_overlaps(list(_credentials(text, Place.of(path)))):
            line += text.count(b"\n", position, each.start)
            position = each.start
            secrets.append(Secret(each.kind, each.confidence, line, key_material(text, each)))
    return secrets


def suspect_spans(content: bytes) -> Iterator[tuple[int, int]]:
    """Every stretch that might be a credential, in a file of any name."""
    for text, width in _readings(content):
        for takes_bare_values in (True, False):
            place = Place(takes_bare_values, words_count=False, shows_examples=False)
            for each in _credentials(text, place):
                yield each.start * width, each.end * width


def _credentials(text: bytes, place: Place) -> Iterator[Credential]:
    """Those that a format gives away come first."""
    yield from private_keys(text)
    yield from vendor_tokens(text)
    yield from url_passwords(text, place)
    yield from authorization_headers(text, place)
    yield from assigned_values(text, place)


def _without_overlaps(credentials: list[Credential]) -> list[Credential]:
    """The surer of two stays, or else the one that was found first."""
    taken = bytearray(max((each.end for each in credentials), default=0))
    kept = []
    for each in sorted(credentials, key=lambda each: -each.confidence):
        if taken.find(1, each.start, each.end) < 0:
            taken[each.start : each.end] = b"\1" * (each.end - each.start)
            kept.append(each)
    return sorted(kept)


def _readings(content: bytes) -> Iterator[tuple[bytes, int]]:
    """The content with one byte for each code unit, and the width of a unit.

    The bytes themselves are always read too: a BOM does not make the rest UTF-16.
    """
    yield content, 1
    sample = content[:_SAMPLE_BYTES]
    if b"\0" not in content:
        return
    first, second = content[0:-1:2], content[1::2]
    if sample.startswith(b"\xff\xfe") or sample[1::2].count(0) * 4 > len(sample):
        yield _narrowed(low=first, high=second), 2
    elif sample.startswith(b"\xfe\xff") or sample[0::2].count(0) * 4 > len(sample):
        yield _narrowed(low=second, high=first), 2


def _narrowed(low: bytes, high: bytes) -> bytes:
    """UTF-16 with 0xFF for each unit beyond Latin-1, so that offsets only halve."""
    mask = high.translate(_NOT_ASCII_IF_SET)
    return (int.from_bytes(low) | int.from_bytes(mask)).to_bytes(len(low))
