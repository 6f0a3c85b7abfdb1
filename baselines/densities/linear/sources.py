"""Independent groups of sources, each with a density of its radius alone, and their learning."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from baselines.densities.base import Array
from baselines.densities.linear.ascent import Ascent
from baselines.densities.linear.norms import Norms
from baselines.densities.linear.radial import Radial
from baselines.densities.linear.support import chunks, require_counts, require_positive

# While the filters move, the radial densities are coarse, so that their slopes are not noisy.
_COARSE_KNOTS, _COARSE_POINTS, _REFIT_INTERVAL = 12, 16_000, 150
_FINE_KNOTS, _FINE_POINTS = 48, 250_000
_EXPONENT_RATE = 0.01


@dataclass(frozen=True, eq=False)
class Sources:
    """The density Π q(log r) / (n V rⁿ), over groups of n sources with radius r and unit ball V."""

    norms: Norms
    radial: Radial

    @classmethod
    def fit(cls, norms: Norms, filters: Array, points: Array, knots: int) -> Self:
        """Fit the radial densities of the filters' responses to (N, D) points."""
        log_radii = np.hstack([norms.log_values(filters @ part.T)[-1] for part in chunks(points)])
        # Few points cannot support many knots.
        knots = min(knots, 2 + round(len(points) ** 0.5 / 4))
        return cls(norms, Radial.fit(log_radii, norms.dimensions[-1], knots))

    def log_density(self, sources: Array) -> Array:
        """Return the (N,) log-densities of (D, N) sources."""
        log_radii, dimensions = self.norms.log_values(sources)[-1], self.norms.dimensions[-1]
        constant = np.sum(np.log(dimensions) + self.norms.log_volumes)
        return self.radial(log_radii)[0].sum(axis=0) - dimensions @ log_radii - constant

    def gradients(self, sources: Array) -> tuple[Array, list[Array]]:
        """Return the gradient of `log_density` by the sources, and of its mean by each log p."""
        logs = self.norms.log_values(sources)
        slopes = self.radial(logs[-1])[1]
        slopes -= self.norms.dimensions[-1].astype(sources.dtype)[:, None]
        scores, by_exponents = self.norms.pull_back(sources, logs, slopes)
        return scores, list(
            map(np.subtract, by_exponents, self.norms.log_volume_gradients(), strict=True)
        )

    def sample(self, count: int, rng: np.random.Generator) -> Array:
        """Draw (D, count) sources."""
        return self.norms.scatter(self.radial.sample(count, rng), rng)


def learn(
    points: Array,
    filters: Array,
    norms: Norms,
    rng: np.random.Generator,
    steps: int,
    batch: int,
    rate: float,
    *,
    free_exponents: bool = False,
) -> tuple[Array, Sources]:
    """Maximise the likelihood of roughly white, float32 (N, D) points.

    `filters` and `norms` are where the search starts. It returns the (D, D) filters, and the
    density of their responses.
    """
    require_counts(steps=steps, batch=batch)
    require_positive(rate=rate)
    filters, ascent = filters.astype(np.float32), Ascent(steps)

    def refitted(knots: int, most: int) -> Sources:
        rows = rng.choice(len(points), min(most, len(points)), replace=False)
        return Sources.fit(norms, filters, points[rows], knots)

    for step, rows in enumerate(ascent.batches(len(points), batch, rng)):
        if step % _REFIT_INTERVAL == 0:
            radial = refitted(_COARSE_KNOTS, _COARSE_POINTS).radial
        sources = filters @ points[rows].T
        scores, by_exponents = Sources(norms, radial).gradients(sources)
        filters = ascent.improve(filters, sources, scores, rate)
        if free_exponents:
            gradients = enumerate(by_exponents)
            norms = norms.moved([ascent.step(f"p{i}", by, _EXPONENT_RATE) for i, by in gradients])
    return filters, refitted(_FINE_KNOTS, _FINE_POINTS)
