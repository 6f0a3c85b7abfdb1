"""The MCGSM as a density of mean-free patches, so that it can be ranked with the patch models.

Each pixel and its neighbours are taken relative to the nearest neighbour, so the missing mean does
not matter, and the first pixel needs no density. The patch's edges cut the neighbourhoods to
different shapes, and each shape has its own conditional. Nothing outside the patch is used.
"""

import math
from collections import defaultdict
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import logsumexp

from baselines.densities.base import Array, Density, as_points
from baselines.densities.mcgsm.conditional import BATCH, Conditional
from baselines.densities.mcgsm.neighbourhoods import Indices, causal
from baselines.densities.mcgsm.training import HELD_BACK, Settings, fit_conditional, hold_back
from baselines.densities.patches import log_jacobian, side_of, to_patches, to_points
from mrf.errors import InputError


@dataclass(frozen=True, eq=False)
class PatchMCGSM(Density):
    """The chain rule over a patch, as an equal mixture of `orientations` orders of its pixels."""

    kind = "mcgsm"

    side: int
    reach: int
    orientations: int
    conditionals: list[Conditional]

    @classmethod
    def fit(
        cls,
        points: ArrayLike,
        rng: np.random.Generator,
        *,
        validation: ArrayLike | None = None,
        orientations: int = 8,
        reach: int = Settings.reach,
        components: int = Settings.components,
        scales: int = Settings.scales,
        features: int = Settings.features,
        pixels: int = Settings.pixels,
        epochs: int = Settings.epochs,
        iterations: int = Settings.iterations,
    ) -> Self:
        """Fit to (N, side² − 1) patches, each less its mean and without its last pixel.

        Parameters
        ----------
        validation : (M, side² − 1) array
            Patches that tell when to stop. By default, the last tenth of `points`.
        orientations : {1, 2, 4, 8}
            The patch as it is, also mirrored, also upside down, or also transposed.
        reach, components, scales, features, pixels, epochs, iterations : int
            See `training.Settings`. A conditional that k pixels share trains on √k times `pixels`.
        """
        settings = Settings(reach, components, scales, features, pixels, epochs, iterations)
        if orientations not in (1, 2, 4, 8):
            raise InputError(f"orientations must be 1, 2, 4 or 8, not {orientations!r}")
        points = as_points(points)
        side = side_of(points.shape[1])
        if validation is None:
            points, validation = hold_back(points)
        training, held_back = (
            _shuffled(part, _turns(side, orientations), rng)
            for part in (points, as_points(validation, points.shape[1]))
        )

        def examples(patches: Array, family: Indices, share: float) -> Array:
            each = min(math.ceil(share * pixels / math.sqrt(len(family))), patches.shape[1])
            starts = rng.integers(patches.shape[1] - each + 1, size=len(family))
            parts = [patches[:, start : start + each] for start in starts]
            return np.hstack(list(map(_relative, parts, family, strict=True)))

        conditionals = [
            fit_conditional(
                examples(training, family, 1), examples(held_back, family, HELD_BACK), settings, rng
            )
            for family in _families(side, reach)
        ]
        return cls(side, reach, orientations, conditionals)

    def log_density(self, points: ArrayLike) -> NDArray[np.float64]:
        points, steps = as_points(points, self.side**2 - 1), self._steps()
        terms = np.zeros((self.orientations, len(points)))
        for start in range(0, len(points), BATCH):
            batch = np.s_[start : start + BATCH]
            patches = _columns(points[batch])
            for total, turn in zip(terms, _turns(self.side, self.orientations), strict=True):
                for numbers, conditional in steps:
                    total[batch] += conditional.log_density(_relative(patches, turn[numbers]))
        # The differences and any one pixel give all the pixels, with a Jacobian of 1.
        return logsumexp(terms, axis=0) - math.log(self.orientations) - log_jacobian(self.side)

    def sample(self, count: int, rng: np.random.Generator) -> Array:
        patches = np.zeros((self.side**2, count))
        for numbers, conditional in self._steps():
            step = conditional.sample(_relative(patches, numbers[:-1]), rng)
            patches[numbers[-1]] = patches[numbers[0]] + step
        turns = rng.choice(_turns(self.side, self.orientations), count)
        return to_points(np.take_along_axis(patches.T, turns.argsort(axis=1), axis=1)).points

    def _steps(self) -> list[tuple[Indices, Conditional]]:
        """Return each pixel's row of its family, with its conditional, in the order of reading."""
        families = zip(_families(self.side, self.reach), self.conditionals, strict=True)
        steps = [(numbers, conditional) for family, conditional in families for numbers in family]
        return sorted(steps, key=lambda step: step[0][-1])


def _families(side: int, reach: int) -> list[Indices]:
    """Group all pixels but the first by the shape of their neighbourhoods.

    Each group has a row for each of its pixels: the neighbours' numbers, and then its own.
    """
    groups = defaultdict(list)
    for number in range(1, side * side):
        row, column = divmod(number, side)
        shape = tuple(
            (down, right)
            for down, right in [*causal(reach), (0, 0)]
            if row + down >= 0 and 0 <= column + right < side
        )
        groups[shape].append([number + down * side + right for down, right in shape])
    return [np.array(group) for group in groups.values()]


def _turns(side: int, count: int) -> Indices:
    """Return `count` reflections and rotations of a patch, as orders of its pixels."""
    numbers = np.arange(side * side).reshape(side, side)
    flips = [numbers, numbers[:, ::-1], numbers[::-1], numbers[::-1, ::-1]]
    return np.array([turn.ravel() for turn in [*flips, *(flip.T for flip in flips)][:count]])


def _columns(points: Array) -> Array:
    """Return the points as (pixels, N) patches."""
    return np.ascontiguousarray(to_patches(points).reshape(len(points), -1).T, np.float32)


def _shuffled(points: Array, turns: Indices, rng: np.random.Generator) -> Array:
    """Return the points as (pixels, N) patches, in random order and each turned one way."""
    patches = np.empty((turns.shape[1], len(points)), np.float32)
    order = rng.permutation(len(points))
    for start in range(0, len(points), BATCH):
        batch = _columns(points[order[start : start + BATCH]])
        numbers = np.asarray(rng.choice(turns, batch.shape[1])).T
        patches[:, start : start + BATCH] = np.take_along_axis(batch, numbers, axis=0)
    return patches


def _relative(patches: Array, numbers: Indices) -> Array:
    """Return the pixels with these `numbers`, but for the first, less that first."""
    rows = patches[numbers[1:]]
    rows -= patches[numbers[0]]
    return rows
