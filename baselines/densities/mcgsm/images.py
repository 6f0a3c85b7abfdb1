"""The MCGSM as a density of images of any size, at one scale or at several."""

import math
import os
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from baselines.densities import storage
from baselines.densities.base import Array
from baselines.densities.mcgsm import haar
from baselines.densities.mcgsm.layers import UNLIMITED, Layer
from baselines.densities.mcgsm.training import Settings, hold_back
from mrf.errors import InputError


@dataclass(frozen=True, eq=False)
class ImageMCGSM:
    """A causal model of the coarsest image, and of each level's details given the coarser image.

    It has the methods of a `Density`, with (H, W) images for points.

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> model = ImageMCGSM.fit(rng.normal(size=(2, 64, 64)), rng, reach=1, components=1)
    >>> round(model.pixel_log_densities(rng.normal(size=(200, 200))).mean().item(), 1)
    -1.4
    >>> model.sample(3, rng, (8, 10)).shape
    (3, 8, 10)
    """

    kind: ClassVar[str] = "mcgsm-images"

    layers: list[Layer]  #: The coarsest first.

    @property
    def levels(self) -> int:
        """How often an image is halved. Its sides must be multiples of 2 to this power."""
        return len(self.layers) - 1

    @classmethod
    def fit(
        cls,
        images: Iterable[ArrayLike],
        rng: np.random.Generator,
        *,
        validation: Iterable[ArrayLike] | None = None,
        levels: int = 0,
        **settings: int,
    ) -> Self:
        """Fit to (H, W) images, whose sizes may differ. Add noise to quantised ones first.

        Parameters
        ----------
        images : (H, W) arrays
            NaN marks a pixel that is unknown.
        validation : (H, W) arrays
            Images that tell when to stop. By default, the last tenth of `images`, or of the rows
            of a single one.
        levels : int
            0 gives the plain model, and more the multiscale one.
        **settings
            See `training.Settings`. Each layer trains on half the `pixels` of the next finer one.
        """
        options, training = Settings(**settings), [as_images(image, 2) for image in images]
        if not isinstance(levels, int) or levels < 0:
            raise InputError(f"levels must be a whole number of 0 or more, not {levels!r}")
        if validation is not None:
            held_back = [as_images(image, 2) for image in validation]
        elif len(training) == 1:
            training, held_back = ([part] for part in hold_back(training[0]))
        else:
            training, held_back = hold_back(training)
        # Superpixels start anywhere, so that they learn no fixed grid, such as that of JPEG.
        pyramids = [
            [_pyramid(_shifted(image, levels, rng), levels) for image in part]
            for part in (training, held_back)
        ]
        layers = []
        for depth in range(levels + 1):
            stacks, checks = ([pyramid[depth] for pyramid in part] for part in pyramids)
            pixels = math.ceil(options.pixels / 2 ** (levels - depth))
            layers.append(Layer.fit(stacks, checks, replace(options, pixels=pixels), rng))
        return cls(layers)

    def pixel_log_densities(self, images: ArrayLike) -> NDArray[np.float64]:
        """Return each pixel's term of the log-density of (..., H, W) images, in nats.

        The term of a superpixel is shared equally among the pixels that it covers. A term
        that depends on a NaN is NaN.
        """
        images = as_images(images)
        self._check_shape(images.shape)
        pyramid = _pyramid(images, self.levels)
        total = self.layers[0].log_density(pyramid[0])
        for layer, planes in zip(self.layers[1:], pyramid[1:], strict=True):
            total = (total + layer.log_density(planes)).repeat(2, axis=-2).repeat(2, axis=-1) / 4
        return total

    def log_density(self, images: ArrayLike) -> NDArray[np.float64]:
        """Return the log-density of each of the (..., H, W) images, in nats."""
        return self.pixel_log_densities(images).sum(axis=(-2, -1))

    def sample(
        self,
        count: int,
        rng: np.random.Generator,
        shape: tuple[int, int],
        limits: tuple[float, float] = UNLIMITED,
    ) -> Array:
        """Draw (count, H, W) images. They start from a flat frame, so discard their margins.

        With `limits`, the coarsest image is clipped to that range of pixel values as it is drawn.
        That keeps an unstable model from running off, but the samples are no longer exact.
        """
        self._check_shape(shape)
        coarsest = (count, *(side >> self.levels for side in shape))
        images = self.layers[0].sample(coarsest, None, rng, [x * 2**self.levels for x in limits])[0]
        for layer in self.layers[1:]:
            images = haar.merge(layer.sample(images.shape, images, rng))
        return images

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model as an .npz file, atomically."""
        storage.save(self, self.kind, path)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """Read a model from a file that `save` wrote."""
        return storage.load(cls, cls.kind, path)

    def _check_shape(self, shape: tuple[int, ...]) -> None:
        if any(side < 1 or side % 2**self.levels for side in shape[-2:]):
            raise InputError(
                f"the sides of an image must be positive multiples of {2**self.levels} for this "
                f"model, not {shape[-2]} and {shape[-1]}"
            )


def as_images(images: ArrayLike, axes: int | None = None) -> Array:
    """Return (..., H, W) images as float32, or raise InputError."""
    array = np.asarray(images)
    if array.ndim < 2 or axes not in (None, array.ndim):
        raise InputError(f"expected grey images of shape (H, W), not {array.shape}")
    if array.dtype.kind not in "uif" or np.isinf(array).any():
        raise InputError("the pixels must be real numbers, and not infinite")
    return array.astype(np.float32, copy=False)


def _pyramid(images: Array, levels: int) -> list[Array]:
    """Return the planes that each layer sees, the coarsest first."""
    if not levels:
        return [images[None]]
    planes = haar.split(images)
    return [*_pyramid(planes[0], levels - 1), planes]


def _shifted(image: Array, levels: int, rng: np.random.Generator) -> Array:
    top, left = rng.integers(2**levels, size=2)
    return haar.trimmed(image[top:, left:], levels)
