"""Credentials that their place gives away: under a secret's name, in a URL or in a header."""

import base64
import binascii
import re
from collections.abc import Iterator
from enum import Enum, auto
from functools import cache
from posixpath import basename
from typing import NamedTuple, Self
from urllib.parse import unquote_to_bytes

from axiom_tui.engine.checks.credentials.credential import Confidence, Credential, Kind
from axiom_tui.engine.checks.credentials.values import confidence_in, is_random
from axiom_tui.engine.checks.env_files import holds_settings

_ASSIGNED = Kind("credentialAssignment", "a password, token or key")
_IN_A_URL = Kind("urlPassword", "a password in a URL")
_IN_A_HEADER = Kind("authorizationHeader", "an authorization header")

# Elsewhere, a value without quotes is an expression.
_TAKES_BARE_VALUES = re.compile(
    r"\.?[^.]*|(?:\.env|dockerfile)\..*|.*\.(?:env|ya?ml|toml|ini|cfg|cnf|conf|config|properties"
    r"|sh|bash|zsh|bat|cmd|service|md|rst|txt|xml)"
)
_SHOWS_EXAMPLES = re.compile(
    r"(?:\A|[/._-])(?:tests?|testing|testdata|specs?|e2e|fixtures?|mocks?|stories|docs?|examples?"
    r"|samples?|template|dist|demos?|seeds?|conftest)(?:[/._-]|\Z)|\.(?:mdx?|rst|adoc)\Z"
)


class Place(NamedTuple):
    """What a file's name says about the values in it."""

    takes_bare_values: bool
    words_count: bool
    shows_examples: bool

    @classmethod
    def of(cls, path: str) -> Self:
        name = basename(path).lower()
        return cls(
            bool(_TAKES_BARE_VALUES.fullmatch(name)),
            holds_settings(name),
            bool(_SHOWS_EXAMPLES.search(path.lower())),
        )


class _Holds(Enum):
    """What a name says of its value."""

    PASSWORD = auto()
    TOKEN = auto()
    SOME_KEY = auto()
    """Of a cache as well as of a service."""


# Each pattern starts with a literal, which `re` skips ahead to, and reads a bounded stretch.
_KEYWORDS = (b"pass", b"pwd", b"secret", b"token", b"key", b"auth", b"credential")
_OPERATOR = rb"""
    (?P<assigns>
        (?:\\?["']\]?)?+ [ \t]{0,40}+
        (?: := | => | \?= | :[ \t]?(?:&(?:'static[ ])?)?(?:str|string|secretstr)[ \t]?= | [:=] )
        (?:[ \t]{0,40}+[|>]-?(?=\r?\n))? (?:\r?\n(?=[ \t]))? [ \t]{0,40}+
      | ["']?\s{1,40}+value[ \t]?[:=][ \t]?           # Kubernetes, and .NET's settings
      | >(?=[^\s<]{6,256}+</)                         # XML
    )
  | (?P<follows> (?:["'][\])]?)?+ [ \t]?+ (?:[,(]|\|\||\?\?|or\b) [ \t]?+ | [ \t]{1,40}+ )
"""
_VALUE = rb"""
    (?= (?:[br@]|[\w.]{1,20}+\()? \\?(?P<quote>["'`])(?P<quoted>[^\s"'`\\]{6,512}+)\\?(?P=quote)
      | (?P<bare>[^\s"'`]{6,512}+) )
"""
_LONGEST_NAME = 60
_NAME_CHARACTERS = bytes(byte for byte in range(128) if chr(byte).isalnum()) + b"_-."
_WORD = re.compile(rb"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_VARIANT = (
    rb"(?: (?:prod|production|live|staging|dev|test|base|value|hex|b|str|string|old|new|v"
    rb"|primary|secondary))*"
)
# These are matched against a name's words, in lower case and with spaces between.
_NAMES = {
    _Holds.PASSWORD: rb"pass ?(?:word|wd|phrase)|\w pass|pwd|secret|(?:secret|api) ?key",
    _Holds.TOKEN: (
        rb"token|\b(?:pass|auth|credentials?)|(?:access|private|signing|encryption|account|master"
        rb"|auth|app|application|admin|license|service|subscription|shared|hmac|jwt|role) ?key"
    ),
    _Holds.SOME_KEY: rb"\w key",
}
_NAME_PATTERNS = {
    holds: re.compile(rb"(?:%s)%s\Z" % (names, _VARIANT)) for holds, names in _NAMES.items()
}
_NOT_PRIVATE = re.compile(
    rb"\b(?:public|pub|publishable|anon|site|search|hashed|encrypted)\b"
    rb"|\b(?:page|next|continuation|sync|cancel|csrf|xsrf|verification) token"
    rb"|\b(?:lock|request|change|update|idempotency) token"
    rb"|\b(?:cache|gpg|pgp|host|idempotency|storage|partition|primary|foreign|sort|row) key"
)
_END_OF_AN_INLINE_VALUE = re.compile(rb"[,;<\\]|&(?=[\w.-]{1,40}+[=;]|&|\Z)|[)\]}](?!\w)|\Z")
_UNBROKEN = re.compile(rb"""[^\s"'`,;&<)\]}\\?]{64,512}+""")
_PLAIN_VALUE = re.compile(rb"[\w+/-]+=*")
_CALL = re.compile(rb"[a-z_.]{3,}\w*[(\[]")
_LINE_START = re.compile(rb"(?:\A|\n|\xef\xbb\xbf)[ \t#-]*(?:(?:export|ENV|set) )?\Z")

