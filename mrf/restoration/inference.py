"""Restoring one image whose levels and noise are settled."""

import warnings
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from mrf.errors import ConvergenceWarning
from mrf.levels import Levels
from mrf.qualities import plan_sweeps
from mrf.restoration.averaging import Averages, average_chains
from mrf.colour import mix_channels, opponent_basis
from mrf.pixels import Pixels
from mrf.restoration.options import Options
from mrf.restoration.pilot import PATCH_SIDE, pilot_estimate
from mrf.restoration.problem import posterior_samplers
from mrf.restoration.result import Posterior, output_bounds
from mrf.restoration.scene import ROUNDING_NOISE, Scene, build_scene
from mrf.restoration.sigma import as_reported
from mrf.sampling.solver import Images
from mrf.sampling.tiled import TileSolver

# More over-relaxation no longer helps the mean of a denoising, and makes its variance noisier.
_RELAXATION, _BLUR_RELAXATION = 0.5, 0.8
# The measured error of a tiny image can exceed the distance to the pilot by chance.
_LARGEST_SHARE = 0.5


def restore(
    pixels: Pixels, sigmas: NDArray[np.float64], levels: Levels, options: Options
) -> Posterior:
    """Return the posterior of one image, under noise of one σ or one a channel."""
    scene = build_scene(pixels, sigmas, levels, blurred=options.kernel is not None)
    averages = _sample(scene, options)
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
    if options.kernel is None:
        noise = np.broadcast_to((sigmas if scene.sigma else 0.0), np.atleast_3d(std).shape)
        std[exact] = noise.reshape(std.shape)[exact]
    else:
        sigmas = np.maximum(sigmas, ROUNDING_NOISE * levels.scale())
    return Posterior(
        mean, std, draws, as_reported(sigmas), averages.sweeps,
        averages.mc_error * float(scene.scales.mean()), averages.rhat, averages.converged, levels,
        pixels.dtype, output_bounds(pixels, levels),
    )  # fmt: skip


def _laid_out[T: np.generic](planes: NDArray[T], shape: tuple[int, ...]) -> NDArray[T]:
    """Give (..., channels, H, W) planes the layout of an image of that shape."""
    if len(shape) == 2:
        return planes[..., 0, :, :]
    return np.broadcast_to(np.moveaxis(planes, -3, -1), (*planes.shape[:-3], *shape)).copy()


def _sample(scene: Scene, options: Options) -> Averages:
    if scene.exact.all():
        copies = np.repeat(scene.planes[None], options.samples, axis=0)
        return Averages(scene.planes, np.zeros_like(scene.planes), copies, 0, 0.0, 1.0, True)
    prior = options.prior_of_drawings if scene.is_drawing() else options.prior
    blurred = options.kernel is not None
    holes = scene.unseen is not None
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
        samples=options.samples,
        threads=options.threads,
        progress=options.progress,
    )
    if not schedule.shrinks:
        return averages
    del samplers
    return _shrunk(averages, _pilot(scene, basis, options.threads))


def _pilot(scene: Scene, basis: NDArray[np.float32] | None, threads: int) -> Images:
    """Return the pilot of the picture. It takes less to make again than to keep in memory."""
    mirrored = np.pad(scene.planes, [(0, 0), *[(PATCH_SIDE, PATCH_SIDE)] * 2], "symmetric")
    if basis is None:
        pilot = pilot_estimate(mirrored, scene.sigma, threads)
    else:
        pilot = pilot_estimate(mix_channels(basis, mirrored), scene.sigma, threads)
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
