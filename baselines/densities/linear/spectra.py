"""An image's second-order structure, and the image without it or with it alone (Figure 1.1)."""

import numpy as np
from scipy import signal

from baselines.densities.base import Array


def autocorrelation(image: Array, reach: int) -> Array:
    """Return the correlation of pixels at each offset up to `reach`, with no offset in the middle.

    `reach` must be less than either side. A constant image has no correlations, and gives zeros.
    """
    sums, pairs = (
        signal.correlate(np.pad(plane, reach), plane, "valid", "fft")
        for plane in (image - image.mean(), np.ones(image.shape))
    )
    return sums / pairs / (image.var() or 1)


def whitened(image: Array) -> Array:
    """Keep the Fourier phases and make all amplitudes equal, which removes every correlation."""
    return _combined(1.0, image)


def phase_scrambled(image: Array, rng: np.random.Generator) -> Array:
    """Keep the Fourier amplitudes, and so the correlations, and take the phases of white noise."""
    return _combined(np.abs(np.fft.rfft2(image, norm="ortho")), rng.standard_normal(image.shape))


def _combined(amplitudes: Array | float, phases_of: Array) -> Array:
    """Return an image of zero mean."""
    spectrum = amplitudes * np.exp(1j * np.angle(np.fft.rfft2(phases_of)))
    spectrum[0, 0] = 0
    return np.fft.irfft2(spectrum, phases_of.shape, norm="ortho")
