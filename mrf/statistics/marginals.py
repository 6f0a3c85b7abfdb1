"""Marginals of filter responses: the statistics that a maximum-entropy model must match."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mrf.model import Field, cliques
from mrf.statistics.histograms import BINS, Counts, batches, histogram, kl_divergence

#: A filter is inactive if its `activity` is below this, in nats.
INACTIVE_BELOW = 0.05

# Further from whole numbers than this, pixels that vary by one grey level blur the lattice away.
_LATTICE_TOLERANCE = 0.3


def response_histograms(images: ArrayLike, filters: ArrayLike, stride: int = 1) -> Counts:
    """Return the (F, bins) histograms of (F, k, k) `filters` on (..., H, W) `images`.

    Only cliques inside an image count, whether or not it was sampled on a torus.
    """
    bank = np.asarray(filters, dtype=float)
    size = bank.shape[-1]
    counts = np.zeros((len(bank), BINS.size))
    for batch in batches(images, size):
        # Taps first: the copy then moves whole rows of pixels, and each filter's row is contiguous.
        taps = np.moveaxis(cliques(batch, size, stride=stride), (-2, -1), (0, 1)).reshape(
            size * size, -1
        )
        counts += [histogram(row) for row in bank.reshape(len(bank), -1) @ taps]
    return counts


def standard_filters(model: Field) -> NDArray[np.float64]:
    """Return the model's filters on the scale at which their marginals are measured.

    That is unit norm, since a faint filter would put every response into one bin and seem to fit.

    Some filters are close to a pattern of small whole numbers, such as the derivative (1, -1)/√2.
    On whole grey levels their responses lie on a lattice, of which the bins would hold one and two
    points by turns: a comb that no density can match. Such a filter is stretched just enough for
    each bin to hold the same number of points. Nothing is smoothed.
    """
    return np.array([_standard_filter(taps) for taps in model.filters])


def _standard_filter(taps: NDArray[np.float64]) -> NDArray[np.float64]:
    if not taps.any():
        return taps
    unit = taps / np.linalg.norm(taps)
    for largest in (1, 2, 3, 4):
        pattern = np.round(largest * unit / np.abs(unit).max())
        fitted = unit * np.vdot(unit, pattern)
        if np.linalg.norm(fitted - pattern) < _LATTICE_TOLERANCE:
            points_a_bin = np.floor(np.linalg.norm(pattern))
            # Rounded, so that responses on the edge between two bins are exactly there.
            return np.round(fitted / points_a_bin, 12)
    return unit


def feature_histograms(model: Field, images: ArrayLike) -> Counts:
    """Return the (F, bins) histograms of the model's `standard_filters` on (..., H, W) images."""
    return response_histograms(images, standard_filters(model), model.stride)


def feature_kl(model: Field, natural: ArrayLike, samples: ArrayLike) -> NDArray[np.float64]:
    """Return KL(natural ‖ samples) of each filter's marginal (Gao & Roth, Figure 1).

    Parameters
    ----------
    model : Field
    natural, samples : (..., H, W) arrays
        In grey levels 0-255. Their counts and sizes may differ.

    Returns
    -------
    (F,) array, in nats.
    """
    return kl_divergence(feature_histograms(model, natural), feature_histograms(model, samples))


def activity(model: Field, natural: ArrayLike) -> NDArray[np.float64]:
    """Return the standard deviation of each log-potential over the cliques of `natural`, in nats.

    It is near zero for a filter that has decayed, and for a potential that is flat wherever
    responses fall. Neither tells one image from another. The filters of a gated field have no
    potentials of their own, and get NaN.
    """
    counts = feature_histograms(model, natural)
    shares = counts / counts.sum(axis=1, keepdims=True)
    log_potentials = model.log_potentials_alone(np.outer(BINS, filter_gains(model))).T
    means = (shares * log_potentials).sum(axis=1, keepdims=True)
    return np.sqrt((shares * (log_potentials - means) ** 2).sum(axis=1))


def filter_gains(model: Field) -> NDArray[np.float64]:
    """Return the factor by which each of the model's filters exceeds its standard filter."""
    own = np.linalg.norm(model.filters, axis=(1, 2))
    standard = np.linalg.norm(standard_filters(model), axis=(1, 2))
    return np.divide(own, standard, out=np.zeros_like(own), where=standard > 0)
