"""The auxiliary-variable Gibbs sampler."""

import numpy as np
from numpy.typing import ArrayLike

from mrf.errors import InputError
from mrf.model.base import Field
from mrf.model.batches import Boundary
from mrf.sampling.observations import NOTHING, Observation
from mrf.sampling.solver import Images, Solver
from mrf.sampling.tiled import TileSolver


class GibbsSampler:
    """Markov chains on p(x | observation) ∝ p(x) p(observation | x).

    Parameters
    ----------
    model : Field
        The prior. Assign another to `model` between sweeps to change it.
    start : (chains, H, W) array
        The chains' first images. An array of float32 is updated in place; `images` is the state.
    rng : Generator
        The only source of randomness.
    observation : Observation
        Nothing by default, which samples the prior.
    boundary : {"free", "toroidal", "fixed"}
        With "fixed", a border of (filter size - 1) pixels keeps its values from `start`.
    solver : Solver
        A `TileSolver` by default.
    """

    def __init__(
        self,
        model: Field,
        start: ArrayLike,
        rng: np.random.Generator,
        observation: Observation = NOTHING,
        boundary: Boundary = "free",
        solver: Solver | None = None,
    ) -> None:
        self.model, self.rng, self.observation, self.boundary = model, rng, observation, boundary
        self.images: Images = np.asarray(start, np.float32)
        self.solver = solver or TileSolver()
        self.sweeps = 0
        shortest = {"free": 1, "toroidal": model.size, "fixed": 2 * model.size - 1}.get(boundary)
        if shortest is None:
            raise InputError(f'boundary must be "free", "toroidal" or "fixed", not {boundary!r}')
        if min(self.images.shape[1:]) < shortest:
            raise InputError(
                f"with {model.size}×{model.size} filters and a {boundary} boundary, images must be "
                f"at least {shortest} pixels a side"
            )
        if any(side % model.stride for side in self.images.shape[1:]):
            raise InputError(
                f"this model's cliques lie {model.stride} pixels apart, so the sides of its images "
                f"must be multiples of {model.stride}"
            )

    def sweep(self, drift: Images | None = None) -> None:
        """Advance every chain by one sweep. See `Solver.sweep` for `drift`."""
        evidence = self.observation.draw(self.images, self.rng)
        if self.boundary == "fixed":
            margin, (_, height, width) = self.model.size - 1, self.images.shape
            border = np.full((height, width), np.inf, np.float32)
            border[margin : height - margin, margin : width - margin] = 0
            evidence = evidence._replace(precision=evidence.precision + border)
        toroidal = self.boundary == "toroidal"
        self.solver.sweep(self.model, self.images, evidence, toroidal, self.rng, self.sweeps, drift)
        self.sweeps += 1
