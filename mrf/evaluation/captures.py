"""Real captures as problems. Their facts are measured against the truth, as no user could."""

from typing import Any

import numpy as np
import scipy  # It loads its slow parts, such as scipy.signal, only on use.
from numpy.typing import NDArray

from mrf.evaluation.degradations import Case
from mrf.evaluation.registration import best_shift, shifted

#: How far a blurred capture may lie from its sharp image, in pixels.
REACH = 5
_BANDS = 16
# A smaller gain leaves the noise as good as Gaussian, and keeps a transform that divides by it.
_LEAST_GAIN = 1e-3


def captured(
    clean: NDArray[Any], capture: NDArray[Any], kernel: NDArray[Any] | None = None
) -> Case:
    """Return the problem of restoring `capture`, which is `clean` under any `kernel` and noise.

    The facts are `sigma`, the noise's root mean square, and either the kernel or the `gain` and
    `read_variance` of the line that best gives the noise's variance from the brightness.
    """
    if kernel is not None:
        taps = kernel.reshape(kernel.shape + (1,) * (clean.ndim - 2))
        blurred = scipy.signal.fftconvolve(clean.astype(float), taps, "same", axes=(0, 1))
        inner = (slice(max(kernel.shape) // 2 + REACH, -(max(kernel.shape) // 2 + REACH)),) * 2
        shift = best_shift(capture[inner], blurred[inner], REACH)
        sigma = float(np.sqrt(np.square(shifted(blurred, shift) - capture)[inner].mean()))
        return Case(clean, capture, {"kernel": kernel, "periodic": False, "sigma": sigma})
    order = np.argsort(clean, axis=None)
    brightness, variance = (
        np.array([band.mean() for band in np.array_split(values.ravel()[order], _BANDS)])
        for values in (clean, np.square(capture - clean.astype(float)))
    )
    # A variance is measured to a share of itself, so the fit is of relative errors.
    design = np.column_stack([brightness, np.ones(_BANDS)]) / (variance[:, None] + 1e-6)
    gain, read_variance = scipy.optimize.nnls(design, np.ones(_BANDS))[0]
    facts = {"gain": max(gain, _LEAST_GAIN), "read_variance": read_variance}
    return Case(clean, capture, facts | {"sigma": float(np.sqrt(variance.mean()))})
