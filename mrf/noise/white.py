"""Gaussian noise that is independent from pixel to pixel, and of the image."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mrf.arguments import as_floats
from mrf.errors import InputError
from mrf.noise.base import Noise


@dataclass(frozen=True, eq=False)
class White(Noise):
    """White Gaussian noise.

    Parameters
    ----------
    sigma : float, one for each of R, G and B, or an (H, W) map
        The standard deviation.

    Examples
    --------
    >>> print(White([3, 2, 4.5]))
    sigma 3, 2, 4.5 in R, G, B
    """

    KIND = "white"

    sigma: Any

    def __post_init__(self) -> None:
        sigma = as_floats("sigma", self.sigma)
        if sigma.shape not in [(), (1,), (3,)] and (sigma.ndim != 2 or not sigma.size):
            raise InputError(
                "sigma must be one number, one a channel or an (H, W) map, but it has shape "
                f"{sigma.shape}"
            )
        if (wrong := sigma[~((sigma >= 0) & (sigma < np.inf))]).size:
            raise InputError(f"sigma is {wrong[0]:g}, but it must lie between 0 and infinity")
        if sigma.ndim == 2:
            self._keep(sigma=sigma.copy())
        else:
            self._keep(sigma=tuple(sigma.tolist()) if np.ptp(sigma) else float(sigma.flat[0]))

    def variance(self, brightness: NDArray[Any]) -> NDArray[np.floating]:
        """See `Noise.variance`."""
        square = np.square(self.sigma)
        square = square[..., None] if square.ndim == 2 < np.ndim(brightness) else square
        return np.broadcast_to(square, np.shape(brightness))

    def __str__(self) -> str:
        if np.ndim(self.sigma) == 2:
            return f"sigma {self.sigma.min():.4g} to {self.sigma.max():.4g} by a map"
        listed = ", ".join(f"{each:.4g}" for each in np.ravel(self.sigma))
        return f"sigma {listed}" + " in R, G, B" * np.ndim(self.sigma)
