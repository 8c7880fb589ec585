"""The patterns of `matches`: which are allowed, and what each is in Python's dialect."""

import re

from axiom_tui.engine.checks.expressions.cel_strings import SPACES, code_units
from axiom_tui.engine.checks.expressions.cel_syntax import refusal

# As in AXIOM, these count wherever they stand, also after a backslash or in a class.
_LOOKAROUND_OR_BACKREFERENCE = re.compile(r"\(\?<?[=!]|\\[1-9]|\\k<")
_ESCAPE = r"\\x[0-9a-fA-F]{2}|\\u[0-9a-fA-F]{4}|\\0[0-7]{0,2}|\\."
_PART = re.compile(
    r"(?P<set>\[(?:\\.|[^]\\])*\])"
    r"|(?P<open>\((?:\?:|\?<[A-Za-z_]\w*>)?)"
    r"|(?P<quantifier>(?:[*+?]|\{[0-9]+(?:,[0-9]*)?\})\??)"
    rf"|{_ESCAPE}|.",
    re.DOTALL,
)
_SET_MEMBER = re.compile(rf"({_ESCAPE}|.)(?:-({_ESCAPE}|.))?", re.DOTALL)
_SAME_ESCAPE = re.compile(r"\\([bBdDwWfnrtv]|x..|u....|0.*)")


def _escaped(text: str) -> str:
    return "".join(f"\\u{ord(unit):04x}" for unit in text)


def _all_but(text: str) -> str:
    """As the ranges of a set."""
    points = sorted(map(ord, text))
    gaps = zip([-1, *points], [*points, 0x10000], strict=True)
    return "".join(f"\\u{low + 1:04x}-\\u{high - 1:04x}" for low, high in gaps if high - low > 1)


_SPACE_SETS = {r"\s": _escaped(SPACES), r"\S": _all_but(SPACES)}
_OUTSIDE_A_SET = {
    ".": r"[^\n\r\u2028\u2029]",
    "$": r"\Z",
    "[]": r"[^\s\S]",
    "[^]": r"[\s\S]",
    **{same: same for same in "^|)[\\"},  # the last two stand alone only by mistake
    **{escape: f"[{members}]" for escape, members in _SPACE_SETS.items()},
}


def python_pattern(pattern: str) -> str:
    """From JavaScript's dialect, which is what AXIOM runs."""
    if _LOOKAROUND_OR_BACKREFERENCE.search(pattern):
        raise refusal("has a pattern with lookaround or a backreference. Write it without")
    parts = list(_PART.finditer(code_units(pattern)))
    _require_plain_repeats(parts)
    return "".join(map(_translated, parts))


def _require_plain_repeats(parts: list[re.Match[str]]) -> None:
    has_choice = [False]  # for each open group, whether it holds a quantifier or `|`
    follows_choice = False
    previous = None
    for part in parts:
        if part.lastgroup == "quantifier" and follows_choice:
            raise refusal("has a pattern that repeats a group with a quantifier or |. Simplify it")
        if part.lastgroup == "quantifier" and previous in ("open", "quantifier"):
            raise refusal("has a pattern with a flag or a misplaced quantifier. Write it without")
        follows_choice, previous = False, part.lastgroup
        if part.lastgroup == "open":
            has_choice.append(False)
        elif part[0] == ")" and len(has_choice) > 1:
            follows_choice = has_choice.pop()
        has_choice[-1] |= follows_choice or part.lastgroup == "quantifier" or part[0] == "|"


def _translated(part: re.Match[str]) -> str:
    if part[0] in _OUTSIDE_A_SET:
        return _OUTSIDE_A_SET[part[0]]
    match part.lastgroup:
        case "open":
            return "(?:"
        case "quantifier":
            return part[0]
        case "set":
            opening = "[^" if part[0].startswith("[^") else "["
            members = _SET_MEMBER.finditer(part[0][len(opening) : -1])
            return f"{opening}{''.join(map(_member, members))}]"
    return _character(part[0])


def _member(member: re.Match[str]) -> str:
    ends = [end for end in member.groups() if end]
    # Beside a class, as in [\w-.], a hyphen is itself.
    is_range = not any(re.fullmatch(r"\\[dDsSwW]", end) for end in ends)
    joint = "-" if is_range else r"\-"
    return joint.join(_SPACE_SETS.get(end) or _character(end) for end in ends)


def _character(text: str) -> str:
    if _SAME_ESCAPE.fullmatch(text):
        return text
    if len(text) > 1 and text.isascii() and text[1].isalpha():
        # JavaScript would take \p or \z for a plain letter, which no author means.
        raise refusal(f"has a pattern with {text}, which is not supported. Write it without")
    return _escaped(text[-1])
