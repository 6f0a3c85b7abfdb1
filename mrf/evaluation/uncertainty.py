"""How well error bars describe an estimate's errors. Each pixel's is read as a Gaussian."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import ndimage, special

from mrf.evaluation.scores import comparable

#: The levels at which `uncertainty_scores` measures coverage, in percent.
LEVELS = (20, 50, 68, 80, 90, 95, 99)
# The variance of rounding to a whole grey level.
_ROUNDING = 1 / 12
# A region is a tenth of the scored pixels.
_TENTH = 0.1


def coverage(clean: ArrayLike, mean: ArrayLike, std: ArrayLike, level: float = 0.9) -> float:
    """Return the share of true values inside the central intervals of that `level`.

    >>> coverage([100, 100, 100, 100], [100, 101, 103, 110], std=2)
    0.75
    """
    errors = np.abs(np.subtract(*comparable(clean, mean)))
    return float(np.mean(errors <= special.ndtri((1 + level) / 2) * np.asarray(std)))


def negative_log_likelihood(clean: ArrayLike, mean: ArrayLike, std: ArrayLike) -> float:
    """Return the mean of -log N(clean; mean, std² + 1/12), in nats a value. Lower is better.

    The twelfth stands for the rounding of the clean image, and keeps a std of 0 finite.
    """
    errors, variance = np.subtract(*comparable(clean, mean)), np.square(std) + _ROUNDING
    return float(np.mean(errors**2 / variance + np.log(2 * np.pi * variance)) / 2)


def uncertainty_scores(
    clean: NDArray[Any], mean: NDArray[Any], std: ArrayLike, scored: NDArray[np.bool_] | None = None
) -> dict[str, float]:
    """Return the scores of error bars, over all values or those that are `scored`.

    Returns
    -------
    dict
        `nll`; `coverage` of the 90% intervals; `coverage_50` and so on for the other `LEVELS`; and
        `coverage_dark`, `coverage_bright` and `coverage_edges`, of the 90% intervals in the tenth
        of the values where the clean image is darkest, brightest and steepest.
    """
    where = np.ones(clean.shape, bool) if scored is None else scored
    values = clean[where], mean[where], np.broadcast_to(std, clean.shape)[where]
    scores = {"coverage": coverage(*values), "nll": negative_log_likelihood(*values)}
    for level in LEVELS:
        if level != 90:
            scores[f"coverage_{level}"] = coverage(*values, level=level / 100)
    # Single values would not do: the brightest are so partly through what no method can know.
    brightness = ndimage.gaussian_filter(clean.astype(float), 2, axes=(0, 1))
    steepness = ndimage.gaussian_gradient_magnitude(clean.astype(float), 1, axes=(0, 1))
    for name, measure in ("dark", -brightness), ("bright", brightness), ("edges", steepness):
        region = measure[where] >= np.quantile(measure[where], 1 - _TENTH)
        scores[f"coverage_{name}"] = coverage(*(part[region] for part in values))
    return scores


def constant_error_bar(psnrs: ArrayLike) -> float:
    """Return the one std that gives images of these PSNRs the best `negative_log_likelihood`."""
    variance = np.mean(255**2 * 10 ** (-np.asarray(psnrs) / 10))
    return float(np.sqrt(max(variance - _ROUNDING, 0)))
