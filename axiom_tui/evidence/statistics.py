"""The statistics of experiments and benchmarks. What the samples cannot tell is None."""

import math
import statistics
from collections.abc import Sequence

FEWEST_SAMPLES_FOR_P95 = 20


def median(samples: Sequence[float]) -> float | None:
    return statistics.median(samples) if samples else None


def p95(samples: Sequence[float]) -> float | None:
    """By nearest rank. Of fewer than 20 samples, that would only be the largest."""
    if len(samples) < FEWEST_SAMPLES_FOR_P95:
        return None
    return sorted(samples)[math.ceil(0.95 * len(samples)) - 1]
