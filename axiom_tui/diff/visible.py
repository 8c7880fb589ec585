"""Makes text safe to show. No two strings look alike afterwards, and none can steer a terminal."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from typing import Literal, NamedTuple

from rich.cells import cell_len

from axiom_tui.diff.characters import (
    can_carry,
    is_combining,
    is_ordinary,
    is_unseen,
    lookalike_indexes,
    passes_for_ascii,
    spelled,
)

TAB = "⇥"
TAB_CELLS = 4
TRAILING_SPACE = "·"
LONG_GAP = 120

_MOST_COMBINING = 4
_GAP = " " * LONG_GAP
_GAPS = re.compile(f"(?<! ) {{{LONG_GAP},}}")
_NOT_PLAIN = re.compile(r"[^ -~]")
_LINE_BREAK = re.compile(r"\r?\n")
# Whatever this layer writes between angle quotes, line endings included.
_TOKEN = re.compile(r"‹(?:[A-Z][A-Z0-9]{1,3}|U\+[0-9A-F]+|0x[0-9A-F]+|[0-9]+ spaces|no newline)›")

EscapeKind = Literal["space", "code", "hidden", "lookalike"]


class Escape(NamedTuple):
    """`text[start:end]` is drawn as `shown`. "hidden" and "lookalike" should alarm a reviewer."""

    start: int
    end: int
    shown: str
    kind: EscapeKind


def visible(text: str) -> str:
    parts = []
    position = 0
    for escape in escapes(text):
        parts += [text[position : escape.start], escape.shown]
        position = escape.end
    parts.append(text[position:])
    return "".join(parts)


def visible_lines(text: str) -> list[str]:
    return [visible(line) for line in _LINE_BREAK.split(text)]


def harmless(line: str) -> str:
    """For text that is not under review, such as a program's output or a message to an agent.

    Only what could steer a terminal or hide a message is spelled out. White space stays as it is.
    """

    def shown(match: re.Match[str]) -> str:
        character = match.group()
        is_control = unicodedata.category(character) in ("Cc", "Cs") and character != "\t"
        is_hidden = is_unseen(character) and not is_ordinary(line, match.start())
        return spelled(character) if is_control or is_hidden else character

    return _NOT_PLAIN.sub(shown, line)


def escapes(text: str) -> list[Escape]:
    """What to draw in place of the text's own characters, in order and without overlaps."""
    if text.isascii() and text.isprintable() and not text.endswith(" ") and _GAP not in text:
        return []
    found = sorted([*_space_marks(text), *_character_marks(text)])
    return _with_tab_stops(text, found) if "\t" in text else found


def _space_marks(text: str) -> Iterator[Escape]:
    if _GAP in text:
        for gap in _GAPS.finditer(text):
            # A gap this wide pushes whatever follows it off the screen.
            yield Escape(gap.start(), gap.end(), f"‹{len(gap.group())} spaces›", "hidden")
    end = len(text.rstrip(" "))
    trailing = len(text) - end
    if 0 < trailing < LONG_GAP:
        yield Escape(end, len(text), TRAILING_SPACE * trailing, "space")
    if text.endswith(TRAILING_SPACE, 0, end):
        yield _spell(text, end - 1, "code")


def _character_marks(text: str) -> list[Escape]:
    found = {index: _spell(text, index, "lookalike") for index in lookalike_indexes(text)}
    cluster_end = 0
    for match in _NOT_PLAIN.finditer(text):
        index, character = match.start(), match.group()
        if index < cluster_end or _stands_for_itself(character):
            continue
        if is_combining(character):
            cluster_end = _end_of_cluster(text, index)
            has_base = index > 0 and index - 1 not in found
            if not (has_base and _reads_true(text[index - 1], text[index:cluster_end])):
                for each in range(index, cluster_end):
                    found[each] = _spell(text, each, "code")
        elif escape := _mark_of(text, index):
            found[index] = escape
    return list(found.values())


@lru_cache(maxsize=8192)
def _stands_for_itself(character: str) -> bool:
    if character in (TAB, "‹") or is_unseen(character) or is_combining(character):
        return False
    return unicodedata.is_normalized("NFC", character)


def _mark_of(text: str, index: int) -> Escape | None:
    character = text[index]
    if character == "\t":
        return Escape(index, index + 1, TAB, "space")
    if character == "‹" and not _TOKEN.match(text, index):
        return None
    if is_unseen(character):
        return _spell(text, index, "code" if is_ordinary(text, index) else "hidden")
    return _spell(text, index, "lookalike" if passes_for_ascii(character) else "code")


def _end_of_cluster(text: str, index: int) -> int:
    while index < len(text) and is_combining(text[index]):
        index += 1
    return index


def _reads_true(base: str, combining: str) -> bool:
    """Whether this is the one usual way to write what the reader will see."""
    if len(combining) > _MOST_COMBINING or not can_carry(base, combining):
        return False
    return unicodedata.is_normalized("NFC", base + combining)


def _spell(text: str, index: int, kind: EscapeKind) -> Escape:
    return Escape(index, index + 1, spelled(text[index]), kind)


def _with_tab_stops(text: str, found: list[Escape]) -> list[Escape]:
    padded = []
    position = column = 0
    for escape in found:
        column += cell_len(text[position : escape.start])
        if escape.shown == TAB:
            escape = escape._replace(shown=TAB.ljust(TAB_CELLS - column % TAB_CELLS))
        padded.append(escape)
        column += len(escape.shown)
        position = escape.end
    return padded
