"""Finders of personal data. Each gives its hits in order, in linear time."""

import re
import string
from collections.abc import Iterator

from axiom_tui.engine.checks.hits import Hit, finder_of

_CNP = re.compile(
    rb"\b[1-9]\d\d"
    rb"(?:0[1-9]|1[0-2])"  # month
    rb"(?:0[1-9]|[12]\d|3[01])"  # day
    rb"(?:0[1-9]|[1-4]\d|5[0-2]|70)"  # county
    rb"\d{4}\b"
)
_CNP_WEIGHTS = (2, 7, 9, 1, 4, 6, 3, 5, 8, 2, 7, 9)
_CARD = re.compile(rb"(?<![\w-])\d(?:[ -]?\d){12,15}(?![\w-])")
_UUID = re.compile(rb"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)

# An address is found from its @: starting at the user would rescan every long word.
_AT_HOST = re.compile(rb"@([a-z0-9.-]+\.[a-z]{2,}+)\b")
_USER_PUNCTUATION = b".%+-"
_USER_CHARACTERS = (string.ascii_lowercase + string.digits + "_").encode() + _USER_PUNCTUATION
_EXEMPT_USERS = {b"git", b"noreply", b"no-reply", b"donotreply", b"do-not-reply"}
_EXEMPT_HOST = re.compile(
    rb"(?:^|\.)(?:example\.(?:com|net|org)|github\.com)\Z"
    rb"|\.(?:gserviceaccount\.com|example|test|invalid|localhost|localdomain"
    rb"|png|jpe?g|gif|svg|webp|ico|css|js|ts|json|md|txt|html?|xml|ya?ml|py)\Z"
)

find_phone = finder_of(rb"\b(?:07|\+47)\d{8}\b")


def find_cnp(content: bytes) -> Iterator[Hit]:
    for found in _CNP.finditer(content):
        *digits, check_digit = _digits(found[0])
        weighted = sum(digit * weight for digit, weight in zip(digits, _CNP_WEIGHTS, strict=True))
        remainder = weighted % 11
        if check_digit == (1 if remainder == 10 else remainder):
            yield Hit(found.start(), found[0])


def find_email(content: bytes) -> Iterator[Hit]:
    lowered = content.lower()
    previous_at = 0
    for found in _AT_HOST.finditer(lowered):
        before = lowered[previous_at : found.start()]
        previous_at = found.start()
        user_start = len(before.rstrip(_USER_CHARACTERS))
        user = before[user_start:].lstrip(_USER_PUNCTUATION)
        if user and user not in _EXEMPT_USERS and not _EXEMPT_HOST.search(found[1]):
            yield Hit(found.start(), user + found[0])


def find_card(content: bytes) -> Iterator[Hit]:
    without_uuids = _UUID.sub(lambda uuid: b" " * len(uuid[0]), content)
    for found in _CARD.finditer(without_uuids):
        digits = _digits(found[0].translate(None, b" -"))
        if len(set(digits)) > 1 and _passes_luhn(digits):
            yield Hit(found.start(), found[0])


def _digits(number: bytes) -> list[int]:
    return [int(digit) for digit in number.decode()]


def _passes_luhn(digits: list[int]) -> bool:
    kept, doubled = digits[::-2], digits[-2::-2]
    total = sum(kept) + sum(digit * 2 - 9 if digit > 4 else digit * 2 for digit in doubled)
    return total % 10 == 0
