"""A Gibbs step on the mean level, which tiles move too slowly when few pixels are seen.

Each tile is tied to the gutters around it, and a handful of pixels pull the whole torus along only
over thousands of sweeps. Filters of zero mean do not see a constant, so its conditional is the
likelihood's Gaussian.
"""

from typing import Any

import numpy as np

from mrf.model.batches import EPSILON
from mrf.restoration.averaging import DRIFT_WEIGHT
from mrf.sampling.blur import Blur
from mrf.sampling.gibbs import GibbsSampler
from mrf.sampling.observations import Observation
from mrf.sampling.solver import Images


class BrightnessSampler(GibbsSampler):
    """Ends each sweep by drawing a constant to add to each image.

    `sensor` sees the images pixel by pixel with finite precision, after any `blur`. The
    other arguments are those of `GibbsSampler`.
    """

    def __init__(self, *arguments: Any, sensor: Observation, blur: Blur | None) -> None:
        super().__init__(*arguments)
        self._sensor, self._blur = sensor, blur

    def sweep(self, drift: Images | None = None) -> None:
        """See `GibbsSampler.sweep`."""
        super().sweep()
        images = self.images
        seen = self._blur(images) if self._blur else images
        evidence = self._sensor.draw(seen.astype(np.float32), self.rng)
        pulls = evidence.precision * (evidence.values - seen) - EPSILON * images
        precision = evidence.precision.sum(dtype=float) + EPSILON * images[0].size
        noise = self.rng.standard_normal((len(images), 1, 1)) / np.sqrt(precision)
        images += pulls.sum(axis=(1, 2), keepdims=True, dtype=float) / precision + noise
        if drift is not None:
            # This takes the step's own noise out of the estimate of the mean.
            drift -= noise / DRIFT_WEIGHT
