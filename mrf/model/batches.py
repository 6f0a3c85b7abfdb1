"""Batches of cliques, and what learning needs to know of them."""

from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

#: Precision of the broad Gaussian that makes the density normalisable.
EPSILON = 1e-8

#: "free" keeps the cliques inside the image, and "toroidal" wraps them around it. "fixed" has the
#: cliques of "free", and a sampler holds a border of (filter size - 1) pixels still.
Boundary = Literal["free", "toroidal", "fixed"]


class Cliques(NamedTuple):
    """Cliques of some images, in batches of equal size."""

    #: The images' pixels, row after row.
    pixels: NDArray[np.float32]
    #: (batches, cliques): where each one's first pixel is, and how far on the pixel below that is.
    corners: NDArray[np.int64]
    strides: NDArray[np.int64]

    def matrix(self, size: int) -> NDArray[np.float32]:
        """Return the pixels of all the cliques, as (cliques, size²)."""
        rows = self.corners.reshape(-1, 1) + self.strides.reshape(-1, 1) * np.arange(size)
        return sliding_window_view(self.pixels, size)[rows].reshape(len(rows), -1)


def all_cliques(images: NDArray[Any], size: int, boundary: Boundary, stride: int = 1) -> Cliques:
    """Return every clique of an (N, H, W) stack, with a batch for each image."""
    if boundary == "toroidal":
        images = np.pad(images, [(0, 0), (0, size - 1), (0, size - 1)], mode="wrap")
    count, height, width = images.shape
    places = width * np.arange(height - size + 1)[:, None] + np.arange(width - size + 1)
    corners = height * width * np.arange(count)[:, None] + places[::stride, ::stride].ravel()
    pixels = np.ascontiguousarray(images, np.float32).ravel()
    return Cliques(pixels, corners, np.full(corners.shape, width))


class CliqueAverages(NamedTuple):
    """What equation 3 needs of the data or of the samples, for each batch."""

    #: (batches, F, K): the mean of p(k | response), which less w_ik is ∂ log φ_i / ∂ log w_ik.
    #: With a gate, it is (batches, 1, G): the mean of p(g | responses).
    responsibilities: NDArray[np.float64]
    #: (batches, F, k, k): the mean of ∂ log φ_i / ∂ f_i. A gate pools the batches into one.
    filter_gradients: NDArray[np.float64]
    #: (batches,): the sum of log φ_i over cliques and filters.
    log_potentials: NDArray[np.float64]
    #: With a gate, (G, F): the mean of p(g | responses) r_i² over all batches.
    squares: NDArray[np.float64] = np.zeros((0, 0))

    def mean_shares(self) -> NDArray[np.float64]:
        """Return the responsibilities over all batches."""
        return self.responsibilities.mean(axis=0)

    def energies(self, images: NDArray[Any]) -> NDArray[np.float64]:
        """Return the energy of each image, where the batches are `all_cliques` of them."""
        return EPSILON / 2 * np.square(images).sum(axis=(1, 2)) - self.log_potentials
