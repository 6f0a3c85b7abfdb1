"""The chain rule over one resolution of an image, with the same conditionals at every place.

A layer sees (planes, ..., H, W) arrays. It models either a single plane, or three planes of detail
given the coarse image in the plane before them.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from baselines.densities.base import Array
from baselines.densities.mcgsm.conditional import BATCH, Conditional
from baselines.densities.mcgsm.neighbourhoods import causal, window
from baselines.densities.mcgsm.training import HELD_BACK, Settings, fit_conditional
from mrf.errors import InputError

UNLIMITED = (-math.inf, math.inf)


class Canvas:
    """Planes with a frame `reach` wide, kept flat so that a neighbour is a fixed step away."""

    def __init__(self, framed: Array, reach: int) -> None:
        self.values = framed.ravel()
        self.planes = self.values.reshape(framed.shape)[..., reach:-reach, reach:-reach]
        #: Where the pixels inside the frame are, in the first plane.
        self.places = np.arange(framed[0].size).reshape(framed.shape[1:])
        self.places = self.places[..., reach:-reach, reach:-reach]

        def steps(planes: range, offsets: list[tuple[int, int]]) -> list[int]:
            return [
                plane * framed[0].size + down * framed.shape[-1] + right
                for plane in planes
                for down, right in offsets
            ]

        given = int(len(framed) > 1)
        shared = steps(range(given), window(reach)) + steps(
            range(given, len(framed)), causal(reach)
        )
        #: For each plane that is modelled, the steps to its neighbours and then to itself.
        self.steps = [
            np.array(shared + steps(range(given, plane + 1), [(0, 0)]))[:, None]
            for plane in range(given, len(framed))
        ]


@dataclass(frozen=True, eq=False)
class Layer:
    """A conditional for each plane that is modelled."""

    reach: int
    conditionals: list[Conditional]

    @classmethod
    def fit(
        cls,
        training: Sequence[Array],
        held_back: Sequence[Array],
        settings: Settings,
        rng: np.random.Generator,
    ) -> Self:
        """Fit to the places in (planes, H, W) arrays whose neighbours are inside, and not NaN."""
        points = _examples(training, settings.reach, settings.pixels, rng)
        checks = _examples(held_back, settings.reach, math.ceil(HELD_BACK * settings.pixels), rng)
        # Each plane's conditional sees one more row than the one before it.
        stops = range(len(points) - max(len(training[0]) - 2, 0), len(points) + 1)
        conditionals = [fit_conditional(points[:n], checks[:n], settings, rng) for n in stops]
        return cls(settings.reach, conditionals)

    def canvas(self, planes: Array) -> Canvas:
        """Frame the planes: a modelled one with its mean, and a given one with its own edge."""
        widths = [(0, 0)] * (planes.ndim - 3) + [(self.reach, self.reach)] * 2
        given = len(planes) - len(self.conditionals)
        framed = [np.pad(plane, widths, "edge") for plane in planes[:given]] + [
            np.pad(plane, widths, constant_values=conditional.mean[-1])
            for plane, conditional in zip(planes[given:], self.conditionals, strict=True)
        ]
        return Canvas(np.array(framed), self.reach)

    def log_density(self, planes: Array) -> NDArray[np.float64]:
        """Return the log-density of the modelled planes at each place, as (..., H, W)."""
        canvas = self.canvas(planes)
        places, total = canvas.places.ravel(), np.zeros(canvas.places.size)
        for start in range(0, len(places), BATCH):
            batch = np.s_[start : start + BATCH]
            points = canvas.values.take(canvas.steps[-1] + places[batch])
            for steps, conditional in zip(canvas.steps, self.conditionals, strict=True):
                total[batch] += conditional.log_density(points[: len(steps)])
        return total.reshape(canvas.places.shape)

    def sample(
        self,
        shape: tuple[int, ...],
        coarse: Array | None,
        rng: np.random.Generator,
        limits: Sequence[float] = UNLIMITED,
    ) -> Array:
        """Return planes of this (..., H, W) `shape`: the `coarse` one if any, and those drawn."""
        given = [] if coarse is None else [coarse]
        canvas = self.canvas(np.array(given + [np.zeros(shape)] * len(self.conditionals)))
        height, width = shape[-2:]
        # No pixel on a line of this slope is a neighbour of another, so a line is drawn at once.
        slope = self.reach + 1
        for line in range(width + slope * (height - 1)):
            rows = np.arange(max((line - width) // slope + 1, 0), min(line // slope + 1, height))
            places = canvas.places[..., rows, line - slope * rows].ravel()
            for steps, conditional in zip(canvas.steps, self.conditionals, strict=True):
                drawn = conditional.sample(canvas.values.take(steps[:-1] + places), rng)
                canvas.values[steps[-1] + places] = drawn.clip(limits[0], limits[1])
        return canvas.planes


def _examples(stacks: Sequence[Array], reach: int, most: int, rng: np.random.Generator) -> Array:
    """Return the neighbourhoods of at most so many distinct places, in random order."""
    sizes = np.array([np.maximum(np.subtract(s.shape[1:], 2 * reach), 0).prod() for s in stacks])
    if not sizes.any():
        raise InputError(
            f"the images are too small for neighbours {reach} pixels away at the coarsest level: "
            "give larger ones, or lower the reach or the levels"
        )
    counts = rng.multivariate_hypergeometric(sizes, min(most, sizes.sum()))
    parts = []
    for stack, count in zip(stacks, counts, strict=True):
        if count:
            canvas = Canvas(stack, reach)
            places = rng.choice(canvas.places.ravel(), count, replace=False)
            parts.append(canvas.values.take(canvas.steps[-1].T + places[:, None]))
    points = np.vstack(parts)
    usable = np.flatnonzero(~np.isnan(points).any(axis=1))
    return np.ascontiguousarray(points[rng.permutation(usable)].T)
