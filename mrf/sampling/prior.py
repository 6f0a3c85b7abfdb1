"""Drawing images from the prior."""

import os
from typing import NamedTuple, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray
from tqdm import trange

from mrf.arguments import as_flag, as_floats, as_integer, require_choice
from mrf.errors import InputError
from mrf.model.base import Field
from mrf.model.batches import Boundary
from mrf.model.storage import load
from mrf.sampling.diagnostics import effective_size, split_rhat
from mrf.sampling.gibbs import GibbsSampler
from mrf.sampling.rescaling import rescale
from mrf.sampling.tiled import NARROW_TILE, TileSolver

DEFAULT_SWEEPS = 2000
MAX_SAMPLED_PIXELS = 200_000_000


def prior_solver(threads: int | None) -> TileSolver:
    """Return the solver for priors. Their slow mode is contrast, which over-relaxation slows."""
    return TileSolver(threads, tile=NARROW_TILE, relaxation=0.2)


class PriorSamples(NamedTuple):
    """Draws from several chains, and the evidence that they converged."""

    #: (draws, chains, H, W)
    images: NDArray[np.float32]
    #: (draws, chains): the energy for each pixel.
    energies: NDArray[np.float64]
    #: The split R̂ and the effective sample size of the energies.
    rhat: float
    effective_size: float


def sample_chains(
    model: Field | str | os.PathLike[str],
    shape: tuple[int, int],
    chains: int,
    *,
    burn_in: int,
    draws: int,
    spacing: int,
    boundary: Boundary = "toroidal",
    start: ArrayLike | None = None,
    seed: int = 0,
    threads: int | None = None,
    progress: bool = False,
) -> PriorSamples:
    """Run new chains, and keep `draws` images of each: after `burn_in`, then `spacing` apart.

    The other arguments are those of `sample`.
    """
    prior, solver = load(model), prior_solver(threads)
    rng, progress = (
        np.random.default_rng(as_integer("seed", seed, 0)),
        as_flag("progress", progress),
    )
    require_choice("boundary", boundary, get_args(Boundary))
    if not np.iterable(shape) or len(sides := list(shape)) != 2:
        raise InputError(f"shape must be (height, width), not {shape!r}")
    shape = as_integer("the height", sides[0], 1), as_integer("the width", sides[1], 1)
    chains = as_integer("the number of samples", chains, 1)
    burn_in = as_integer("the number of sweeps", burn_in, 1)
    draws, spacing = as_integer("draws", draws, 1), as_integer("spacing", spacing, 1)
    if min(shape) < prior.size:
        raise InputError(
            f"samples must be at least as large as the {prior.size}×{prior.size} filters"
        )
    if draws * chains * shape[0] * shape[1] > MAX_SAMPLED_PIXELS:
        raise InputError(
            f"the samples may hold at most {MAX_SAMPLED_PIXELS // 10**6} megapixels in all"
        )
    if start is not None:
        images = as_floats("start", start).astype(np.float32)
        if images.shape != (chains, *shape) or not np.isfinite(images).all():
            raise InputError(
                f"start must be finite and of shape {(chains, *shape)}, not {images.shape}"
            )
    elif boundary == "fixed":
        raise InputError("a fixed boundary needs start, the images whose border to keep")
    else:
        edges = np.geomspace(*prior.START_CONTRASTS, 2 * chains + 1, dtype=np.float32)
        contrasts = edges[1::2, None, None]
        images = 128 + rng.permutation(contrasts) * rng.standard_normal(
            (chains, *shape), np.float32
        )

    sampler = GibbsSampler(prior, images, rng, boundary=boundary, solver=solver)
    directions = rng.choice(np.array([-1.0, 1.0]), chains)
    kept, trace = np.empty((draws, *images.shape), np.float32), np.empty((draws, chains))
    for since in trange(
        1 - burn_in, (draws - 1) * spacing + 1, unit="sweep", leave=False, disable=not progress
    ):
        sampler.sweep()
        if boundary != "fixed":
            rescale(sampler, directions, solver.threads)
        if since >= 0 and since % spacing == 0:
            kept[since // spacing] = images
            trace[since // spacing] = (
                prior.quick_energies(images, boundary, solver.threads) / images[0].size
            )
    return PriorSamples(kept, trace, split_rhat(trace), effective_size(trace))


def sample(
    model: Field | str | os.PathLike[str],
    shape: tuple[int, int],
    count: int = 1,
    *,
    boundary: Boundary = "toroidal",
    start: ArrayLike | None = None,
    sweeps: int | None = None,
    seed: int = 0,
    threads: int | None = None,
    progress: bool = False,
) -> NDArray[np.float32]:
    """Draw `count` images from the prior, each from a chain of its own.

    Parameters
    ----------
    model : Field, shipped name or path
    shape : (H, W)
        Contrast mixes more slowly in larger images. The shipped models were fitted at 48 × 48,
        but "best" at 24 × 24. A gated field needs sides that are multiples of its stride.
    count : int
    boundary : {"toroidal", "free", "fixed"}
    start : (count, H, W) array, optional
        The chains' first images. A fixed boundary needs it, and keeps its border.
    sweeps : int, optional
        The length of each chain, 2000 by default.
    seed, threads, progress
        As in `mrf.posterior`.

    Returns
    -------
    (count, H, W) float32 array
        Grey levels, neither rounded nor clipped. Filters of zero mean leave the mean level all but
        free, so it wanders from 128.
    """
    burn_in = DEFAULT_SWEEPS if sweeps is None else sweeps
    return sample_chains(
        model, shape, count, burn_in=burn_in, draws=1, spacing=1, boundary=boundary,
        start=start, seed=seed, threads=threads, progress=progress,
    ).images[0]  # fmt: skip
