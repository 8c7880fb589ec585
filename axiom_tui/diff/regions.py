"""Cuts two long files into regions that can be compared one at a time."""

from array import array
from bisect import bisect_left
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from itertools import islice
from math import ceil

Anchor = tuple[int, int]

# A prime, so that edits at regular intervals do not hit every sample.
_WIDEST_STRIDE = 13
_FEWEST_SAMPLES = 100
_CREDIBLE_SHARE = 0.1


def find_anchors(old: Sequence[bytes], new: Sequence[bytes], width: int) -> list[Anchor]:
    """Rising pairs of indexes at which a run of `width` lines occurs once in each file.

    Of the old file, only a sample of the runs is looked at.
    """
    stride = max(1, min(_WIDEST_STRIDE, min(len(old), len(new)) // _FEWEST_SAMPLES))
    samples = list(_runs(old, width, stride))
    old_counts = Counter(samples)
    if len(old_counts) < len(samples) * _CREDIBLE_SHARE:  # nearly all of them repeat
        return []
    hits = [(run, index) for index, run in enumerate(_runs(new, width, 1)) if run in old_counts]
    new_index, new_counts = dict(hits), Counter(run for run, _ in hits)
    unique = [
        (number * stride, new_index[run])
        for number, run in enumerate(samples)
        if old_counts[run] == 1 and new_counts[run] == 1
    ]
    chain = _longest_rising(unique)
    # In a repetitive file, one rare line that moved would pull all the rest out of step.
    shared = sum(run in new_index for run in samples)
    return chain if len(chain) >= shared * _CREDIBLE_SHARE else []


def _runs(lines: Sequence[bytes], width: int, stride: int) -> Iterator[Hashable]:
    shifted = [islice(lines, offset, None, stride) for offset in range(width)]
    # A collision only misplaces a cut: no line is taken to be unchanged on its word.
    return shifted[0] if width == 1 else map(hash, zip(*shifted, strict=False))


def _longest_rising(pairs: list[Anchor]) -> list[Anchor]:
    """The longest selection whose new indexes rise, as the old ones do."""
    lowest_ends: list[int] = []
    depths = []
    for _, new_index in pairs:
        depth = bisect_left(lowest_ends, new_index)
        lowest_ends[depth : depth + 1] = [new_index]
        depths.append(depth)
    chain: list[Anchor] = []
    for pair, depth in zip(reversed(pairs), reversed(depths), strict=True):
        if depth == len(lowest_ends) - len(chain) - 1:
            chain.append(pair)
    return chain[::-1]


WINDOW_LINES = 2000


class Windows:
    """Gives each side the same share of what it has left, so that a window's ends belong together.

    Lines that only one side has do not count: they match nothing and cost git next to nothing.
    """

    def __init__(self, old: Sequence[bytes], new: Sequence[bytes], origin: Anchor) -> None:
        shared = set(old).intersection(new)
        self._old = _indexes_of(shared, old, origin[0])
        self._new = _indexes_of(shared, new, origin[1])
        self._end = (origin[0] + len(old), origin[1] + len(new))

    def end(self, start: Anchor, length: int) -> Anchor:
        """Where a window ends whose longer side holds `length` shared lines."""
        old_at, new_at = bisect_left(self._old, start[0]), bisect_left(self._new, start[1])
        old_left, new_left = len(self._old) - old_at, len(self._new) - new_at
        if max(old_left, new_left) <= length or not (old_left and new_left):
            return self._end
        share = length / max(old_left, new_left)
        old_last = old_at + ceil(old_left * share) - 1
        new_last = new_at + ceil(new_left * share) - 1
        return self._old[old_last] + 1, self._new[new_last] + 1


def _indexes_of(wanted: set[bytes], lines: Sequence[bytes], origin: int) -> Sequence[int]:
    return array("I", (index for index, line in enumerate(lines, origin) if line in wanted))
