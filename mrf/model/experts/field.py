"""A Field of Experts with Gaussian-scale-mixture potentials (Gao & Roth, equations 1 and 2)."""

from collections.abc import Mapping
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

#: The 15 variances of Schmidt, Gao and Roth (2010), widest first, for grey levels 0-255.
STANDARD_VARIANCES = 500.0 * np.exp(-np.array([-9, -7, *range(-5, 6), 7, 9]))


class FieldOfExperts(Field):
    """The prior p(x) ∝ exp(-ε‖x‖²/2) Π_c Π_i φ_i(f_iᵀ x_c), with φ_i(r) = Σ_k w_ik N(r; 0, v_k).

    Parameters
    ----------
    filters : (F, k, k) array
        The f_i, applied as correlations to images in grey levels 0-255.
    variances : (K,) array
        The v_k, shared by all potentials.
    weights : (F, K) array
        The w_ik. Each row is scaled to sum to 1.
    settings : mapping, optional
        What made the model. It is stored in the model's file.

    Examples
    --------
    >>> smoothness = FieldOfExperts([[[-1, 1], [0, 0]]], [10.0, 1000.0], [[0.9, 0.1]])
    >>> bool(smoothness.energy(np.zeros((4, 4))) < smoothness.energy(50 * np.eye(4)))
    True
    """

    FORMAT = "mrf-priors/field-of-experts"
    ARGUMENTS = "filters", "variances", "weights"
    TILTS = True

    def __init__(
        self,
        filters: ArrayLike,
        variances: ArrayLike,
        weights: ArrayLike,
        settings: Mapping[str, Any] | None = None,
    ) -> None:
        super().__init__(filters, settings)
        self.variances = as_floats("variances", variances).copy()
        self.weights = as_floats("weights", weights).copy()
        self._check()
        totals = self.weights.sum(axis=1, keepdims=True)
        # Rows that already sum to 1 stay as they are, so that a saved model loads bit for bit.
        self.weights /= np.where(np.abs(totals - 1) < 1e-12, 1, totals)

    def _check(self) -> None:
        if self.variances.ndim != 1 or self.weights.shape != (self.count, self.variances.size):
            raise InputError(
                f"weights must have one row a filter and one column a variance, but their shape "
                f"is {self.weights.shape} for {self.count} filters and {self.variances.size} "
                "variances"
            )
        self._require_finite("filters", "variances", "weights")
        if (self.variances <= 0).any():
            raise InputError("variances must be positive")
        if (self.weights < 0).any() or (self.weights.sum(axis=1) == 0).any():
            raise InputError("weights must not be negative, and each filter needs a positive one")

    def __repr__(self) -> str:
        return f"<FieldOfExperts: {self.count} filters of {self.size}×{self.size}>"

    def log_potentials(self, responses: ArrayLike) -> NDArray[np.float64]:
        """Return log φ_i(r) for responses of shape (..., F), or (..., 1) to share them."""

        def logs(squares: NDArray[np.float64]) -> NDArray[np.float64]:
            odds, highest = self._odds(squares)
            return highest + np.log(odds.sum(axis=0))

        return in_blocks(logs, self._squares(responses, shared=True), self.weights.size)

    def _odds(self, squares: NDArray[np.float64]) -> tuple[NDArray[np.float64], ...]:
        """Return the `relative_odds` of the scales as (K, n, F), given (n, F) squares."""
        slopes = -0.5 / self.variances[:, None, None]
        return relative_odds(squares * slopes + self._log_heights().T.copy()[:, None])

    def _log_heights(self) -> NDArray[np.float64]:
        with np.errstate(divide="ignore"):
            return np.log(self.weights / np.sqrt(2 * np.pi * self.variances))

    def responsibilities(self, responses: ArrayLike) -> NDArray[np.float64]:
        """Return p(scale k | r) for responses of shape (..., F), as (..., F, K)."""
        squares = self._squares(responses, shared=True)[..., None]
        return normalised(self._log_heights() - squares / (2 * self.variances))

    def log_clique_potentials(self, responses: ArrayLike) -> NDArray[np.float64]:
        """See `Field.log_clique_potentials`."""
        return self.log_potentials(responses).sum(axis=-1)

    def mean_precisions(self, responses: ArrayLike) -> NDArray[np.float64]:
        """See `Field.mean_precisions`."""

        def means(squares: NDArray[np.float64]) -> NDArray[np.float64]:
            odds, _ = self._odds(squares)
            return np.tensordot(1 / self.variances, odds, 1) / odds.sum(axis=0)

        return in_blocks(means, self._squares(responses, shared=True), self.weights.size)

    def draw_precisions(
        self, responses: NDArray[np.float64], rng: np.random.Generator
    ) -> NDArray[np.float64]:
        """See `Field.draw_precisions`."""
        return 1 / self.variances[draw_components(self.responsibilities(responses), rng)]

    def log_potentials_alone(self, responses: ArrayLike) -> NDArray[np.float64]:
        """See `Field.log_potentials_alone`."""
        return self.log_potentials(responses)

    def annealing(self, precisions: NDArray[np.float64]) -> Annealing:
        """See `Field.annealing`. Halfway, the scales are weighed by variance^tilt."""

        def between(beta: float, tilt: float) -> Field:
            variances = self.variances**beta * np.exp(np.log(precisions).mean() * (beta - 1))
            weights = self.weights**beta * variances ** (4 * beta * (1 - beta) * tilt)
            return FieldOfExperts(self.filters, variances, weights)

        return between

    def tile_step(self, turned: bool) -> TileStep:
        """See `Field.tile_step`."""
        from mrf.model.experts.scales import scale_table
        from mrf.model.experts.tiles import tile_step

        filters = self.filters.mT if turned else self.filters
        return tile_step(filters, scale_table(self.variances, self.weights))

    def average(
        self, cliques: Cliques, threads: int = 1, *, energy_only: bool = False
    ) -> CliqueAverages:
        """See `Field.average`."""
        from mrf.model.experts.averages import average_experts
        from mrf.model.experts.scales import scale_table

        table = scale_table(self.variances, self.weights)
        return average_experts(self.filters, table, cliques, threads, energy_only)
