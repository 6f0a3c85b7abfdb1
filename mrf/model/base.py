"""What all our priors share: a product over square cliques of a potential of filter responses."""

import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from typing import Any, ClassVar, get_args

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike, NDArray

from mrf.arguments import as_array, as_floats, as_integer, require_choice
from mrf.errors import InputError
from mrf.model.batches import EPSILON, Boundary, CliqueAverages, Cliques, all_cliques
from mrf.model.documents import write_document

MAX_FILTER_SIZE = 15

_VALUES_A_BLOCK = 2**16
# This changes no sum, and keeps the odds clear of subnormal numbers, which are slow.
_LOWEST_LOG_ODDS = -100

#: Takes the `Tiles`, the `Sweep`, the first cell and the one after the last, and updates them.
TileStep = Callable[[Any, Any, int, int], None]
#: Takes β and a tilt, and returns a field on the way from a Gaussian MRF to a model.
Annealing = Callable[[float, float], "Field"]


def cliques(
    images: NDArray[Any], size: int, boundary: Boundary = "free", stride: int = 1
) -> NDArray[Any]:
    """Return the square cliques of (..., H, W) images, as (..., rows, columns, size, size)."""
    if boundary == "toroidal":
        margins = [(0, 0)] * (images.ndim - 2) + [(0, size - 1)] * 2
        images = np.pad(images, margins, mode="wrap")
    return sliding_window_view(images, (size, size), axis=(-2, -1))[..., ::stride, ::stride, :, :]


