"""Restoring one image whose levels and noise are settled."""

import warnings
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from mrf.colour import mix_channels, opponent_basis
from mrf.errors import ConvergenceWarning
from mrf.levels import Levels
from mrf.noise import Correlated, Noise, PoissonGaussian, White
from mrf.noise.varying import Varying
from mrf.pixels import Pixels
from mrf.qualities import plan_sweeps
from mrf.restoration.averaging import Averages, average_chains
from mrf.restoration.evenness import Evened, sigma_map, typical_sigma
from mrf.restoration.options import Options
from mrf.restoration.pilot import PATCH_SIDE, pilot_estimate
from mrf.restoration.problem import posterior_samplers
from mrf.restoration.result import Posterior, output_bounds
from mrf.restoration.scene import ROUNDING_NOISE, Scene, build_scene
from mrf.sampling.solver import Images
from mrf.sampling.tiled import TileSolver

# More over-relaxation no longer helps the mean of a denoising, and makes its variance noisier.
_RELAXATION, _BLUR_RELAXATION = 0.5, 0.8
# The measured error of a tiny image can exceed the distance to the pilot by chance.
_LARGEST_SHARE = 0.5


def restore(pixels: Pixels, noise: Noise, levels: Levels, options: Options) -> Posterior:
    """Return the posterior of one image."""
    level = noise.level if isinstance(noise, Correlated) else noise
    if isinstance(level, White):
        return _under_even_noise(pixels, level, noise, levels, options)
    assert isinstance(level, Varying)
    if options.kernel is not None:
        # A transform of single values does not commute with a blur.
        result = _under_even_noise(pixels, White(sigma_map(level, pixels)), noise, levels, options)
    else:
        even = Evened(pixels, levels, level)
        plain = noise
        if isinstance(noise, Correlated | PoissonGaussian) and noise.unresolved:
            plain = replace(
                noise, unresolved=noise.unresolved * even.sigma / typical_sigma(level, pixels)
            )
        result = _under_even_noise(even.pixels, White(even.sigma), plain, even.levels, options)
        mean, std = even.moments(result.mean, result.std)
        result = replace(
            result, mean=mean, std=std, samples=even.back(result.samples),
            mc_error=result.mc_error * float(std.mean() / result.std.mean()), levels=levels,
            dtype=pixels.dtype, bounds=output_bounds(pixels, levels), noise=noise,
        )  # fmt: skip
    return replace(result, sigma=typical_sigma(level, pixels))


def _under_even_noise(
    pixels: Pixels, white: White, noise: Noise, levels: Levels, options: Options
) -> Posterior:
    """Return the posterior under `white` noise, with whatever correlation `noise` has."""
    blurred = options.kernel is not None
    scene = build_scene(pixels, white, levels, blurred, mend=not isinstance(noise, White))
    if isinstance(noise, Correlated) and scene.sigma:
        table = noise.working_covariances
        # Grey that is stored as RGB has the noise of one of those.
        table = table if len(table) == len(scene.planes) else table.mean(axis=0, keepdims=True)
        scene = scene._replace(
            covariances=np.broadcast_to(table, (len(scene.planes), *table.shape[1:]))
        )
    unresolved = float(noise.unresolved / scene.scales.mean()) ** 2
    # After compression that error is surely there. Otherwise it is only allowed for.
    certain = isinstance(noise, Correlated) and noise.compressed
    averages = _sample(scene, options, unresolved * certain)
    np.add(averages.variance, unresolved, out=averages.variance)
    if not averages.converged:
        remedy = "; a higher quality samples for longer" * (options.quality != "precise")
        warnings.warn(
            f"the sampler has not converged at the quality {options.quality!r}{remedy}",
            ConvergenceWarning,
            skip_file_prefixes=(str(Path(__file__).parent),),
        )

    # Single precision could lose faint contrast on a large offset, or a known pixel's last digits.
    wide = np.result_type(pixels.dtype, np.float32)
    dtype = wide if levels.measured or levels.black or scene.exact.any() else np.dtype(np.float32)

    def in_own_units(planes: Images, black: float) -> NDArray[np.floating]:
        values = planes.astype(dtype, copy=False)
        values *= scene.scales.astype(dtype)
        values += black
        return _laid_out(values, pixels.shape)

    mean, draws = (in_own_units(grey, levels.black) for grey in (averages.mean, averages.samples))
    std = in_own_units(np.sqrt(averages.variance, out=averages.variance), 0.0)
    exact = _laid_out(scene.exact, pixels.shape)
    mean[exact] = draws[:, exact] = pixels.data[exact]
    sigmas = np.atleast_1d(white.sigma)
    sigmas = np.sqrt(np.square(sigmas).mean(keepdims=True)[0]) if sigmas.ndim == 2 else sigmas
    if blurred:
        sigmas = np.maximum(sigmas, ROUNDING_NOISE * levels.scale())
        noise = White(sigmas) if noise is white and np.ndim(white.sigma) < 2 else noise
    elif exact.any():
        std[exact] = np.sqrt(white.variance(std)[exact]) if scene.sigma else 0.0
    return Posterior(
        mean, std, draws, White(sigmas).sigma, averages.sweeps,
        averages.mc_error * float(scene.scales.mean()), averages.rhat, averages.converged, levels,
        pixels.dtype, output_bounds(pixels, levels), noise, scene.hot_pixels,
    )  # fmt: skip


