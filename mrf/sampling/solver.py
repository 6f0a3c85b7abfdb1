"""What a solver for the Gibbs sweep is given, and what it does."""

from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from mrf.model.base import Field

Images = NDArray[np.float32]


class Evidence(NamedTuple):
    """A Gaussian likelihood, with a term N(value; x, 1 / precision) for each pixel.

    A precision of 0 says nothing about its pixel, and one of infinity holds the pixel still.
    """

    #: Each broadcasts to (chains, H, W).
    values: Images
    precision: Images
    #: On a torus, a further factor exp(-precision dᵀ C d / 2), where d is the step from the current
    #: images. C correlates with a symmetric stencil that reaches no further than the cliques'
    #: overlap. This has one for all chains or one each. The precision must be even over an image.
    coupling: NDArray[np.float32] | None = None


class Solver(Protocol):
    """Draws the scales given the images, then the images given the scales."""

    def sweep(
        self,
        model: Field,
        images: Images,
        evidence: Evidence,
        toroidal: bool,
        rng: np.random.Generator,
        number: int,
        drift: Images | None = None,
    ) -> None:
        """Update the (chains, H, W) `images` in place, leaving prior × evidence invariant.

        `number` counts the sweeps so far. To `drift` the sweep adds each pixel's conditional mean
        less its old value. At equilibrium that has expectation zero, so it is a control variate.
        """
