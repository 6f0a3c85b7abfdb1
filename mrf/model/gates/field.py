"""A field in which one hidden state of each clique sets the precisions of all its responses."""

from collections.abc import Mapping
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mrf.arguments import as_floats
from mrf.errors import InputError
from mrf.model.base import (
    Annealing,
    Field,
    TileStep,
    draw_components,
    in_blocks,
    normalised,
    relative_odds,
)
from mrf.model.batches import CliqueAverages, Cliques
from mrf.model.gaussian import TorusGaussian


class GatedField(Field):
    """The prior p(x) ∝ exp(-ε‖x‖²/2) Π_c Σ_g exp(b_g - Σ_i λ_gi (f_iᵀ x_c)² / 2).

    A state stands for a kind of neighbourhood, such as an edge of some direction and contrast.

    Parameters
    ----------
    filters : (F, k, k) array
        The f_i, applied as correlations to images in grey levels 0-255.
    precisions : (G, F) array
        The λ_gi.
    log_weights : (G,) array
        The b_g.
    stride : int
        The distance between cliques, which must divide k. A clique accounts for stride² pixels, so
        with a longer stride its state is more certain, and can be more specific.
    settings : mapping, optional
        What made the model. It is stored in the model's file.

    Examples
    --------
    >>> differences = [[[-1, 1], [0, 0]], [[-1, 0], [1, 0]]]
    >>> stripes = GatedField(differences, [[1.0, 0.001], [0.001, 1.0]], [0.0, 0.0])
    >>> rows = 20 * np.arange(4)[:, None] + np.zeros(4)
    >>> bool(stripes.energy(rows) < stripes.energy((rows + rows.T) / 2))
    True
    """

    FORMAT = "mrf-priors/gated-field"
    ARGUMENTS = "filters", "precisions", "log_weights", "stride"

    # Beyond these lie rare textures that hold a chain for tens of thousands of sweeps.
    START_CONTRASTS = (1.0, 20.0)
    # The states at one contrast are not those at another, so it is less nearly scale-invariant.
    CONTRAST_STEP = 1.8
    # The flattest states are stiff, so smooth images take longer to mix.
    PATIENCE = 4
    # The states mix slowly whatever the tile, so a small one that stays in cache is best.
    TILE, WIDE_TILE = (28, 12), (96, 28)

    def __init__(
        self,
        filters: ArrayLike,
        precisions: ArrayLike,
        log_weights: ArrayLike,
        stride: int = 1,
        settings: Mapping[str, Any] | None = None,
    ) -> None:
        super().__init__(filters, settings)
        self.precisions = as_floats("precisions", precisions).copy()
        self.log_weights = as_floats("log_weights", log_weights).copy()
        shapes = self.precisions.shape, self.log_weights.shape
        if self.states == 0 or shapes != ((self.states, self.count), (self.states,)):
            raise InputError(
                f"precisions must have one row a log-weight and one column a filter, but their "
                f"shape is {shapes[0]} for {self.states} log-weights and {self.count} filters"
            )
        self._require_finite("filters", "precisions", "log_weights")
        if (self.precisions <= 0).any():
            raise InputError("precisions must be positive")
        if not isinstance(stride, Integral) or stride < 1 or self.size % stride:
            raise InputError(f"stride must divide the filters' side of {self.size}, not {stride!r}")
        self.stride = int(stride)

    def __repr__(self) -> str:
        filters = f"{self.count} filters of {self.size}×{self.size}"
        return f"<GatedField: {self.states} states, {filters}, stride {self.stride}>"

    @property
    def states(self) -> int:
        """The number of states."""
        return self.log_weights.size

    def _log_components(self, squares: NDArray[np.float64]) -> NDArray[np.float64]:
        return self.log_weights - squares @ self.precisions.T / 2

    def responsibilities(self, responses: ArrayLike) -> NDArray[np.float64]:
        """Return p(state g | r) for responses of shape (..., F), as (..., G)."""
        return normalised(self._log_components(self._squares(responses)))

    def log_clique_potentials(self, responses: ArrayLike) -> NDArray[np.float64]:
        """See `Field.log_clique_potentials`."""

        def logs(squares: NDArray[np.float64]) -> NDArray[np.float64]:
            odds, highest = relative_odds(self._log_components(squares).T)
            return highest + np.log(odds.sum(axis=0))

        return in_blocks(logs, self._squares(responses), self.states)

    def mean_precisions(self, responses: ArrayLike) -> NDArray[np.float64]:
        """See `Field.mean_precisions`."""

        def means(squares: NDArray[np.float64]) -> NDArray[np.float64]:
            odds, _ = relative_odds(self._log_components(squares).T)
            return odds.T @ self.precisions / odds.sum(axis=0)[:, None]

        return in_blocks(means, self._squares(responses), self.states)

    def draw_precisions(
        self, responses: NDArray[np.float64], rng: np.random.Generator
    ) -> NDArray[np.float64]:
        """See `Field.draw_precisions`."""
        return self.precisions[draw_components(self.responsibilities(responses), rng)]

    def describe(self) -> str:
        """See `Field.describe`."""
        return f"{super().describe()} at stride {self.stride}, gated by {self.states} states"

    def annealing(self, precisions: NDArray[np.float64]) -> Annealing:
        """See `Field.annealing`.

        Were all cliques in one state, its log Z would bulge above a line halfway. The largest bulge
        would win there, and its texture would trap the chains to the end. So each is taken out.
        """

        def log_z(row: NDArray[np.float64]) -> float:
            side = 2 * self.size
            gaussian = TorusGaussian(self.filters, row, side, self.stride)
            return gaussian.log_normaliser / (side // self.stride) ** 2

        start = log_z(precisions)
        bulges = np.array(
            [log_z(np.sqrt(row * precisions)) - (start + log_z(row)) / 2 for row in self.precisions]
        )

        def between(beta: float, tilt: float) -> Field:
            log_weights = beta * self.log_weights - 4 * beta * (1 - beta) * bulges
            mixed = self.precisions**beta * precisions ** (1 - beta)
            return GatedField(self.filters, mixed, log_weights, self.stride)

        return between

    def tile_step(self, turned: bool) -> TileStep:
        """See `Field.tile_step`."""
        from mrf.model.gates.tiles import tile_step

        filters = self.filters.mT if turned else self.filters
        return tile_step(filters, self.precisions, self.log_weights, self.stride)

    def average(
        self, cliques: Cliques, threads: int = 1, *, energy_only: bool = False
    ) -> CliqueAverages:
        """See `Field.average`."""
        from mrf.model.gates.averages import average_gates

        parameters = self.filters, self.precisions, self.log_weights
        return average_gates(*parameters, cliques, threads, energy_only)
