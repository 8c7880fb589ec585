"""Finding credentials and personal data in a file's bytes, in time linear in its size.

Each credential pattern starts with a literal, which `re` skips ahead to. No repeat gives back what
it took, and no stretch of the file is tried from more than a few starts.
"""

import heapq
import re
import string
from collections.abc import Callable, Collection, Iterator
from typing import NamedTuple

from axiom_tui.engine.checks import secrets
from axiom_tui.model.digests import fingerprint
from axiom_tui.model.paths import utf16_length


class Hit(NamedTuple):
    offset: int
    text: bytes
    """All of the secret, not only the part that gives it away: two secrets must differ in it."""


Finder = Callable[[bytes], Iterator[Hit]]


def finder_of(expression: bytes) -> Finder:
    pattern = re.compile(expression)

    def find(content: bytes) -> Iterator[Hit]:
        return (Hit(found.start(), found[0]) for found in pattern.finditer(content))

    return find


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


_FINGERPRINT_LENGTH = 16


class Secret(NamedTuple):
    pattern: str
    line: int


class Pattern(NamedTuple):
    description: str
    find: Finder
    is_pii: bool = False

    def texts_in(self, content: bytes) -> set[bytes]:
        return {hit.text for hit in self.find(content)}


# JavaScript's whitespace, in UTF-8.
_SPACE = (
    rb"(?:\s|\xc2\xa0|\xe1\x9a\x80|\xe2\x80[\x80-\x8a\xa8\xa9\xaf]"
    rb"|\xe2\x81\x9f|\xe3\x80\x80|\xef\xbb\xbf)"
)
# A lookahead, so that an exempt value cannot swallow the name of the next assignment.
_ASSIGNED_VALUE = (
    rb"(?=%(space)s*+[:=]%(space)s*+(?:new%(space)s++\w++\(%(space)s*+)?"
    rb"""(?P<quote>["'`])(?P<value>[^"'`\r\n]{8,}+)(?P=quote))"""
) % {b"space": _SPACE}
_CREDENTIAL_NAMES = (
    rb"passw(?:or)?d",
    rb"pwd",
    rb"secret",
    rb"token",
    rb"key(?:(?<=apikey)|(?<=api[_-]key)|(?<=accesskey)|(?<=access[_-]key))",
)
_ASSIGNMENTS = [re.compile(name + _ASSIGNED_VALUE) for name in _CREDENTIAL_NAMES]
_PLACEHOLDER = re.compile(
    rb"\$[{a-z_]|\{\{|<|%[(sd]|xxx|\*\*\*|\.\.\.|(?:change|replace)[_-]?me|your[_-]"
    rb"|my[_-]?(?:actual[_-]?)?(?:password|secret|token|key)"
    rb"|placeholder|example|dummy|sample|redacted|123456"
)
_IDENTIFIER = re.compile(rb"[a-z_][a-z_.]*+")
_MIN_VALUE_UNITS = 8
# The first run is consumed even when the rest fails, so "eyJeyJeyJ…" is read once.
_JWT = re.compile(rb"eyJ[\w-]++(?P<rest>(?:\.[\w-]++){2,}+)?")
# Every key has the same header, so a hit runs on to its footer, or else to the end of the file.
_PRIVATE_KEY = rb"BEGIN (?<=-{5}BEGIN )[A-Z ]*PRIVATE KEY-{5}(?s:.*?)(?:-{5}END |\Z)"


def _find_jwt(content: bytes) -> Iterator[Hit]:
    return (Hit(found.start(), found[0]) for found in _JWT.finditer(content) if found["rest"])


def _find_assignment(content: bytes) -> Iterator[Hit]:
    lowered = content.lower()
    by_name = [_real_values(assignment, lowered) for assignment in _ASSIGNMENTS]
    for start, end in heapq.merge(*by_name):
        yield Hit(start, content[start:end])


def _real_values(assignment: re.Pattern[bytes], lowered: bytes) -> Iterator[tuple[int, int]]:
    for found in assignment.finditer(lowered):
        if _looks_real(found["value"]):
            yield found.span("value")


def _looks_real(value: bytes) -> bool:
    if _PLACEHOLDER.match(value) or _IDENTIFIER.fullmatch(value):
        return False
    return utf16_length(value.decode(errors="replace")) >= _MIN_VALUE_UNITS


PATTERNS = {
    "awsKey": Pattern("an AWS access key", finder_of(rb"AKIA[A-Z0-9]{16,}+")),
    "githubToken": Pattern("a GitHub token", finder_of(rb"gh[pousr]_[A-Za-z0-9]{36}\w*+")),
    "privateKey": Pattern("a private key", finder_of(_PRIVATE_KEY)),
    "jwt": Pattern("a JSON Web Token", _find_jwt),
    "slackToken": Pattern("a Slack token", finder_of(rb"xox[abpr]-[\w-]*+")),
    "credentialAssignment": Pattern("a password, token or key", _find_assignment),
    "cnp": Pattern("a Romanian personal number", secrets.find_cnp, is_pii=True),
    "email": Pattern("an email address", secrets.find_email, is_pii=True),
    "phoneRo": Pattern("a Romanian phone number", secrets.find_phone, is_pii=True),
    "card": Pattern("a payment card number", secrets.find_card, is_pii=True),
}


def find_secrets(content: bytes, pii: bool = False, disabled: Collection[str] = ()) -> list[Secret]:
    """The first hit of each pattern. Lines count from 1."""
    secrets = []
    for name, pattern in PATTERNS.items():
        if name in disabled or (pattern.is_pii and not pii):
            continue
        if first := next(pattern.find(content), None):
            secrets.append(Secret(name, content.count(b"\n", 0, first.offset) + 1))
    return secrets


def match_fingerprint(texts: set[bytes]) -> str:
    """Names a set of secrets without showing one, whatever their order and places."""
    return fingerprint(*(text.hex() for text in sorted(texts)))[:_FINGERPRINT_LENGTH]