class Field(ABC):
    """The prior p(x) ∝ exp(-ε‖x‖²/2) Π_c φ(f_1ᵀ x_c, …, f_Fᵀ x_c).

    The potential φ is a mixture of Gaussians without correlations. Given its hidden component,
    each response has a precision, and the image is Gaussian.

    A kind of potential is a subclass in a folder of its own, with its kernels beside it. It imports
    those only when they are called, so that reading a model does not wait for numba.
    """

    #: The kind's name in a model file, and the arguments of its class that the file holds.
    FORMAT: ClassVar[str]
    ARGUMENTS: ClassVar[tuple[str, ...]]

    #: Cliques start at every `stride`th row and column, from the first.
    stride = 1

    #: Chains of the prior start as white noise, with standard deviations between these.
    START_CONTRASTS = (0.3, 40.0)
    #: Of `rescale`, in log-contrast times √pixels. A third to a half of such steps are accepted.
    CONTRAST_STEP = 6.5
    #: A multiple of the sweeps after which a restoration gives up.
    PATIENCE = 1
    #: The length and width of the tiles with which a restoration converges soonest: as a rule, and
    #: where the image is flat.
    TILE, WIDE_TILE = (96, 16), (96, 16)
    #: Whether a tilt changes the contrast of the fields along `annealing`.
    TILTS = False

    def __init__(self, filters: ArrayLike, settings: Mapping[str, Any] | None) -> None:
        self.filters = as_floats("filters", filters).copy()
        if not isinstance(settings, Mapping | None):
            raise InputError(f"settings must be a mapping, not {settings!r}")
        self.settings = dict(settings or {})
        as_integer("settling_size", self.settings.get("settling_size") or 0, 0)
        shape = self.filters.shape
        if len(shape) != 3 or shape[1] != shape[2] or 0 in shape:
            raise InputError(f"filters must have shape (count, size, size), not {shape}")
        if self.size > MAX_FILTER_SIZE:
            raise InputError(f"filters are {self.size} pixels wide; the limit is {MAX_FILTER_SIZE}")

    def _require_finite(self, *names: str) -> None:
        for name in names:
            if not np.isfinite(getattr(self, name)).all():
                raise InputError(f"{name} must be finite")

    @property
    def count(self) -> int:
        """The number of filters."""
        return self.filters.shape[0]

    @property
    def size(self) -> int:
        """The side of a filter, in pixels."""
        return self.filters.shape[1]

    @property
    def overlap(self) -> int:
        """The rows or columns that neighbouring cliques share."""
        return self.size - self.stride

    def sampling_size(self, default: int) -> int:
        """Return the side of the torus that the model was calibrated on, if it names one."""
        return int(self.settings.get("settling_size") or default)

    @abstractmethod
    def log_clique_potentials(self, responses: ArrayLike) -> NDArray[np.float64]:
        """Return log φ for responses of shape (..., F), as (...)."""

    @abstractmethod
    def mean_precisions(self, responses: ArrayLike) -> NDArray[np.float64]:
        """Return each response's expected precision, given a clique's (..., F) responses."""

    @abstractmethod
    def draw_precisions(
        self, responses: NDArray[np.float64], rng: np.random.Generator
    ) -> NDArray[np.float64]:
        """Draw the hidden components given (..., F) responses, and return their precisions."""

    @abstractmethod
    def annealing(self, precisions: NDArray[np.float64]) -> Annealing:
        """Return the way to this model at β = 1, from a Gaussian one near these (F,) precisions.

        The logarithms of the components' heights and precisions move in lines, but for a bulge.
        """

    @abstractmethod
    def tile_step(self, turned: bool) -> TileStep:
        """Return the compiled Gibbs step on tiles, for images or else for their transposes."""

    @abstractmethod
    def average(
        self, cliques: Cliques, threads: int = 1, *, energy_only: bool = False
    ) -> CliqueAverages:
        """Return the sufficient statistics of each batch, or just its log-potentials."""

    def log_potentials_alone(self, responses: ArrayLike) -> NDArray[np.float64]:
        """Return each filter's own log-potential of (..., F) responses, or NaN if it has none."""
        return np.full(np.shape(responses), np.nan)

    def describe(self) -> str:
        """Say what the model is made of."""
        return f"{self.count} filters of {self.size}x{self.size}"

    def quick_energies(
        self, images: NDArray[Any], boundary: Boundary, threads: int = 1
    ) -> NDArray[np.float64]:
        """Return the `energy` of an (N, H, W) stack in single precision, many times sooner."""
        cliques = all_cliques(images, self.size, boundary, self.stride)
        return self.average(cliques, threads, energy_only=True).energies(images)

    def _grey(self, images: ArrayLike, boundary: Boundary) -> NDArray[np.float64]:
        """Check (..., H, W) images."""
        require_choice("boundary", boundary, get_args(Boundary))
        pixels = as_floats("the image", images)
        shape = pixels.shape
        # Colour would pass for a stack of H images that are three or four pixels wide.
        if len(shape) > 2 and shape[-1] in (3, 4) and min(shape[-3:-1]) > 2 * shape[-1]:
            raise InputError(
                f"a model describes grey images, but shape {shape} is that of colour: convert it "
                "to grey, or move the channels to the front"
            )
        if len(shape) < 2 or min(shape[-2:]) < (1 if boundary == "toroidal" else self.size):
            raise InputError(
                f"images must have shape (..., H, W) and be at least as large as the "
                f"{self.size}×{self.size} filters, not {shape}"
            )
        if not np.isfinite(pixels).all():
            raise InputError("the image has NaN or infinite pixels")
        return pixels

    def _squares(self, responses: ArrayLike, shared: bool = False) -> NDArray[Any]:
        """Return the squares of (..., F) responses, or of one that all filters may share."""
        values = as_array("responses", responses)
        if values.shape[-1:] != (self.count,) and not (shared and values.shape[-1:] in [(), (1,)]):
            raise InputError(f"responses must have shape (..., {self.count}), not {values.shape}")
        return np.square(values if values.dtype.kind == "f" else values.astype(float))

    def responses(self, images: ArrayLike, boundary: Boundary = "free") -> NDArray[np.float64]:
        """Return f_iᵀ x_c for (..., H, W) images, as (..., rows, columns, F)."""
        windows = cliques(self._grey(images, boundary), self.size, boundary, self.stride)
        return np.tensordot(windows, self.filters, axes=([-2, -1], [1, 2]))

    def energy(self, images: ArrayLike, boundary: Boundary = "free") -> NDArray[np.float64]:
        """Return E(x) = -log p(x) - log Z for each of the (..., H, W) images."""
        pixels = self._grey(images, boundary)
        log_potentials = self.log_clique_potentials(self.responses(pixels, boundary))
        return EPSILON / 2 * (pixels**2).sum((-2, -1)) - log_potentials.sum((-2, -1))

    def energy_gradient(self, image: ArrayLike, boundary: Boundary = "free") -> NDArray[np.float64]:
        """Return ∂E/∂x for one (H, W) image."""
        pixels = self._grey(image, boundary)
        if pixels.ndim != 2:
            raise InputError(f"the image must be grey, of shape (H, W), not {pixels.shape}")
        responses = self.responses(pixels, boundary)
        numbers = np.arange(pixels.size).reshape(pixels.shape)
        members = cliques(numbers, self.size, boundary, self.stride)
        pulls = np.tensordot(responses * self.mean_precisions(responses), self.filters, axes=1)
        totals = np.bincount(members.ravel(), pulls.ravel(), pixels.size)
        return EPSILON * pixels + totals.reshape(pixels.shape)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model as JSON, atomically."""
        arrays = {name: getattr(self, name) for name in self.ARGUMENTS}
        write_document(path, self.FORMAT, self.settings, arrays)


def in_blocks(
    function: Callable[[NDArray[Any]], NDArray[Any]], squares: NDArray[Any], width: int
) -> NDArray[np.float64]:
    """Apply a function of (n, F) rows to (..., F) squares, with `width` components a row.

    A few rows at a time, its arrays of components stay in cache, and bound the memory.
    """
    squares = np.atleast_1d(squares)
    rows = squares.reshape(-1, squares.shape[-1])
    blocks = np.array_split(rows, max(len(rows) * width // _VALUES_A_BLOCK, 1))
    results = np.concatenate([function(block) for block in blocks])
    return results.reshape(squares.shape[:-1] + results.shape[1:])


def relative_odds(log_odds: NDArray[np.float64]) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Return the odds along the first axis over the highest, in place, and the highest's log."""
    highest = log_odds.max(axis=0)
    log_odds -= highest
    return np.exp(np.maximum(log_odds, _LOWEST_LOG_ODDS, out=log_odds), out=log_odds), highest


def normalised(log_odds: NDArray[np.float64]) -> NDArray[np.float64]:
    """Return the probabilities along the last axis."""
    odds = np.exp(log_odds - log_odds.max(axis=-1, keepdims=True))
    return odds / odds.sum(axis=-1, keepdims=True)


def draw_components(
    probabilities: NDArray[np.float64], rng: np.random.Generator
) -> NDArray[np.int64]:
    """Draw an index along the last axis."""
    cumulative = probabilities.cumsum(axis=-1)[..., :-1]
    return (cumulative < rng.random((*probabilities.shape[:-1], 1))).sum(axis=-1)
