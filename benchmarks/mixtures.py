"""A mixture of Gaussians: CPU time to the same held-out likelihood, against scikit-learn's EM."""

import time
import warnings
from contextlib import suppress

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.mixture import GaussianMixture
from threadpoolctl import threadpool_limits

from baselines.densities.base import Array
from baselines.densities.mixtures.models import MixtureOfGaussians
from baselines.densities.patches import cut_patches
from baselines.densities.pixels import dequantise_grey
from baselines.densities.whitening import Whitening
from benchmarks.subjects import Rows, photographs

COMPONENTS, TRAINING, HELD_OUT = 32, 100_000, 10_000
#: On patches, scikit-learn gets further and sooner from this start than from its default, k-means.
START = "random"
#: scikit-learn stops when it has converged, or has not improved on held-out patches for this long.
PATIENCE = 5
#: Each is a fit of ours. The first is the default.
PASSES = (0, 8, 32)


class _Watched(GaussianMixture):
    """Records the CPU time and the held-out likelihood of each iteration, off the clock."""

    def trace(self, training: Array, held_out: Array) -> list[tuple[float, float]]:
        self._held_out, self._started = held_out, time.process_time()
        self._trace: list[tuple[float, float]] = []
        with warnings.catch_warnings(), suppress(StopIteration):
            warnings.simplefilter("ignore", ConvergenceWarning)
            self.fit(training)
        return self._trace

    def _m_step(self, *arguments: object, **options: object) -> None:
        super()._m_step(*arguments, **options)
        paused = time.process_time()
        self._trace.append((paused - self._started, float(self.score(self._held_out))))
        if np.argmax([nats for _, nats in self._trace]) < len(self._trace) - PATIENCE:
            raise StopIteration
        self._started += time.process_time() - paused


def _patches() -> tuple[Array, Array]:
    """Return 8×8 patches of alternate bands of the photographs, which share no pixel."""
    rng = np.random.default_rng(0)
    images = [dequantise_grey(image, rng) for image in photographs()]
    bands = [band for image in images for band in np.array_split(image, 12)]
    held_out = bands[1::4]
    del bands[1::4]
    return cut_patches(bands, 8, TRAINING, rng).points, cut_patches(
        held_out, 8, HELD_OUT, rng
    ).points


def measure() -> Rows:
    """Fit both in float32 on one core. scikit-learn gets its patches whitened, for free."""
    training, held_out = _patches()
    whitening, rows = Whitening.fit(training), []
    white = [whitening.apply(points, np.float32) for points in (training, held_out)]
    with threadpool_limits(1):
        trace = _Watched(COMPONENTS, init_params=START, random_state=0).trace(*white)
        times, scores = np.transpose(trace)
        scores += whitening.log_jacobian
        MixtureOfGaussians.fit(training[:2000], np.random.default_rng(0), components=2, updates=1)
        for passes in PASSES:
            rng, started = np.random.default_rng(0), time.process_time()
            model = MixtureOfGaussians.fit(training, rng, components=COMPONENTS, passes=passes)
            seconds, nats = time.process_time() - started, model.log_density(held_out).mean()
            reached = np.argmax(scores >= min(nats, scores.max()))
            rows.append(
                {"passes": passes, "nats": nats, "seconds": seconds}
                | {"sklearn_seconds": times[reached], "sklearn_best": scores.max()}
            )
    return rows