def _laid_out[T: np.generic](planes: NDArray[T], shape: tuple[int, ...]) -> NDArray[T]:
    """Give (..., channels, H, W) planes the layout of an image of that shape."""
    if len(shape) == 2:
        return planes[..., 0, :, :]
    return np.broadcast_to(np.moveaxis(planes, -3, -1), (*planes.shape[:-3], *shape)).copy()


def _sample(scene: Scene, options: Options, unresolved: float) -> Averages:
    if scene.exact.all():
        copies = np.repeat(scene.planes[None], options.samples, axis=0)
        return Averages(scene.planes, np.zeros_like(scene.planes), copies, 0, 0.0, 1.0, True)
    prior = options.prior_of_drawings if scene.is_drawing() else options.prior
    blurred = options.kernel is not None
    holes = scene.unseen is not None and int(scene.unseen.sum()) > scene.hot_pixels
    schedule = plan_sweeps(
        options.quality, scene.sigma, blurred=blurred, holes=holes, patience=prior.PATIENCE
    )
    relaxation = _BLUR_RELAXATION if blurred else _RELAXATION
    make_solver = partial(
        TileSolver, -(-options.threads // 2), prior.TILE, relaxation, prior.WIDE_TILE
    )
    colour = options.opponent and len(scene.planes) == 3
    basis = opponent_basis(1 / scene.scales.ravel()) if colour else None
    rng = np.random.default_rng(options.seed)
    samplers, frame = posterior_samplers(
        prior, scene, options.kernel, basis, rng, make_solver, options.threads
    )
    averages = average_chains(
        samplers,
        frame,
        schedule,
        mixing=None if basis is None else basis.T,
        limits=scene.limits,
        unresolved=unresolved,
        samples=options.samples,
        threads=options.threads,
        progress=options.progress,
    )
    if not schedule.shrinks or scene.unseen is not None:
        return averages
    del samplers
    return _shrunk(averages, _pilot(scene, basis, options.threads))


def _pilot(scene: Scene, basis: NDArray[np.float32] | None, threads: int) -> Images:
    """Return the pilot of the picture. It takes less to make again than to keep in memory."""
    margins = [(PATCH_SIDE, PATCH_SIDE)] * 2
    mirrored, uneven = np.pad(scene.planes, [(0, 0), *margins], "symmetric"), scene.unevenness
    sigma = scene.sigma if uneven is None else scene.sigma * np.pad(uneven, margins, "symmetric")
    if basis is None:
        pilot = pilot_estimate(mirrored, sigma, threads, scene.covariances)
    else:
        pilot = pilot_estimate(mix_channels(basis, mirrored), sigma, threads, scene.covariances)
        pilot = mix_channels(basis.T, pilot)
    return pilot[:, PATCH_SIDE:-PATCH_SIDE, PATCH_SIDE:-PATCH_SIDE].clip(*scene.limits)


def _shrunk(averages: Averages, pilot: Images) -> Averages:
    """Move the mean towards the pilot, by the share that is expected to bring it nearest the exact.

    The Monte Carlo error is independent of the pilot's, so that share is the part of their squared
    difference that it accounts for.
    """
    pilot -= averages.mean
    error, distance = averages.mc_error**2, float(np.square(pilot).mean(dtype=float))
    share = min(error / distance, _LARGEST_SHARE) if distance else 0.0
    pilot *= np.float32(share)
    pilot += averages.mean
    return averages._replace(mean=pilot, mc_error=(error * (1 - share)) ** 0.5)
