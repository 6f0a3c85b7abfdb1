"""A recipe for damaging clean images, and what a method is then told."""

import zlib
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np
import scipy  # It loads its slow parts, such as scipy.signal, only on use.
from numpy.typing import NDArray
from scipy import ndimage

from mrf.errors import InputError
from mrf.evaluation import damage


class Case(NamedTuple):
    """One problem: the truth, what a method sees, and the `facts` that it may be told."""

    clean: NDArray[Any]
    observed: NDArray[Any]
    facts: dict[str, Any]


@dataclass(frozen=True, eq=False)
class Degradation:
    """Blur, shrink, mosaic, add noise and remove pixels, in that order. By default none is done.

    Attributes
    ----------
    kernel : 2-D array
        The blur, as a convolution.
    periodic : bool
        Whether the blur wraps around the image. If not, light blurs in from outside the frame, as
        in a camera, so the truth is the image less a border of half the kernel.
    factor : int
        Shrink by this, with antialiased bicubic interpolation. The truth is cut to a multiple.
    pattern : str
        Keep one colour at each pixel, as a Bayer filter such as "RGGB" does.
    gain : float
        The grey levels of one photon, for Poisson noise.
    sigma : float
        The standard deviation of Gaussian noise.
    correlation : float
        That of the Gaussian noise between neighbouring pixels.
    missing : float or "strokes"
        The share of pixels to remove at random, or strokes over about a tenth. They become 0.
    rounded : bool
        Whether the result is rounded and clipped to 8 bits.

    Examples
    --------
    >>> case = Degradation(sigma=5, missing=0.5).apply(np.full((32, 32), 100), seed=0)
    >>> sorted(case.facts)
    ['mask', 'sigma']
    """

    kernel: NDArray[Any] | None = None
    periodic: bool = False
    factor: int = 1
    pattern: str | None = None
    gain: float = 0.0
    sigma: float = 0.0
    correlation: float = 0.0
    missing: float | Literal["strokes"] = 0.0
    rounded: bool = False

    def apply(self, clean: NDArray[Any], seed: int) -> Case:
        """Damage an (H, W) or (H, W, 3) image. One seed gives one result."""
        rng = np.random.default_rng(seed)
        clean, image, facts = self._seen(np.asarray(clean))
        if variance := self.gain * max(image.mean(), 0) + self.sigma**2:
            facts["sigma"] = float(np.sqrt(variance))
        if self.gain:
            image = self.gain * rng.poisson(np.maximum(image, 0) / self.gain)
            facts |= {"gain": self.gain, "read_variance": self.sigma**2}
        if self.sigma:
            noise = rng.standard_normal(image.shape)
            if self.correlation:
                facts["noise_kernel"] = damage.correlating_kernel(self.correlation)
                noise = ndimage.convolve(noise, facts["noise_kernel"], mode="wrap", axes=(0, 1))
            image = image + self.sigma * noise
        if self.missing:
            shape, share = image.shape[:2], self.missing
            mask = (
                damage.stroke_mask(shape, rng) if share == "strokes" else rng.random(shape) < share
            )
            image, facts["mask"] = image.copy(), mask
            image[mask] = 0
        observed = image.round().clip(0, 255).astype(np.uint8) if self.rounded else image
        return Case(clean, observed, facts)

    def _seen(self, clean: NDArray[Any]) -> Case:
        """Return the truth, and what a sensor without noise would record of it."""
        image, facts = clean.astype(float), dict[str, Any]()
        if self.kernel is not None:
            clean, image = _blurred(clean, self.kernel, self.periodic)
            facts |= {"kernel": self.kernel, "periodic": self.periodic}
        if self.factor > 1:
            whole = tuple(slice(side - side % self.factor) for side in image.shape[:2])
            clean, image = clean[whole], damage.shrink(image[whole], self.factor)
            facts["factor"] = self.factor
        if self.pattern:
            if image.ndim != 3:
                raise InputError("only a colour image can be mosaicked")
            image = (image * damage.bayer_filter(image.shape[:2], self.pattern)).sum(axis=2)
            facts["pattern"] = self.pattern
        return Case(clean, image, facts)


def _blurred(
    scene: NDArray[Any], kernel: NDArray[Any], periodic: bool
) -> tuple[NDArray[Any], NDArray[Any]]:
    if any(side % 2 == 0 for side in kernel.shape):
        raise InputError(f"a kernel's sides must be odd, so that it has a centre: {kernel.shape}")
    if periodic:
        return scene, ndimage.convolve(scene.astype(float), kernel, mode="wrap", axes=(0, 1))
    if np.less(scene.shape[:2], kernel.shape).any():
        raise InputError(f"an image of {scene.shape[:2]} is smaller than its kernel")
    inner = tuple(
        slice(k // 2, n - k // 2) for k, n in zip(kernel.shape, scene.shape, strict=False)
    )
    taps = kernel.reshape(kernel.shape + (1,) * (scene.ndim - 2))
    return scene[inner], scipy.signal.convolve(scene.astype(float), taps, "valid", "direct")


def image_seed(name: str) -> int:
    """Return an image's number, or a checksum of its name if that is not a number."""
    return int(name) if name.isdecimal() else zlib.crc32(name.encode())


def noisy_image(clean: NDArray[Any], name: str, sigma: float, protocol: str) -> NDArray[Any]:
    """Add Gaussian noise. The protocol "8bit" rounds and clips the sum, and "float" does not."""
    noise = Degradation(sigma=sigma, rounded=protocol == "8bit")
    return noise.apply(clean, image_seed(name)).observed
