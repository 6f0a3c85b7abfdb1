"""Averaging Markov chains until the posterior mean is accurate enough."""

from collections.abc import Callable, Sequence
from threading import Event
from typing import NamedTuple

import numba
import numpy as np
from numpy.typing import ArrayLike, NDArray
from tqdm import tqdm

from mrf.colour import mix_channels
from mrf.qualities import Schedule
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
_PIXELS_A_BAND = 2**18
_ALONE = np.array([1, 0, 0], np.float32)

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


_PLANE = numba.float32[::1]


@kernel(*[_PLANE] * 8, numba.float32, numba.float32, numba.float32)
def _accumulate(
    mixing: NDArray[np.float32],
    first: Images,
    second: Images,
    third: Images,
    draw: Images,
    total: Images,
    mean: Images,
    squares: Images,
    share: float,
    low: float,
    high: float,
) -> None:
    """Add a draw to the total, and a mix of three channels to Welford's moments, by `share`."""
    a, b, c = mixing[0], mixing[1], mixing[2]
    for i in range(draw.size):
        total[i] += draw[i] * np.float32(1 / DRIFT_WEIGHT)
    for i in range(draw.size):
        value = min(max(a * first[i] + b * second[i] + c * third[i], low), high)
        deviation = value - mean[i]
        mean[i] += deviation * share
        squares[i] += deviation * (value - mean[i])


class _Chain:
    """A sampler of one image's channels, and its running moments."""

    def __init__(
        self, sampler: GibbsSampler, mixing: NDArray[np.float32] | None, limits: Limits
    ) -> None:
        self.sampler, self.count = sampler, 0
        self.mixing = None if mixing is None else np.ascontiguousarray(mixing)
        shape = len(sampler.images), 1, 1
        self.low, self.high = (np.full(shape, limit, np.float32) for limit in limits)
        # The sampler adds its drift to `total`, so the draws come in divided by the drift's weight.
        # That is of the sampler's channels, and the other two of those that are reported.
        self.total, self.mean, self.squares = (np.zeros_like(sampler.images) for _ in range(3))

    def _mixed(self, images: Images) -> Images:
        return images if self.mixing is None else mix_channels(self.mixing, images)

    def record(self) -> None:
        """Sweep, and add the draw to the moments."""
        self.sampler.sweep(self.total)
        self.count += 1
        arrays = self.sampler.images, self.total, self.mean, self.squares
        draws, *moments = (array.reshape(len(array), -1) for array in arrays)
        for channel, (draw, *own) in enumerate(zip(draws, *moments, strict=True)):
            mix = (_ALONE, *[draw] * 3) if self.mixing is None else (self.mixing[channel], *draws)
            limits = self.low.flat[channel], self.high.flat[channel]
            _accumulate(*mix, draw, *own, 1 / self.count, *limits)

    def skip(self) -> None:
        """Sweep."""
        self.sampler.sweep()

    def draw(self, frame: Frame) -> Images:
        return self._mixed(self.sampler.images[frame]).clip(self.low, self.high)

    def estimate(self, frame: Frame) -> Images:
        mean = self._mixed(self.total[frame] * np.float32(DRIFT_WEIGHT / self.count))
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


def _bands(frame: Frame) -> list[Frame]:
    """Cut a frame into parts that are small beside a large image, to bound temporary arrays."""
    channels, rows, columns = frame
    step = -(-_PIXELS_A_BAND // (columns.stop - columns.start))
    tops = range(rows.start, rows.stop, step)
    return [(channels, slice(top, min(top + step, rows.stop)), columns) for top in tops]


def _variances(first: _Chain, second: _Chain, band: Frame) -> tuple[Images, NDArray[np.floating]]:
    """Return each pixel's variance within the chains, and that within plus between them."""
    within = (first.squares[band] + second.squares[band]) / (2 * first.count)
    return within, within + np.square(first.mean[band] - second.mean[band]) / 2


def _measure(first: _Chain, second: _Chain, frame: Frame) -> NDArray[np.float64]:
    """Return the means over pixels of the squared Monte Carlo error, and of both `_variances`."""
    sums = np.zeros(3)
    for band in _bands(frame):
        error = np.square(first.estimate(band) - second.estimate(band)) / 4
        sums += [part.sum(dtype=float) for part in (error, *_variances(first, second, band))]
    return sums / first.total[frame].size


def average_chains(
    samplers: Sequence[GibbsSampler],
    frame: Frame,
    schedule: Schedule,
    *,
    mixing: NDArray[np.float32] | None = None,
    limits: Limits = (-np.inf, np.inf),
    unresolved: float = 0.0,
    samples: int = 0,
    threads: int = 1,
    progress: bool = False,
) -> Averages:
    """Run two samplers, and return the moments of the part of their images within `frame`.

    Two are the fewest whose difference measures the Monte Carlo error. `mixing` maps their channels
    to the ones to report, and `limits` is the range that the true image is known to lie in. Beside
    an `unresolved` variance, which the chains do not see, a Monte Carlo error costs less.
    """
    first, second = chains = [_Chain(sampler, mixing, limits) for sampler in samplers]
    ratio, most = 10 ** (schedule.tolerance / 10) - 1, schedule.most_sweeps - schedule.burn_in
    with tqdm(total=8 * schedule.spacing, unit="sweep", leave=False, disable=not progress) as bar:
        _advance(chains, _Chain.skip, schedule.burn_in, threads, bar)
        pixels = first.total[frame][0].size
        sweeps = max(_FEWEST_DRAWS, min(_FEWEST_VALUES // pixels, most // 2))
        while True:
            _advance(chains, _Chain.record, sweeps, threads, bar)
            error, within, variance = _measure(first, second, frame).tolist()
            allowed = ratio * (variance + unresolved)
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
    # The results take the place of the first chain's moments.
    for band in _bands(frame):
        first.squares[band] = _variances(first, second, band)[1]
        first.mean[band] = (first.estimate(band) + second.estimate(band)) / 2
    mean, variances = first.mean[frame], first.squares[frame]
    rhat = (variance / within) ** 0.5 if within else 1.0
    sweeps = sum(sampler.sweeps for sampler in samplers)
    return Averages(mean, variances, kept, sweeps, error**0.5, rhat, error <= allowed)
