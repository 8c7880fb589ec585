"""Which words of a changed line differ from the line that it replaces."""

import re
from bisect import bisect_right
from itertools import accumulate
from operator import attrgetter

from axiom_tui.diff.file_diff import FileDiff
from axiom_tui.diff.side import Side

Range = tuple[int, int]

_SIMILAR = 0.5
_NEARBY_LINES = 8
_MOST_TOKENS = 1000
# Chinese and Japanese have no spaces, so each of their characters counts as a word.
_TOKEN = re.compile(r"[^\W\u3040-\u9fff]+|\s+|.", re.DOTALL)


def emphasis(diff: FileDiff, side: Side, index: int) -> list[Range]:
    """Character ranges in `side.text(index)`; none if no similar line stands opposite."""
    partner = _partner(diff, side, index)
    if partner is None:
        return []
    text = side.text(index)
    # Always old against new, so that both lines of a pair tell the same story.
    if side is diff.old:
        return _differences(text, partner)[0]
    return _differences(partner, text)[1]


def _partner(diff: FileDiff, side: Side, index: int) -> str | None:
    is_old = side is diff.old
    start_of = attrgetter("old_start" if is_old else "new_start")
    found = bisect_right(diff.edits, index, key=start_of)
    if not found:
        return None
    edit = diff.edits[found - 1]
    old, new = range(edit.old_start, edit.old_end), range(edit.new_start, edit.new_end)
    own, opposite, other_side = (old, new, diff.new) if is_old else (new, old, diff.old)
    if index not in own or not opposite:
        return None

    text, offset = side.text(index), index - own.start
    if offset < len(opposite):
        positional = other_side.text(opposite[offset])
        if _similarity(text, positional) >= _SIMILAR:
            return positional
    centre = min(offset, len(opposite) - 1)
    nearby = opposite[max(0, centre - _NEARBY_LINES) : centre + _NEARBY_LINES + 1]
    best = max(map(other_side.text, nearby), key=lambda other: _similarity(text, other))
    return best if _similarity(text, best) >= _SIMILAR else None


def _similarity(text: str, other: str) -> float:
    from rapidfuzz.distance import Indel

    # Shared indentation would make any two short lines similar.
    return Indel.normalized_similarity(text.strip(), other.strip(), score_cutoff=_SIMILAR)


def _differences(old: str, new: str) -> tuple[list[Range], list[Range]]:
    from rapidfuzz.distance import Indel

    old_tokens, new_tokens = _TOKEN.findall(old), _TOKEN.findall(new)
    if max(len(old_tokens), len(new_tokens)) > _MOST_TOKENS:
        return _between_common_ends(old, new)
    old_offsets = [0, *accumulate(map(len, old_tokens))]
    new_offsets = [0, *accumulate(map(len, new_tokens))]
    old_ranges: list[Range] = []
    new_ranges: list[Range] = []
    for step in Indel.opcodes(old_tokens, new_tokens):
        if step.tag != "equal":
            _extend(old_ranges, old, old_offsets[step.src_start], old_offsets[step.src_end])
            _extend(new_ranges, new, new_offsets[step.dest_start], new_offsets[step.dest_end])
    return old_ranges, new_ranges


def _between_common_ends(old: str, new: str) -> tuple[list[Range], list[Range]]:
    from rapidfuzz.distance import Postfix, Prefix

    start = Prefix.similarity(old, new)
    tail = Postfix.similarity(old[start:], new[start:])
    old_ranges: list[Range] = []
    new_ranges: list[Range] = []
    _extend(old_ranges, old, start, len(old) - tail)
    _extend(new_ranges, new, start, len(new) - tail)
    return old_ranges, new_ranges


def _extend(ranges: list[Range], text: str, start: int, end: int) -> None:
    """Add a range. Changed words with one space between them read better as one phrase."""
    if start == end:
        return
    if ranges and text[ranges[-1][1] : start] in ("", " "):
        start = ranges.pop()[0]
    ranges.append((start, end))
