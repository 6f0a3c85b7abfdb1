"""Means with their 95% intervals."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import stdtrit

# 10,000 resamples, in memory that suits any number of images.
_ROUNDS, _AT_ONCE = 100, 100
PERCENTILES = 2.5, 97.5


class Estimate(NamedTuple):
    """A value and its 95% interval, whose ends are NaN where the data are too few for one."""

    value: float
    low: float = np.nan
    high: float = np.nan


def paired_gap(differences: ArrayLike) -> Estimate:
    """Return the mean of the images' differences, and its percentile interval from resampling."""
    values = np.asarray(differences, float)
    if values.size < 2:
        return Estimate(float(values.mean()))
    rng = np.random.default_rng(0)
    means = [rng.choice(values, (_AT_ONCE, values.size)).mean(axis=1) for _ in range(_ROUNDS)]
    return Estimate(float(values.mean()), *map(float, np.percentile(means, PERCENTILES)))


def gap_over_seeds(differences: ArrayLike) -> Estimate:
    """Return the mean of (seeds, images) differences, with Student's interval.

    Seeds are too few to resample. What they and the images leave uncertain adds in squares.
    """
    table = np.asarray(differences, float)
    if len(table) < 2:
        return Estimate(float(table.mean()) if table.size else np.nan)
    reach = np.hypot(_half_width(table.mean(axis=1)), _half_width(table.mean(axis=0)))
    return Estimate(float(table.mean()), float(table.mean() - reach), float(table.mean() + reach))


def _half_width(values: NDArray[Any]) -> float:
    if values.size < 2:
        return 0
    return stdtrit(values.size - 1, PERCENTILES[1] / 100) * values.std(ddof=1) / values.size**0.5


def reflected(values: ArrayLike) -> Estimate:
    """Return the first value, and the basic bootstrap interval from the others, its resamples.

    Sampling error only ever adds to a KL divergence, and resampling adds it again. Reflecting the
    resamples about the estimate takes that bias out, where percentiles would double it.
    """
    value, *resamples = np.asarray(values, float)
    high, low = 2 * value - np.percentile(resamples, PERCENTILES)
    return Estimate(float(value), float(low), float(high))
