"""ICA, ISA and the Lp family. They differ only in the norms that group their sources."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from baselines.densities.base import Array, Density, as_points
from baselines.densities.linear.norms import Norms
from baselines.densities.linear.sources import Sources, learn
from baselines.densities.linear.support import require_counts, through
from baselines.densities.whitening import Whitening

STEPS, BATCH, RATE = 2000, 512, 0.1


@dataclass(frozen=True, eq=False)
class LinearModel(Density):
    """The density |det W| p(Wx), where W is the matrix of `transform` and p is `sources`.

    Each subclass's `fit` takes `steps` steps of Adam on batches of `batch` points. `rate` is about
    the largest relative change of a filter in one step.
    """

    transform: Whitening
    sources: Sources

    @classmethod
    def _fit(
        cls,
        points: ArrayLike,
        rng: np.random.Generator,
        levels: list[tuple[int, float]],
        schedule: tuple[int, int, float],
        free_exponents: bool = False,
    ) -> Self:
        whitening = Whitening.fit(points, symmetric=True)
        white = whitening.apply(points, np.float32)
        start, norms = np.eye(whitening.dimension), Norms.regular(whitening.dimension, *levels)
        filters, sources = learn(white, start, norms, rng, *schedule, free_exponents=free_exponents)
        return cls(whitening.then(filters), sources)

    def log_density(self, points: ArrayLike) -> NDArray[np.float64]:
        return through(self.transform, lambda rows: self.sources.log_density(rows.T.copy()), points)

    def sample(self, count: int, rng: np.random.Generator) -> Array:
        return self.transform.invert(self.sources.sample(count, rng).T)

    def impostors(self, points: ArrayLike, rng: np.random.Generator) -> Array:
        """Draw a sample with the radii, and so the density, of each of the (N, D) points."""
        norms = self.sources.norms
        log_radii = norms.log_values(self.transform.apply(points).T)[-1]
        return self.transform.invert(norms.scatter(log_radii, rng).T)


class ICA(LinearModel):
    """Independent component analysis (equation 1.5): each source has a density of its own."""

    kind = "ica"

    @classmethod
    def fit(
        cls,
        points: ArrayLike,
        rng: np.random.Generator,
        *,
        steps: int = STEPS,
        batch: int = BATCH,
        rate: float = RATE,
    ) -> Self:
        """Learn the filters and the marginals."""
        return cls._fit(points, rng, [], (steps, batch, rate))


class ISA(LinearModel):
    """Independent subspace analysis (equation 1.9): independent, spherical groups of sources."""

    kind = "isa"

    @classmethod
    def fit(
        cls,
        points: ArrayLike,
        rng: np.random.Generator,
        *,
        subspace: int = 4,
        steps: int = STEPS,
        batch: int = BATCH,
        rate: float = RATE,
    ) -> Self:
        """Learn the filters, in groups of at most `subspace`, and each group's radial density."""
        require_counts(subspace=subspace)
        return cls._fit(points, rng, [(subspace, 2.0)], (steps, batch, rate))


class Elliptical(LinearModel):
    """The L2-elliptical model (equation 1.7): any function of ‖Wx‖₂."""

    kind = "l2"

    @classmethod
    def fit(
        cls,
        points: ArrayLike,
        rng: np.random.Generator,
        *,
        steps: int = STEPS,
        batch: int = BATCH,
        rate: float = RATE,
    ) -> Self:
        """Learn the radial density and the contours, whose shape is not the covariance's."""
        return cls._fit(points, rng, [(as_points(points).shape[1], 2.0)], (steps, batch, rate))


class LpSpherical(LinearModel):
    """The Lp-spherical model: any function of ‖Wx‖ₚ."""

    kind = "lp"

    @classmethod
    def fit(
        cls,
        points: ArrayLike,
        rng: np.random.Generator,
        *,
        steps: int = STEPS,
        batch: int = BATCH,
        rate: float = RATE,
    ) -> Self:
        """Learn the filters, the radial density and p, which starts at 1."""
        levels = [(as_points(points).shape[1], 1.0)]
        return cls._fit(points, rng, levels, (steps, batch, rate), free_exponents=True)

    def summary(self) -> dict[str, float]:
        return {"p": self.sources.norms.levels[0].exponents.item()}


class LpNested(LinearModel):
    """The Lp-nested model: any function of a tree of norms of Wx, each with its own p."""

    kind = "lp-nested"

    @classmethod
    def fit(
        cls,
        points: ArrayLike,
        rng: np.random.Generator,
        *,
        branching: int = 4,
        steps: int = STEPS,
        batch: int = BATCH,
        rate: float = RATE,
    ) -> Self:
        """Learn the filters, the radial density and each p. A node has `branching` children."""
        require_counts(2, branching=branching)
        depth, dimension = 1, as_points(points).shape[1]
        while branching**depth < dimension:
            depth += 1
        # A p that falls towards the root draws dependent filters into the same branch.
        levels = [(branching, exponent) for exponent in np.geomspace(1.7, 0.8, depth).tolist()]
        return cls._fit(points, rng, levels, (steps, batch, rate), free_exponents=True)
