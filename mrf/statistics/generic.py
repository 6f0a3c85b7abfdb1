"""Statistics that no model was trained to match (Gao & Roth, section 4.1 and Figure 6)."""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mrf.statistics.histograms import BINS, Counts, batches, histogram, kl_divergence, smoothed
from mrf.statistics.marginals import response_histograms

RANDOM_FILTER_SIZES = (3, 5, 7, 9)
RANDOM_FILTERS_A_SIZE = 8
DERIVATIVE_SCALES = (0, 1, 2)

#: The joint histogram stops here. Out to ±255, its extra counts would rival the real ones.
CONDITIONAL_LIMIT = 50


class GenericStatistics(NamedTuple):
    """The three histograms of this module, for one set of images."""

    random_filters: Counts
    derivatives: Counts
    conditional: Counts

    @classmethod
    def of(cls, images: ArrayLike) -> Self:
        """Measure (..., H, W) images in grey levels 0-255, of at least 9×9 pixels."""
        return cls(
            random_filter_histograms(images),
            derivative_histograms(images),
            conditional_histogram(images),
        )

    def kl(self, model: GenericStatistics) -> tuple[NDArray[np.float64], ...]:
        """Return KL(self ‖ model) for each filter size, for each scale, and for the conditional."""
        return (
            kl_divergence(self.random_filters, model.random_filters),
            kl_divergence(self.derivatives, model.derivatives),
            np.array([conditional_kl(self.conditional, model.conditional)]),
        )


def random_filters(size: int) -> NDArray[np.float64]:
    """Return eight (size, size) filters of mean 0 and norm 1, the same ones at every call."""
    filters = np.random.default_rng(size).standard_normal((RANDOM_FILTERS_A_SIZE, size, size))
    filters -= filters.mean(axis=(1, 2), keepdims=True)
    return filters / np.linalg.norm(filters, axis=(1, 2), keepdims=True)


def random_filter_histograms(images: ArrayLike) -> Counts:
    """Return the mean histogram of the `random_filters` of each size, as (sizes, bins)."""
    return np.array(
        [
            response_histograms(images, random_filters(size)).mean(axis=0)
            for size in RANDOM_FILTER_SIZES
        ]
    )


def derivative_histograms(images: ArrayLike) -> Counts:
    """Return histograms of differences between neighbours, both ways, as (scales, bins).

    At scale s, the (..., H, W) images are first averaged over blocks of 2ˢ×2ˢ pixels.
    """
    counts = np.zeros((len(DERIVATIVE_SCALES), BINS.size))
    for batch in batches(images, 2 << max(DERIVATIVE_SCALES)):
        for scale in DERIVATIVE_SCALES:
            counts[scale] += histogram(np.diff(batch, axis=1)) + histogram(np.diff(batch, axis=2))
            batch = _halved(batch)
    return counts


def _halved(batch: NDArray[np.float64]) -> NDArray[np.float64]:
    rows = batch[:, :-1:2] + batch[:, 1::2]
    return (rows[:, :, :-1:2] + rows[:, :, 1::2]) / 4


def conditional_histogram(images: ArrayLike) -> Counts:
    """Return the joint counts of a derivative (first axis) and the next along its direction.

    Bins are one grey level wide, and the outer ones take all beyond ±`CONDITIONAL_LIMIT`.
    Normalising each row gives the bow-tie of the conditional distribution.
    """
    side = 2 * CONDITIONAL_LIMIT + 1
    counts = np.zeros(side * side)
    for batch in batches(images, 3):
        for lines in (batch, batch.swapaxes(1, 2)):
            steps = np.clip(np.diff(lines), -CONDITIONAL_LIMIT, CONDITIONAL_LIMIT)
            bins = np.rint(steps).astype(np.intp) + CONDITIONAL_LIMIT
            counts += np.bincount((bins[..., :-1] * side + bins[..., 1:]).ravel(), None, side**2)
    return counts.reshape(side, side)


def conditional_kl(natural: Counts, model: Counts) -> float:
    """Return Σ_a p(a) KL(p(b | a) ‖ q(b | a)) in nats, for two `conditional_histogram`s."""
    p, q = (joint.reshape(natural.shape) for joint in smoothed(natural.ravel(), model.ravel()))
    ratio = (p / p.sum(axis=1, keepdims=True)) / (q / q.sum(axis=1, keepdims=True))
    return float((p * np.log(ratio)).sum())
