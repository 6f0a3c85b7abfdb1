"""The mixtures as densities. All have zero means, as suits patches without their mean."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from baselines.densities.base import Array, Density, as_points
from baselines.densities.mixtures.components import Components
from baselines.densities.mixtures.learning import learn, single
from baselines.densities.mixtures.symmetry import cosine_whitening, symmetries
from baselines.densities.whitening import Whitening
from mrf.errors import InputError

# The whitening only conditions the problem, so this many points are plenty for it.
_WHITENING_POINTS = 50_000


@dataclass(frozen=True, eq=False)
class MixtureOfGSMs(Density):
    """A mixture of Gaussian scale mixtures, each with a few discrete scales (equation 1.14)."""

    kind = "mogsm"

    whitening: Whitening
    components: Components

    @classmethod
    def fit(
        cls,
        points: ArrayLike,
        rng: np.random.Generator,
        *,
        components: int = 32,
        scales: int = 8,
        symmetric: bool = False,
        updates: int = 20,
        passes: int = 0,
    ) -> Self:
        """Fit by stepwise EM.

        Parameters
        ----------
        points : (N, D) array
        rng : numpy.random.Generator
        components, scales : int
            The number of covariance matrices, and of scales for each.
        symmetric : bool
            Use each component eight times, mirrored and transposed in every way, with a weight for
            each copy. That costs as much as using it twice. The points must be those of
            `baselines.densities.patches`.
        updates : int
            The number of updates at each size that the mixture grows through.
        passes : int
            Further steps of plain EM. They get more out of few points, and need several times
            the points' memory.
        """
        counts = {"components": components, "scales": scales, "updates": updates, "passes": passes}
        for name, count in counts.items():
            least = int(name != "passes")
            if not isinstance(count, int | np.integer) or count < least:
                raise InputError(
                    f"{name} must be a whole number of at least {least}, not {count!r}"
                )
        if not isinstance(symmetric, bool):
            raise InputError(f"symmetric must be true or false, not {symmetric!r}")
        array = as_points(points)
        if components > len(array):
            raise InputError(f"{len(array)} points are too few for {components} components")
        order, taken = rng.permutation(len(array)), 0
        whitening = Whitening.fit(array[order[:_WHITENING_POINTS]])
        if symmetric:
            whitening = cosine_whitening(whitening)
        matrix = whitening.matrix.T.astype(array.dtype)

        def next_batch(count: int) -> Array:
            nonlocal taken
            rows = order.take(np.arange(taken, taken + count), mode="wrap")
            taken = (taken + count) % len(order)
            return (array.take(rows, axis=0) @ matrix).astype(np.float32, copy=False)

        start = single(whitening.dimension, scales, symmetries(len(matrix), symmetric).size)
        mixture = learn(next_batch, len(array), start, int(components), updates, passes, rng)
        return cls(whitening, mixture)

    def log_density(self, points: ArrayLike) -> NDArray[np.float64]:
        white = self.whitening.apply(points)
        return self.components.log_density(white) + self.whitening.log_jacobian

    def sample(self, count: int, rng: np.random.Generator) -> Array:
        return self.whitening.invert(self.components.sample(count, rng))


class MixtureOfGaussians(MixtureOfGSMs):
    """A mixture of Gaussians (equation 1.13): each component has one scale."""

    kind = "mog"

    @classmethod
    def fit(  # type: ignore[override]
        cls,
        points: ArrayLike,
        rng: np.random.Generator,
        *,
        components: int = 32,
        symmetric: bool = False,
        updates: int = 20,
        passes: int = 0,
    ) -> Self:
        """Fit by stepwise EM. The settings are those of `MixtureOfGSMs.fit`."""
        return super().fit(
            points,
            rng,
            components=components,
            scales=1,
            symmetric=symmetric,
            updates=updates,
            passes=passes,
        )


class GSM(MixtureOfGSMs):
    """A Gaussian scale mixture (equation 1.6): one component, with many scales."""

    kind = "gsm"

    @classmethod
    def fit(  # type: ignore[override]
        cls, points: ArrayLike, rng: np.random.Generator, *, scales: int = 64, updates: int = 40
    ) -> Self:
        """Fit by stepwise EM. The settings are those of `MixtureOfGSMs.fit`."""
        return super().fit(points, rng, components=1, scales=scales, updates=updates)
