"""Restoring the planes of a stack one by one, under one scale and one model of the noise."""

import os
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mrf.arguments import as_array, as_integer
from mrf.errors import InputError
from mrf.levels import Levels
from mrf.noise import Noise, White, load
from mrf.noise.estimation import PLANES, estimate_shared
from mrf.pixels import Pixels, check_fit, read_levels, read_pixels
from mrf.restoration.inference import restore
from mrf.restoration.options import read_options
from mrf.restoration.result import Posterior
from mrf.restoration.sigma import check_noise


class Planes(Protocol):
    """Images that can be counted, and read one at a time."""

    def __len__(self) -> int: ...

    def __getitem__(self, index: int, /) -> Any: ...


def restore_planes(
    planes: Planes,
    sigma: ArrayLike | None = None,
    *,
    noise: Noise | str | os.PathLike[str] | None = None,
    mask: ArrayLike | None = None,
    data_range: float | None = None,
    clipped: bool | None = None,
    levels: Levels | None = None,
    **keywords: Any,
) -> Iterator[Posterior]:
    """Yield the posterior of each plane in turn, holding only one in memory.

    `planes` are the images of one channel, each (H, W) or (H, W, 3), and each is read up to three
    times. Plane i is sampled with the seed `seed + i`. The rest is as in `mrf.posterior`.

    Examples
    --------
    >>> from skimage import data
    >>> frames = [data.camera()[100:132, left : left + 32] * 10.0 for left in (220, 240)]
    >>> [plane.image.shape for plane in restore_planes(frames, 50, quality="fast")]
    [(32, 32), (32, 32)]
    """
    options = read_options(mask is not None, **keywords)
    if not (hasattr(planes, "__len__") and hasattr(planes, "__getitem__")) or not len(planes):
        raise InputError("planes must be a sequence of at least one image")

    every = range(len(planes))
    shared = read_levels((read_pixels(planes[i], mask) for i in every), levels, data_range, clipped)

    def read(index: int) -> Pixels:
        check_fit(pixels := read_pixels(planes[index], mask), shared)
        return pixels

    if sigma is not None and noise is not None:
        raise InputError("give sigma or noise, and not both")
    if noise is not None or sigma is not None:
        model = White(sigma) if noise is None else load(noise)
        check_noise(model, read(len(planes) // 2), shared, options)
    elif options.inpainting:
        model = White(0)
    else:
        some = every[:: -(-len(planes) // PLANES)]
        blurred = options.kernel is not None
        model = estimate_shared(map(read, some), len(some), shared, blurred, options.opponent)
    return (restore(read(i), model, shared, options._replace(seed=options.seed + i)) for i in every)


def restore_stack(
    stack: ArrayLike, axis: int, sigma: ArrayLike | None, mask: ArrayLike | None, **keywords: Any
) -> Posterior:
    """Restore the planes along an array's `axis`, and gather their results in its shape."""
    array = as_array("the stack", stack)
    if array.ndim not in (3, 4):
        raise InputError(f"with axis, the image must have 3 or 4 dimensions, not {array.ndim}")
    axis = as_integer("axis", axis, -array.ndim, array.ndim - 1) % array.ndim
    planes = np.moveaxis(array, axis, 0)
    if mask is not None and (marks := as_array("the mask", mask, "buif")).shape == array.shape:
        planes = np.ma.masked_array(planes, np.moveaxis(marks, axis, 0) != 0)
        mask = np.zeros(planes.shape[1:3], bool)

    results = restore_planes(planes, sigma, mask=mask, **keywords)
    whole = first = next(results)
    arrays: dict[str, Any] = {}
    for name in "mean", "std", "samples":
        part = getattr(first, name)
        leading = part.shape[: part.ndim - planes.ndim + 1]
        arrays[name] = np.empty(leading + array.shape, np.result_type(part, array.dtype))
    _insert(arrays, first, axis - array.ndim, 0)
    for index, plane in enumerate(results, start=1):
        _insert(arrays, plane, axis - array.ndim, index)
        whole = replace(
            whole,
            hot_pixels=whole.hot_pixels + plane.hot_pixels,
            sweeps=whole.sweeps + plane.sweeps,
            mc_error=float(np.hypot(whole.mc_error, plane.mc_error)),
            rhat=max(whole.rhat, plane.rhat),
            converged=whole.converged and plane.converged,
            bounds=(min(whole.bounds[0], plane.bounds[0]), max(whole.bounds[1], plane.bounds[1])),
        )
    return replace(whole, mc_error=whole.mc_error / len(planes) ** 0.5, **arrays)


def _insert(arrays: dict[str, NDArray[Any]], plane: Posterior, axis: int, index: int) -> None:
    for name, array in arrays.items():
        np.moveaxis(array, axis, 0)[index] = getattr(plane, name)
