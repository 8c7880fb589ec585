"""Likely credentials that AXIOM's scan lets through.

Each pattern starts with a literal, which `re` skips ahead to, and reads a bounded stretch.
"""

import re
from collections.abc import Iterator
from posixpath import basename
from typing import NamedTuple

from axiom_tui.engine.checks.secrets import find_secrets
from axiom_tui.model.report import CheckReport, Signal
from axiom_tui.review.signals.passage import Passage

_PLACEHOLDER = re.compile(
    rb"xxxx|\*\*\*|\.\.\.|00000|(?:change|replace)[_-]?(?:me|this|it)|your[_-]"
    rb"|\A12345|\Aabcdef|placeholder|example|dummy|sample|redacted|fake",
    re.IGNORECASE,
)
_REFERENCE = re.compile(
    rb"\$[A-Za-z_]\w*\Z|\$[{(]|\{\{|#\{|%[({]|\A[<{\[(%*&!@~=]|\A\.{0,2}/[a-z._]+/|://"
    rb"|\A[\w.]+[(\[]|\A[A-Za-z_]\w*(?:\.[A-Za-z_]+\d{0,3})+\Z"
)
_VERSION_OR_DATE = re.compile(rb"[\^~<>=v]*\d+[.-]\d+[.-]")
_SETTING = re.compile(rb"required|optional|(?:en|dis)abled|password|secret", re.IGNORECASE)
_WORDS = re.compile(rb"[-A-Za-z_./:!?*\\]+")
_NAME_WITH_A_NUMBER = re.compile(rb"(?:[A-Za-z]++\d{0,3}+[-_./])++[A-Za-z]*+\d{0,3}+")
_LETTER = re.compile(rb"[A-Za-z]")
_SHORT_HUMP = re.compile(rb"[A-Z][a-z]?(?=[A-Z])")
_SHORTEST_RANDOM_LETTERS = 16
_LETTERS_PER_SHORT_HUMP = 5


def is_placeholder(value: bytes) -> bool:
    return bool(_PLACEHOLDER.search(value))


def looks_secret(value: bytes, words_count: bool = False) -> bool:
    """Plain words are labels and names, except where `words_count` says that none is expected."""
    if not value.isascii() or not _LETTER.search(value):
        return False
    if not words_count and _is_made_of_words(value):
        return False
    if _VERSION_OR_DATE.match(value) or _SETTING.fullmatch(value):
        return False
    return not is_placeholder(value) and not _REFERENCE.search(value)


def _is_made_of_words(value: bytes) -> bool:
    if _WORDS.fullmatch(value):
        return not _is_random_letters(value)
    return bool(_NAME_WITH_A_NUMBER.fullmatch(value))


def _is_random_letters(value: bytes) -> bool:
    """Random letters change case far more often than camelCase does."""
    if len(value) < _SHORTEST_RANDOM_LETTERS or value.isupper():
        return False
    return len(_SHORT_HUMP.findall(value)) * _LETTERS_PER_SHORT_HUMP > len(value)


class _Hit(NamedTuple):
    offset: int
    description: str


