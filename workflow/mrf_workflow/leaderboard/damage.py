"""The masks and blurs that the experiments undo."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage, signal

KERNEL_SIZE = 9


def stroke_mask(shape: tuple[int, ...], rng: np.random.Generator) -> NDArray[np.bool_]:
    """Return curved strokes, three pixels wide, over about a tenth of the image."""
    count = max(1, shape[0] * shape[1] // 2000)
    turns = rng.normal(0, 0.08, (count, 70)).cumsum(axis=1)
    headings = rng.uniform(0, 2 * np.pi, (count, 1)) + turns
    mask = np.zeros(shape, bool)
    rows, columns = (
        (rng.uniform(0, side, (count, 1)) + steps.cumsum(axis=1)).astype(int) % side
        for side, steps in zip(shape, (np.sin(headings), np.cos(headings)), strict=True)
    )
    mask[rows, columns] = True
    return ndimage.binary_dilation(mask)


def scattered_mask(shape: tuple[int, ...], rng: np.random.Generator) -> NDArray[np.bool_]:
    """Return a random 70% of the pixels."""
    return rng.random(shape) < 0.7


def gaussian_kernel() -> NDArray[np.float64]:
    """Return a Gaussian blur with a standard deviation of 1.6 pixels."""
    profile = signal.windows.gaussian(KERNEL_SIZE, 1.6)
    return np.outer(profile, profile) / profile.sum() ** 2


def motion_kernel() -> NDArray[np.float64]:
    """Return the blur of a camera that moves along an arc about 10 pixels long."""
    time = np.linspace(-1, 1, 200)
    path = (2.5 * time + 1.5 * time**2 - 0.5, 4 * time)
    taps = np.arange(KERNEL_SIZE)[:, None] - KERNEL_SIZE // 2
    rows, columns = (np.maximum(0, 1 - np.abs(taps - position)) for position in path)
    return rows @ columns.T / time.size


def blur(scene: NDArray[Any], kernel: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
    """Return the middle of `scene`, sharp and blurred.

    As in a camera, light from outside the frame blurs into it: nothing wraps or is mirrored.
    """
    margin = KERNEL_SIZE // 2
    return scene[margin:-margin, margin:-margin], signal.convolve2d(scene, kernel, mode="valid")