_URL_PASSWORD = re.compile(
    rb"""://[^\s/:@"']{0,64}+:(?P<value>[^\s/@"']{6,256}+)@(?P<host>[\w.-]{0,100}+)"""
)
_LOCAL_HOST = re.compile(rb"[^.]*|127\..*|0\.0\.0\.0|(?:.*\.)?(?:example|test|invalid|local)\b.*")
_AUTHORIZATIONS = [
    re.compile(scheme + rb" (?P<value>[\w.~+/=-]{16,512}+)") for scheme in (b"Bearer", b"Basic")
]


@cache
def _assignment(keyword: bytes) -> re.Pattern[bytes]:
    """Compiled on demand: the hook starts anew for each edit."""
    return re.compile(rb"%s(?P<rest>[\w-]{0,24}+)(?:%s)%s" % (keyword, _OPERATOR, _VALUE), re.X)


def assigned_values(text: bytes, place: Place) -> Iterator[Credential]:
    lowered = text.lower()
    for keyword in _KEYWORDS:
        position = lowered.find(keyword)
        while position >= 0 and (found := _assignment(keyword).search(lowered, position)):
            if credential := _assigned_value(text, found, place):
                yield credential
            # Or `token=token=…` would have the same long value judged again and again.
            unbroken = _UNBROKEN.match(lowered, found.end())
            position = (unbroken or found).end()


def _assigned_value(text: bytes, found: re.Match[bytes], place: Place) -> Credential | None:
    before = text[max(0, found.start() - _LONGEST_NAME) : found.start()]
    ahead_of_name = before.rstrip(_NAME_CHARACTERS)
    name = before[len(ahead_of_name) :] + text[found.start() : found.end("rest")]
    words = b" ".join(_WORD.findall(name)).lower()
    holds = next((each for each, names in _NAME_PATTERNS.items() if names.search(words)), None)
    if holds is None:
        return None
    start, end = found.span("bare" if found["bare"] else "quoted")
    if found["bare"] and not (place.takes_bare_values and _LINE_START.search(ahead_of_name)):
        end = start + len(_END_OF_AN_INLINE_VALUE.split(text[start:end], maxsplit=1)[0])
    value = text[start:end]
    is_in_an_address = ahead_of_name.endswith(b":") and found["assigns"] == b":"
    if found["bare"] and (is_in_an_address or _CALL.match(value)):
        return None
    # In these places a value is mostly something else, so only a random one counts.
    is_code = bool(found["bare"]) and not place.takes_bare_values
    if is_code or found["follows"] or holds is _Holds.SOME_KEY:
        is_prose = found["follows"] and found["bare"] and not _is_setting(name, found["follows"])
        if is_prose or not is_random(value) or (is_code and not _PLAIN_VALUE.fullmatch(value)):
            return None
    is_password = holds is _Holds.PASSWORD and not place.shows_examples
    confidence = confidence_in(value, is_password, place.words_count)
    if _NOT_PRIVATE.search(words):
        confidence = min(confidence, Confidence.POSSIBLE)
    elif holds is _Holds.SOME_KEY and not name.isupper():
        confidence = min(confidence, Confidence.LIKELY)
    return Credential(start, end, _ASSIGNED, confidence) if confidence else None


def _is_setting(name: bytes, separator: bytes) -> bool:
    """Whether a mere space joins it to a value, as in a Dockerfile, an option or `.netrc`."""
    takes_a_space = name.isupper() or name.startswith(b"--") or name.endswith(b"password")
    return takes_a_space and separator.isspace()


def url_passwords(text: bytes, place: Place) -> Iterator[Credential]:
    for found in _URL_PASSWORD.finditer(text):
        is_real = not place.shows_examples and not _LOCAL_HOST.fullmatch(found["host"])
        if confidence := confidence_in(unquote_to_bytes(found["value"]), is_real, is_real):
            yield Credential(*found.span("value"), _IN_A_URL, confidence)


def authorization_headers(text: bytes, place: Place) -> Iterator[Credential]:
    for pattern in _AUTHORIZATIONS:
        for found in pattern.finditer(text):
            confidence = confidence_in(found["value"], False, False)
            if confidence and (password := _basic_password(found["value"])):
                judged = confidence_in(password, not place.shows_examples, False)
                confidence = max(judged, Confidence.POSSIBLE)
            if confidence:
                yield Credential(*found.span("value"), _IN_A_HEADER, confidence)


def _basic_password(value: bytes) -> bytes:
    """Base64 makes even `user:password` look random."""
    try:
        decoded = base64.b64decode(value, validate=True)
    except binascii.Error:
        return b""
    user, colon, password = decoded.partition(b":")
    return (password or user) if colon and decoded.isascii() else b""
