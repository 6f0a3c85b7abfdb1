"""The restoration calls."""

import os
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mrf.errors import InputError
from mrf.model.base import Field
from mrf.model.storage import load
from mrf.restoration.averaging import Averages, Schedule, average_chains
from mrf.restoration.colour import TO_RGB
from mrf.restoration.inputs import Picture, read_kernel, read_picture
from mrf.restoration.noise import noise_level
from mrf.restoration.problem import posterior_samplers
from mrf.sampling.tiled import NARROW_TILE, TileSolver
from mrf.threads import thread_count

MAX_SAMPLES = 1000

Quality = Literal["fast", "standard", "paper", "precise"]
SCHEDULES: dict[str, Schedule] = {
    "fast": Schedule(tolerance=0.095, burn_in=10, most_sweeps=200),
    "standard": Schedule(tolerance=0.038, burn_in=20, most_sweeps=500),
    "paper": Schedule(tolerance=0.016, burn_in=25, most_sweeps=1000),
    "precise": Schedule(tolerance=0.005, burn_in=40, most_sweeps=3000),
}

# Under a blur the chains start further away and move in smaller steps.
_BLUR_BURN_INS = 3
_BLUR_RELAXATION = 0.8

# The standard deviation of rounding to whole numbers.
_ROUNDING_NOISE = 12**-0.5


@dataclass(frozen=True)
class Posterior:
    """What is known of the clean image. Arrays have the input's shape, and all is in its units.

    Attributes
    ----------
    mean, std : float arrays
        Each pixel's posterior mean and standard deviation.
    samples : (samples, ...) float32 array
        Draws from the posterior.
    sigma : float
        The noise level that was given or estimated.
    sweeps : int
        Gibbs sweeps, summed over the chains.
    mc_error : float
        The root-mean-square Monte Carlo error of `mean`, from the difference between the chains.
    rhat : float
        Gelman and Rubin's R̂, with the variances between and within chains pooled over pixels.
    converged : bool
        Whether `mc_error` met the quality's tolerance before its limit on sweeps.
    """

    mean: NDArray[np.floating]
    std: NDArray[np.float32]
    samples: NDArray[np.float32]
    sigma: float
    sweeps: int
    mc_error: float
    rhat: float
    converged: bool
    data_range: float
    dtype: np.dtype[Any]

    @property
    def image(self) -> NDArray[Any]:
        """The mean, in the input's dtype."""
        return self.as_image(self.mean)

    def as_image(self, values: NDArray[np.floating]) -> NDArray[Any]:
        """Convert the mean or samples to the input's dtype. Integers are rounded and clipped."""
        if self.dtype.kind != "f":
            values = np.rint(values.clip(0, self.data_range))
        return values.astype(self.dtype)


def default_model(quality: Quality, inpainting: bool) -> str:
    """Return "best", except where time matters most or it gains too little for its time."""
    return "pcd-5x5-16" if quality == "fast" or inpainting else "best"


def _sigma_in_grey_levels(picture: Picture, sigma: float | None, blurred: bool) -> float:
    if sigma is None:
        if picture.missing is not None and not blurred:
            return 0.0
        level = noise_level(picture.planes, picture.missing)
    elif not 0 <= sigma <= picture.data_range / 2:
        raise InputError(
            f"sigma is {sigma:g}, but it must lie between 0 and half of the image's range of "
            f"{picture.data_range:g}; it is in the image's own units"
        )
    else:
        level = sigma / picture.scale
        # A sigma meant for another range would leave the image as it is, and say nothing.
        if 0 < level < 0.5:
            seen = noise_level(picture.planes, picture.missing) * picture.scale
            if seen > 20 * sigma or (picture.dtype.kind != "f" and sigma < _ROUNDING_NOISE):
                raise InputError(
                    f"sigma is {sigma:g}, implausibly small in a range of {picture.data_range:g}: "
                    f"it is in the image's own units, in which the noise is about {seen:.3g}"
                )
    if blurred:
        # Without noise the chains could not move, and rounding alone leaves this much.
        return max(level, _ROUNDING_NOISE)
    return level if level > 1e-3 else 0.0