_TOKENS = {
    "an Anthropic or OpenAI key": rb"sk-(?:ant-|proj-|svcacct-|(?=[A-Za-z0-9]{40}))[\w-]{32}",
    "a Stripe key": rb"sk_live_[A-Za-z0-9]{20}",
    "a Google API key": rb"AIza[\w-]{35}",
    "a GitHub token": rb"github_pat_\w{40}",
    "a GitLab token": rb"glpat-[\w-]{20}",
    "an npm token": rb"npm_[A-Za-z0-9]{36}",
    "a PyPI token": rb"pypi-AgE[\w-]{40}",
    "a Hugging Face token": rb"hf_[A-Za-z0-9]{34}",
    "a SendGrid key": rb"SG\.[\w-]{22}\.[\w-]{43}",
    "a Slack webhook": rb"hooks\.slack\.com/services/T\w{8,12}/B\w{8,12}/\w{24}",
}
_TOKEN_PATTERNS = {description: re.compile(pattern) for description, pattern in _TOKENS.items()}
_REST_OF_A_TOKEN = re.compile(rb"[\w-]+")
_NAMES = (
    rb"pass(?:word|wd|phrase|(?<=[_.]pass))",
    rb"pwd",
    rb"secret(?:[_-]?key(?:_base)?)?",
    rb"token",
    rb"key(?:(?<=apikey)|(?<=api[_-]key)|(?<=accesskey)|(?<=access[_-]key)|(?<=privatekey)"
    rb"|(?<=private[_-]key)|(?<=signing[_-]key)|(?<=encryption[_-]key)|(?<=accountkey))",
)
_VALUE = (
    rb"""(?:\\?["']\]?)?+[ \t]{0,40}+(?::=|=>|:[ \t]?(?:str|string)[ \t]?=|[:=])[ \t]{0,40}+"""
    rb"""(?=\\?(?P<quote>["'`])(?P<quoted>[^\s"'`\\]{6,256}+)\\?(?P=quote)"""
    rb"""|(?P<bare>[^\s"'`,;]{6,256}+))"""
)
_ASSIGNMENTS = [re.compile(name + _VALUE) for name in _NAMES]
_URL_PASSWORD = re.compile(rb"""://[^\s/:@"']{0,64}+:(?P<value>[^\s/@"']{6,128}+)@""")
_AUTHORIZATION = re.compile(rb"B(?:earer|asic) (?P<value>[\w.~+/=-]{20,256}+)")
_IN_REQUESTS = {"a password in a URL": _URL_PASSWORD, "an authorization header": _AUTHORIZATION}
# Elsewhere, a value without quotes is an expression.
_TAKES_BARE_VALUES = re.compile(
    r"\.?[^.]*|(?:\.env|dockerfile)\..*"
    r"|.*\.(?:env|ya?ml|toml|ini|cfg|cnf|conf|config|properties|sh|bash|zsh|service|md|rst|txt)"
)
_ENVIRONMENT_FILE = re.compile(r".*\.env(?:\.(?!example|sample|template|dist).*)?")


def credential_signals(passage: Passage) -> Iterator[Signal]:
    """The message never holds any of the value: it is printed, and may be logged."""
    data = passage.data
    hits = [*_known_tokens(data), *_in_requests(data), *_assignments(passage)]
    if hits:
        first = min(hits)
        remark = f"seems to hold {first.description}. Check that it is not a real one."
        yield passage.signal("credential", remark, data.count(b"\n", 0, first.offset))


def without_repeats(signals: list[Signal], report: CheckReport | None) -> list[Signal]:
    """A credential that a finding reports already needs no signal."""
    findings = report.findings if report else []
    reported = {(each.path, each.line) for each in findings if "pattern" in each.facts}
    return [
        each
        for each in signals
        if each.kind != "credential" or (each.path, each.line) not in reported
    ]


def suspect_spans(data: bytes) -> Iterator[tuple[int, int]]:
    """Every stretch that might be a credential, wherever it stands."""
    for pattern in _TOKEN_PATTERNS.values():
        for found in pattern.finditer(data):
            rest = _REST_OF_A_TOKEN.match(data, found.end())
            yield found.start(), rest.end() if rest else found.end()
    for pattern in _IN_REQUESTS.values():
        for found in pattern.finditer(data):
            if looks_secret(found["value"]):
                yield found.span("value")
    lowered = data.lower()
    for pattern in _ASSIGNMENTS:
        for found in pattern.finditer(lowered):
            start, end = found.span("bare" if found["bare"] else "quoted")
            if looks_secret(data[start:end]):
                yield start, end


def _known_tokens(data: bytes) -> Iterator[_Hit]:
    for description, pattern in _TOKEN_PATTERNS.items():
        for found in pattern.finditer(data):
            inside_a_word = data[found.start() - 1 : found.start()].isalnum()
            if not inside_a_word and not is_placeholder(found.group()):
                yield _Hit(found.start(), description)
                break


def _in_requests(data: bytes) -> Iterator[_Hit]:
    for description, pattern in _IN_REQUESTS.items():
        for found in pattern.finditer(data):
            if looks_secret(found["value"]) and not find_secrets(found["value"]):
                yield _Hit(found.start(), description)
                break


def _assignments(passage: Passage) -> Iterator[_Hit]:
    name = basename(passage.path or "").lower()
    takes_bare_values = bool(_TAKES_BARE_VALUES.fullmatch(name))
    words_count = bool(_ENVIRONMENT_FILE.fullmatch(name))
    data = passage.data
    lowered = data.lower()
    for pattern in _ASSIGNMENTS:
        for found in pattern.finditer(lowered):
            if found["bare"] and not takes_bare_values:
                continue
            start, end = found.span("bare" if found["bare"] else "quoted")
            if not looks_secret(data[start:end], words_count):
                continue
            # What AXIOM's scan reports is a finding already. Its names begin before ours can.
            if not find_secrets(data[max(0, found.start() - len("access_")) : end + 1]):
                yield _Hit(start, "a password, token or key")
                break
