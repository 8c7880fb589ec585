"""Places where two long files are in step, so that the parts between can be compared apart."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Hashable, Sequence
from itertools import islice

Anchor = tuple[int, int]

# A prime, so that edits at regular intervals do not hit every sample.
_WIDEST_STRIDE = 13
_FEWEST_SAMPLES = 100
_CREDIBLE_SHARE = 0.1


def find_anchors(old: Sequence[bytes], new: Sequence[bytes], width: int) -> list[Anchor]:
    """Rising pairs of indexes at which a run of `width` lines occurs once in each file."""
    old_runs, new_runs = _runs(old, width), _runs(new, width)
    stride = max(1, min(_WIDEST_STRIDE, min(len(old), len(new)) // _FEWEST_SAMPLES))
    samples = old_runs[::stride]
    wanted = set(samples)
    new_hits = [index for index, run in enumerate(new_runs) if run in wanted]
    new_index = {new_runs[index]: index for index in new_hits}
    new_counts = Counter(new_runs[index] for index in new_hits)
    old_counts = Counter(run for run in old_runs if run in wanted)
    unique = [
        (number * stride, new_index[run])
        for number, run in enumerate(samples)
        if old_counts[run] == 1 and new_counts[run] == 1
    ]
    chain = _longest_rising(unique)
    # In a repetitive file, one rare line that moved would pull all the rest out of step.
    shared = sum(run in new_index for run in samples)
    return chain if len(chain) >= shared * _CREDIBLE_SHARE else []


def _runs(lines: Sequence[bytes], width: int) -> Sequence[Hashable]:
    if width == 1:
        return lines
    # A collision only misplaces a cut: no line is taken to be unchanged on its word.
    shifted = [islice(lines, offset, None) for offset in range(width)]
    return [hash(run) for run in zip(*shifted, strict=False)]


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
