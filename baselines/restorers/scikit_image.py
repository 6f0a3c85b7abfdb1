"""scikit-image's restorers."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from skimage import restoration

from baselines.restorers.borders import as_if_periodic
from baselines.restorers.channels import channel_by_channel

Image = NDArray[Any]


def non_local_means(observed: Image, sigma: float, strength: float = 1) -> Image:
    """Denoise by non-local means. `strength` scales the distance at which patches stop counting."""
    return restoration.denoise_nl_means(
        observed,
        patch_size=5,
        patch_distance=6,
        h=0.6 * strength * sigma,
        sigma=sigma,
        preserve_range=True,
        channel_axis=_channel_axis(observed),
    )


def total_variation(observed: Image, sigma: float, strength: float = 1) -> Image:
    """Denoise by Chambolle's algorithm, with a weight of `strength` × σ."""
    weight, axis = strength * sigma / 255, _channel_axis(observed)
    return 255 * restoration.denoise_tv_chambolle(observed / 255, weight, channel_axis=axis)


def biharmonic(observed: Image, mask: NDArray[np.bool_]) -> Image:
    """Fill the pixels where `mask` is true."""
    axis = _channel_axis(observed)
    return 255 * restoration.inpaint_biharmonic(observed / 255, mask, channel_axis=axis)


@channel_by_channel
def wiener(
    observed: Image, kernel: Image, sigma: float, periodic: bool = False, strength: float = 1
) -> Image:
    """Deblur with a Wiener filter whose penalty on the Laplacian is in proportion to σ²."""
    balance = strength * sigma**2 / 1000

    def deblur(image: Image) -> Image:
        return restoration.wiener(image, kernel, balance, clip=False)

    return as_if_periodic(deblur, observed, kernel, periodic)


@channel_by_channel
def unsupervised_wiener(observed: Image, kernel: Image, periodic: bool = False) -> Image:
    """Deblur with the Wiener filter that estimates its own balance."""

    def deblur(image: Image) -> Image:
        return 255 * restoration.unsupervised_wiener(image / 255, kernel, clip=False, rng=0)[0]

    return as_if_periodic(deblur, observed, kernel, periodic)


@channel_by_channel
def richardson_lucy(
    observed: Image, kernel: Image, periodic: bool = False, strength: float = 1
) -> Image:
    """Deblur by 16 / `strength` steps of Richardson and Lucy's iteration."""
    # The library takes all beyond the frame to be black, and that error spreads inwards.
    margin = 2 * max(kernel.shape)

    def deblur(image: Image) -> Image:
        wrapped = np.pad(np.maximum(image, 0), margin, "wrap")
        steps = max(round(16 / strength), 1)
        sharp = restoration.richardson_lucy(wrapped, kernel, steps, clip=False)
        return sharp[margin:-margin, margin:-margin]

    return as_if_periodic(deblur, observed, kernel, periodic)


def _channel_axis(image: Image) -> int | None:
    return 2 if image.ndim == 3 else None