def posterior(
    image: ArrayLike,
    sigma: float | None = None,
    *,
    mask: ArrayLike | None = None,
    kernel: ArrayLike | None = None,
    model: Field | str | os.PathLike[str] | None = None,
    data_range: float | None = None,
    quality: Quality = "standard",
    clipped: bool | None = None,
    colour: Literal["opponent", "rgb"] = "opponent",
    samples: int = 0,
    seed: int = 0,
    threads: int | None = None,
    progress: bool = False,
) -> Posterior:
    """Sample p(clean | image), where image = kernel ∗ clean + Gaussian noise, outside the mask.

    Parameters
    ----------
    image : (H, W) or (H, W, 3) array
    sigma : float, optional
        The noise's standard deviation, in the image's own units. Left out, it is estimated, or
        taken as 0 where only a mask is given.
    mask : (H, W) array, optional
        True, or not zero, where pixels are missing. The image's values there are ignored.
    kernel : 2-D array, optional
        The blur, as `scipy.signal.convolve(clean, kernel, "same")` applies it. It is scaled to sum
        to 1. Nothing is assumed of the scene outside the frame.
    model : a model, shipped name or path, optional
        "best" by default, but "pcd-5x5-16" for a mask without a kernel, and at quality "fast".
    data_range : float, optional
        The value of white. It follows from the dtype for uint8 and uint16, and is otherwise needed.
    quality : {"fast", "standard", "paper", "precise"}
        Sampling stops once its estimated error costs under 0.12, 0.05, 0.025 or 0.008 dB.
    clipped : bool, optional
        Whether pixels at the ends of the range are saturated. By default, those of integer images
        are. False is the paper's plain Gaussian likelihood.
    colour : {"opponent", "rgb"}
        The space in which the channels are independent fields.
    samples : int
        How many posterior samples to return.
    seed : int
        One seed gives one result, whatever the number of threads.
    threads : int, optional
        All usable cores by default.
    progress : bool
        Show a progress bar.

    Examples
    --------
    >>> noisy = np.random.default_rng(0).normal(100, 25, (32, 32))
    >>> result = posterior(noisy, 25, data_range=255, quality="fast")
    >>> bool(abs(result.mean - 100).mean() < 8)
    True
    """
    if quality not in SCHEDULES:
        raise InputError(f"quality must be one of {', '.join(SCHEDULES)}, not {quality!r}")
    if colour not in ("opponent", "rgb"):
        raise InputError(f'colour must be "opponent" or "rgb", not {colour!r}')
    if not 0 <= samples <= MAX_SAMPLES:
        raise InputError(f"samples must lie between 0 and {MAX_SAMPLES}, not {samples}")
    if seed < 0:
        raise InputError(f"seed must not be negative, but it is {seed}")
    if model is None:
        model = default_model(quality, inpainting=mask is not None and kernel is None)
    prior, threads = load(model), thread_count(threads)
    picture = read_picture(image, data_range, mask, clipped)
    taps = None if kernel is None else read_kernel(kernel)
    level = _sigma_in_grey_levels(picture, sigma, taps is not None)

    planes = picture.planes
    if level == 0 and picture.missing is None:
        copies = np.repeat(planes[None], samples, axis=0)
        averages = Averages(planes, np.zeros_like(planes), copies, 0, 0.0, 1.0, True)
    else:
        opponent = colour == "opponent" and len(planes) == 3
        schedule, make_solver = SCHEDULES[quality], partial(TileSolver, -(-threads // 2))
        if prior.stride > 1:
            make_solver = partial(make_solver, tile=NARROW_TILE)
        if quality != "fast":
            schedule = schedule._replace(most_sweeps=prior.PATIENCE * schedule.most_sweeps)
        if taps is not None:
            make_solver = partial(make_solver, relaxation=_BLUR_RELAXATION)
            schedule = schedule._replace(burn_in=_BLUR_BURN_INS * schedule.burn_in)
        rng = np.random.default_rng(seed)
        samplers, frame = posterior_samplers(
            prior, picture, level, taps, opponent, rng, make_solver
        )
        averages = average_chains(
            samplers,
            frame,
            schedule,
            mixing=TO_RGB if opponent else None,
            limits=(0, 255) if picture.clipped else (-np.inf, np.inf),
            samples=samples,
            threads=threads,
            progress=progress,
        )
    mean, draws = picture.in_own_units(averages.mean), picture.in_own_units(averages.samples)
    std = picture.in_own_units(np.sqrt(averages.variance, out=averages.variance))
    if level == 0:
        # Known pixels come back as they were given, not as sums of themselves.
        known = np.s_[...] if picture.missing is None else ~picture.missing
        mean = mean.astype(np.result_type(picture.dtype, mean), copy=False)
        mean[known], std[known] = np.asarray(image)[known], 0
        draws[:, known] = mean[known]
    return Posterior(
        mean, std, draws, level * picture.scale, averages.sweeps, averages.mc_error * picture.scale,
        averages.rhat, averages.converged, picture.data_range, picture.dtype,
    )  # fmt: skip


def denoise(image: ArrayLike, sigma: float | None = None, **options: Any) -> NDArray[Any]:
    """Remove Gaussian noise. The result has the image's shape and dtype; see `posterior`."""
    return posterior(image, sigma, **options).image


def inpaint(image: ArrayLike, mask: ArrayLike, **options: Any) -> NDArray[Any]:
    """Fill in the pixels where `mask` is not zero; see `posterior`."""
    return posterior(image, mask=mask, **options).image


def deblur(
    image: ArrayLike, kernel: ArrayLike, sigma: float | None = None, **options: Any
) -> NDArray[Any]:
    """Undo a known blur; see `posterior`."""
    return posterior(image, sigma, kernel=kernel, **options).image
