"""Lp-nested norms of groups of sources: their values, gradients, unit balls and unit spheres."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import digamma, gammaln

from baselines.densities.base import Array

# With these limits, no power of a whitened source leaves the range of float32.
_SMALLEST = 1e-9
_EXPONENTS = 0.25, 4.0


def log_magnitudes(sources: Array) -> Array:
    """Return log |sources|, which is kept finite at zero."""
    return np.log(np.maximum(np.abs(sources), _SMALLEST))


@dataclass(frozen=True, eq=False)
class Level:
    """One level of a tree. Each node is the Lp norm of its children, with a p of its own."""

    parents: NDArray[np.integer]
    exponents: Array

    @cached_property
    def members(self) -> Array:
        """The (nodes, children) matrix that sums each node's children."""
        return (np.arange(len(self.exponents))[:, None] == self.parents).astype(np.float32)


@dataclass(frozen=True, eq=False)
class Norms:
    """Trees with the D sources as leaves. Each of the G roots is the radius of a group.

    With no levels, each source is a group. Arrays have one column for each point.
    """

    leaves: int
    levels: list[Level]

    @classmethod
    def regular(cls, leaves: int, *levels: tuple[int, float]) -> Self:
        """Build trees from the leaves up, given each level's children a node and its p.

        Where the children do not divide evenly, some nodes get fewer.
        """
        built, children = [], leaves
        for size, exponent in levels:
            nodes = -(-children // size)
            built.append(Level(np.arange(children) * nodes // children, np.full(nodes, exponent)))
            children = nodes
        return cls(leaves, built)

    def moved(self, changes: list[Array]) -> Self:
        """Return the same trees, with these changes to each level's log p."""
        levels = [
            Level(level.parents, np.clip(level.exponents * np.exp(change), *_EXPONENTS))
            for level, change in zip(self.levels, changes, strict=True)
        ]
        return type(self)(self.leaves, levels)

    @cached_property
    def dimensions(self) -> list[NDArray[np.integer]]:
        """The number of leaves under each node, from the leaves' own level to the roots'."""
        counts = [np.ones(self.leaves, int)]
        for level in self.levels:
            counts.append(np.bincount(level.parents, counts[-1]).astype(int))
        return counts

    @cached_property
    def log_volumes(self) -> Array:
        """The log volume of each group's unit ball.

        ∫ exp(−radiusᵖ) is that volume times Γ(1 + n/p), and it factorises over a node's children.
        """
        volumes = np.full(self.leaves, np.log(2))
        for level, below, above in self._with_dimensions():
            integrals = volumes + gammaln(1 + below / level.exponents[level.parents])
            volumes = level.members @ integrals - gammaln(1 + above / level.exponents)
        return volumes

    def log_values(self, sources: Array) -> list[Array]:
        """Return the log of every node's value, level by level. The last are the log-radii."""
        logs = [log_magnitudes(sources)]
        for level in self.levels:
            exponents = level.exponents.astype(sources.dtype)[:, None]
            sums = level.members @ np.exp(exponents[level.parents] * logs[-1])
            logs.append(np.log(sums) / exponents)
        return logs

    def pull_back(
        self, sources: Array, logs: list[Array], slopes: Array
    ) -> tuple[Array, list[Array]]:
        """Carry the (G, N) gradient of a function of the log-radii back through the trees.

        Returns
        -------
        (D, N) array
            The gradient by the sources.
        list of arrays
            For each level, the mean over the points of the gradient by log p.
        """
        by_exponents: list[Array] = []
        for level, below, above in zip(self.levels[::-1], logs[-2::-1], logs[:0:-1], strict=True):
            exponents = level.exponents.astype(sources.dtype)[level.parents, None]
            log_ratios = below - above[level.parents]
            slopes = slopes[level.parents] * np.exp(exponents * log_ratios)
            by_exponents.insert(0, level.members @ np.vecdot(slopes, log_ratios) / slopes.shape[1])
        return slopes * sources / np.maximum(sources * sources, _SMALLEST**2), by_exponents

    def log_volume_gradients(self) -> list[Array]:
        """Return the gradient of the summed `log_volumes` by each level's log p."""
        gradients = []
        for level, below, above in self._with_dimensions():
            inner, outer = below / level.exponents[level.parents], above / level.exponents
            gradients.append(
                outer * digamma(1 + outer) - level.members @ (inner * digamma(1 + inner))
            )
        return gradients

    def scatter(self, log_radii: Array, rng: np.random.Generator) -> Array:
        """Draw (D, N) sources with these radii, as a density of the radii alone would."""
        logs = log_radii
        for level, below, _ in self._with_dimensions()[::-1]:
            # The children's shares of a node's pth power are Dirichlet.
            exponents = level.exponents[level.parents, None]
            shares = rng.gamma(below[:, None] / exponents, size=(len(below), logs.shape[1]))
            shares /= (level.members @ shares)[level.parents]
            logs = logs[level.parents] + np.log(shares) / exponents
        return np.exp(logs) * rng.choice([-1, 1], logs.shape)

    def _with_dimensions(self) -> list[tuple[Level, NDArray[np.integer], NDArray[np.integer]]]:
        return list(zip(self.levels, self.dimensions[:-1], self.dimensions[1:], strict=True))
