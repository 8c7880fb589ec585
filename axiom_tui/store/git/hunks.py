"""The line diff that fingerprints are made of.

It is our own because a library may change its choice among equal diffs. Any change to what these
functions return needs a new version of the fingerprint.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

_MOST_DEPTH = 8
_JOINED_GAP = 2
"""With no more lines than this between two hunks, each of those lines is context anyway."""


class Hunk(NamedTuple):
    """`old[old_start:old_end]` becomes `new[new_start:new_end]`."""

    old_start: int
    old_end: int
    new_start: int
    new_end: int


def hunks_between(old: list[bytes], new: list[bytes]) -> list[Hunk]:
    """A patience diff. A hunk that can slide stands as low as it can, as in git's merges."""
    found = list(_differences(old, new, Hunk(0, len(old), 0, len(new)), _MOST_DEPTH))
    joined: list[Hunk] = []
    for index, each in enumerate(found):
        hunk = _slid_down(old, new, each, _next_start(found, index, len(old)))
        if joined and hunk.old_start - joined[-1].old_end <= _JOINED_GAP:
            joined[-1] = joined[-1]._replace(old_end=hunk.old_end, new_end=hunk.new_end)
        else:
            joined.append(hunk)
    return joined


def _differences(old: list[bytes], new: list[bytes], part: Hunk, depth: int) -> Iterator[Hunk]:
    old_start, old_end, new_start, new_end = part
    while old_start < old_end and new_start < new_end and old[old_start] == new[new_start]:
        old_start, new_start = old_start + 1, new_start + 1
    while old_start < old_end and new_start < new_end and old[old_end - 1] == new[new_end - 1]:
        old_end, new_end = old_end - 1, new_end - 1
    if old_start == old_end and new_start == new_end:
        return
    part = Hunk(old_start, old_end, new_start, new_end)
    kept = _kept_lines(old, new, part) if depth else []
    if not kept:
        yield part
        return
    for old_at, new_at in [*kept, (old_end, new_end)]:
        if old_start < old_at or new_start < new_at:
            yield from _differences(old, new, Hunk(old_start, old_at, new_start, new_at), depth - 1)
        old_start, new_start = old_at + 1, new_at + 1


def _kept_lines(old: list[bytes], new: list[bytes], part: Hunk) -> list[tuple[int, int]]:
    """Of the lines that each side has once, the longest series that both have in one order."""
    in_old = _single_lines(old, part.old_start, part.old_end)
    in_new = _single_lines(new, part.new_start, part.new_end)
    pairs = [(old_at, in_new[line]) for line, old_at in in_old.items() if line in in_new]
    lowest_ends: list[int] = []
    ranks = []
    for _, new_at in pairs:
        rank = bisect_left(lowest_ends, new_at)
        lowest_ends[rank : rank + 1] = [new_at]
        ranks.append(rank)
    series: list[tuple[int, int]] = []
    for pair, rank in zip(reversed(pairs), reversed(ranks), strict=True):
        if rank == len(lowest_ends) - len(series) - 1:
            series.append(pair)
    return series[::-1]


def _single_lines(lines: list[bytes], start: int, end: int) -> dict[bytes, int]:
    part = lines[start:end]
    counts = Counter(part)
    return {line: at for at, line in enumerate(part, start) if counts[line] == 1}


def _slid_down(old: list[bytes], new: list[bytes], hunk: Hunk, old_limit: int) -> Hunk:
    if hunk.old_start < hunk.old_end and hunk.new_start < hunk.new_end:
        return hunk
    steps = 0
    while hunk.old_end + steps < old_limit:
        if old[hunk.old_start + steps] != new[hunk.new_start + steps]:
            break
        steps += 1
    return Hunk(*(position + steps for position in hunk))


def contexts_of(old: list[bytes], hunks: list[Hunk]) -> Iterator[tuple[int, int]]:
    """For each hunk, how many lines before and after it let it fit at only one place between its
    neighbours. More lines than the file has stand for its start or its end."""
    # Each line is sought with the break before it, so that only whole lines match.
    text = b"".join([b"\n", *old])
    offsets = list(accumulate(map(len, old), initial=0))

    def fits_once(start: int, end: int, room_above: int, room_below: int) -> bool:
        if start < 0 or end > len(old):
            return True
        at = offsets[start]
        wanted = text[at : offsets[end] + 1]
        if not wanted.endswith(b"\n"):
            return True  # only the last line can lack one
        first = offsets[max(start - room_above, 0)]
        last = offsets[min(end + room_below, len(old))] + 1
        return text.find(wanted, first, last) == at and text.find(wanted, at + 1, last) < 0

    for index, hunk in enumerate(hunks):
        above = hunk.old_start - (hunks[index - 1].old_end if index else 0)
        below = _next_start(hunks, index, len(old)) - hunk.old_end
        yield next(
            (before, after)
            for before, after in _context_sizes()
            if fits_once(hunk.old_start - before, hunk.old_end + after, above, below)
        )


def _context_sizes() -> Iterator[tuple[int, int]]:
    size = 1
    yield size, size
    while True:
        yield from ((2 * size, size), (size, 2 * size), (2 * size, 2 * size))
        size *= 2


def _next_start(hunks: list[Hunk], index: int, length: int) -> int:
    return hunks[index + 1].old_start if index + 1 < len(hunks) else length
