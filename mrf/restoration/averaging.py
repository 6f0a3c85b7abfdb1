"""Averaging Markov chains until the posterior mean is accurate enough."""

from collections.abc import Callable, Sequence
from threading import Event
from typing import NamedTuple

import numba
import numpy as np
from numpy.typing import ArrayLike, NDArray
from tqdm import tqdm

from mrf.restoration.colour import mix_channels
from mrf.restoration.qualities import Schedule
from mrf.sampling.gibbs import GibbsSampler
from mrf.sampling.solver import Images
from mrf.simd.compilation import kernel
from mrf.threads import run_tasks

#: The estimate is the mean of x + DRIFT_WEIGHT × (conditional mean - x). Any weight is unbiased,
#: and 1 would be Rao-Blackwellisation. More makes up for the gutters and scales that held still.
DRIFT_WEIGHT = 1.7

# The error of a small image is itself too noisy to stop on before this many draws a chain.
_FEWEST_DRAWS = 16
# A tiny image needs more: this many values a chain, over its pixels.
_FEWEST_VALUES = 4096

Frame = tuple[slice, slice, slice]
#: The least and the greatest value, each a number or (channels, 1, 1).
Limits = tuple[ArrayLike, ArrayLike]


class Averages(NamedTuple):
    """Moments of the posterior, as (channels, H, W), and how well they are known."""

    mean: Images
    variance: Images
    #: (samples, channels, H, W)
    samples: Images
    sweeps: int
    mc_error: float
    rhat: float
    converged: bool


@kernel(*[numba.float32[::1]] * 4, numba.float32, numba.float32, numba.float32)
def _accumulate(
    draw: Images,
    total: Images,
    mean: Images,
    squares: Images,
    share: float,
    low: float,
    high: float,
) -> None:
    """Add a draw to the total, and to Welford's moments, in which it has that share."""
    for i in range(draw.size):
        total[i] += draw[i] * np.float32(1 / DRIFT_WEIGHT)
        value = min(max(draw[i], low), high)
        deviation = value - mean[i]
        mean[i] += deviation * share
        squares[i] += deviation * (value - mean[i])


class _Chain:
    """A sampler of one image's channels, and its running moments."""

    def __init__(
        self, sampler: GibbsSampler, mixing: NDArray[np.float32] | None, limits: Limits
    ) -> None:
        self.sampler, self.mixing, self.count = sampler, mixing, 0
        shape = len(sampler.images), 1, 1
        self.low, self.high = (np.full(shape, limit, np.float32) for limit in limits)
        # The sampler adds its drift to `total`, so the draws come in divided by the drift's weight.
        self.total, self.mean, self.squares = np.zeros((3, *sampler.images.shape), np.float32)

    def _mixed(self, images: Images) -> Images:
        return images if self.mixing is None else mix_channels(self.mixing, images)

    def record(self) -> None:
        """Sweep, and add the draw to the moments."""
        if self.mixing is None:
            self.sampler.sweep(self.total)
        else:
            drift = np.zeros_like(self.total)
            self.sampler.sweep(drift)
            self.total += self._mixed(drift)
        self.count += 1
        arrays = self._mixed(self.sampler.images), self.total, self.mean, self.squares
        for *planes, low, high in zip(*arrays, self.low.flat, self.high.flat, strict=True):
            _accumulate(*(plane.ravel() for plane in planes), 1 / self.count, low, high)

    def skip(self) -> None:
        """Sweep."""
        self.sampler.sweep()

    def draw(self, frame: Frame) -> Images:
        return self._mixed(self.sampler.images)[frame].clip(self.low, self.high)

    def estimate(self, frame: Frame) -> Images:
        mean = self.total[frame] * np.float32(DRIFT_WEIGHT / self.count)
        return np.clip(mean, self.low, self.high, out=mean)


def _advance(
    chains: list[_Chain], step: Callable[[_Chain], None], sweeps: int, threads: int, bar: tqdm
) -> None:
    """Run the chains side by side. They share nothing, so neither waits for the other."""
    interrupted = Event()

    def task(index: int, _: int) -> None:
        try:
            for _ in range(sweeps):
                if not interrupted.is_set():
                    step(chains[index])
                    bar.update()
        except BaseException:
            interrupted.set()
            raise

    run_tasks(task, len(chains), min(threads, len(chains)))


def _squared_error(first: _Chain, second: _Chain, frame: Frame) -> float:
    """Return the squared Monte Carlo error of the chains' common mean, as a mean over pixels."""
    gap = first.estimate(frame)
    gap -= second.estimate(frame)
    return float(np.square(gap, out=gap).mean(dtype=float)) / 4


def _variances(first: _Chain, second: _Chain, frame: Frame) -> tuple[Images, float]:
    """Return each pixel's variance within plus between the chains, and the mean of the former."""
    variances = first.squares[frame] + second.squares[frame]
    variances /= 2 * first.count
    within = float(variances.mean(dtype=float))
    gap = first.mean[frame] - second.mean[frame]
    gap *= gap
    gap /= 2
    variances += gap
    return variances, within


def average_chains(
    samplers: Sequence[GibbsSampler],
    frame: Frame,
    schedule: Schedule,
    *,
    mixing: NDArray[np.float32] | None = None,
    limits: Limits = (-np.inf, np.inf),
    samples: int = 0,
    threads: int = 1,
    progress: bool = False,
) -> Averages:
    """Run two samplers, and return the moments of the part of their images within `frame`.

    Two are the fewest whose difference measures the Monte Carlo error. `mixing` maps their channels
    to the ones to report, and `limits` is the range that the true image is known to lie in.
    """
    first, second = chains = [_Chain(sampler, mixing, limits) for sampler in samplers]
    ratio, most = 10 ** (schedule.tolerance / 10) - 1, schedule.most_sweeps - schedule.burn_in
    with tqdm(total=8 * schedule.spacing, unit="sweep", leave=False, disable=not progress) as bar:
        _advance(chains, _Chain.skip, schedule.burn_in, threads, bar)
        pixels = first.total[frame][0].size
        sweeps = max(_FEWEST_DRAWS, min(_FEWEST_VALUES // pixels, most // 2))
        while True:
            _advance(chains, _Chain.record, sweeps, threads, bar)
            error = _squared_error(first, second, frame)
            allowed = ratio * float(_variances(first, second, frame)[0].mean(dtype=float))
            if error <= allowed or first.count >= most:
                break
            needed = min(int(first.count * error / max(allowed, error / most)) + 2, most)
            bar.total = 2 * (schedule.burn_in + needed)
            sweeps = min(needed - first.count, first.count)
        bar.total = bar.n + max(samples - 1, 0) // 2 * 2 * schedule.spacing
        kept = np.empty((samples, *first.total[frame].shape), np.float32)
        for index in range(samples):
            if index and index % 2 == 0:
                _advance(chains, _Chain.skip, schedule.spacing, threads, bar)
            kept[index] = chains[index % 2].draw(frame)
    variances, within = _variances(first, second, frame)
    mean = first.estimate(frame)
    mean += second.estimate(frame)
    mean /= 2
    rhat = float(np.sqrt(variances.mean(dtype=float) / within)) if within else 1.0
    sweeps = sum(sampler.sweeps for sampler in samplers)
    return Averages(mean, variances, kept, sweeps, error**0.5, rhat, error <= allowed)
