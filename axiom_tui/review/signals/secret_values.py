"""Telling a secret from the names, references and examples that stand in the same places."""

import re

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
