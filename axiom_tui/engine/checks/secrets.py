"""Finding credentials and personal data in a file's bytes, in time linear in its size.

Each credential pattern starts with a literal, which `re` skips ahead to. No repeat gives back what
it took, and no stretch of the file is tried from more than a few starts.
"""

import heapq
import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from axiom_tui.engine.checks import personal_data
from axiom_tui.engine.checks.hits import Finder, Hit, finder_of
from axiom_tui.model.digests import fingerprint
from axiom_tui.model.paths import utf16_length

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
    "cnp": Pattern("a Romanian personal number", personal_data.find_cnp, is_pii=True),
    "email": Pattern("an email address", personal_data.find_email, is_pii=True),
    "phoneRo": Pattern("a Romanian phone number", personal_data.find_phone, is_pii=True),
    "card": Pattern("a payment card number", personal_data.find_card, is_pii=True),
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
