"""The normaliser of a field on a torus, by annealing to and from a Gaussian MRF."""

import os
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mrf.errors import InputError
from mrf.likelihood.annealing import anneal
from mrf.likelihood.path import FieldPath, centred
from mrf.model.base import Field
from mrf.model.storage import load
from mrf.sampling.prior import sample_chains
from mrf.sampling.solver import Images

# A filter whose taps sum to more than this share of its norm sees the mean level.
_ZERO_MEAN = 1e-4
_PILOT_STEPS = 100
_TILTS, _BISECTIONS = (-0.1, 0.22), 6


class Estimate(NamedTuple):
    """One run's log Z in nats, its standard error, and the effective number of its chains."""

    log_normaliser: float
    stderr: float
    effective_size: float


class Normaliser(NamedTuple):
    """In expectation the forward estimate is too low, and the reverse one too high."""

    forward: Estimate
    reverse: Estimate


def _power(model: Field, images: Images) -> float:
    """Return the geometric mean over the images of their mean squared response."""
    return np.exp(np.log(np.square(model.responses(images)).mean(axis=(1, 2, 3))).mean())


def _schedule(steps: int) -> NDArray[np.float64]:
    """Return the values of β. They crowd near 1, where a fitted model's contrast comes loose."""
    return 1 - np.linspace(1, 0, steps + 1) ** 1.5


def _hold_contrast(path: FieldPath, model: Field, samples: Images, steps: int) -> None:
    """Tilt the path until pilot runs end at the contrast of the model's `samples`.

    Untilted, the fields just short of the model are all flat. A rough chain of the reverse run then
    collapses, which costs it hundreds of nats.
    """
    chains, side, _ = samples.shape
    (low, high), target = _TILTS, _power(model, samples)
    for _ in range(_BISECTIONS):
        path.favour_contrast(tilt := (low + high) / 2)
        last = anneal(path, _schedule(steps), path.start(side, chains)[0]).states
        low, high = (tilt, high) if _power(model, last) < target else (low, tilt)
    path.favour_contrast((low + high) / 2)


def log_normaliser(
    model: Field | str | os.PathLike[str],
    side: int,
    *,
    chains: int = 8,
    steps: int = 1500,
    burn_in: int = 2000,
    seed: int = 0,
    threads: int = 1,
) -> Normaliser:
    """Estimate log ∫ exp(-model.energy(x, "toroidal")) dx over side × side images of mean zero.

    Parameters
    ----------
    model : a model, shipped name or path
        Its filters must have zero mean, as all trained ones do.
    side, chains, steps : int
        Each chain of each run takes `steps` steps along the path, of two Gibbs sweeps each.
    burn_in : int
        The sweeps that bring the reverse run's chains to the model's distribution. That run's bound
        holds as far as they do.
    """
    field, rng = load(model), np.random.default_rng([seed, side])
    norms = np.linalg.norm(field.filters, axis=(1, 2))
    if (np.abs(field.filters.sum(axis=(1, 2))) > _ZERO_MEAN * norms).any():
        raise InputError("the likelihood rate is defined for filters of zero mean")
    if steps < 1:
        raise InputError(f"annealing needs at least 1 step, not {steps}")
    half = -(-burn_in // 2)
    earlier, later = sample_chains(
        field, (side, side), chains, burn_in=half, draws=2, spacing=half, seed=seed, threads=threads
    ).images
    typical = field.draw_precisions(field.responses(earlier, "toroidal"), rng)
    path = FieldPath(field, np.exp(np.log(typical).mean(axis=(0, 1, 2))), rng, threads)
    pilot_steps = min(steps, _PILOT_STEPS)
    # Contrast is slow to follow β, so pilot runs find a path on which it need not.
    if field.TILTS:
        _hold_contrast(path, field, earlier, pilot_steps)
    first, _ = path.start(side, chains)
    last = anneal(path, _schedule(pilot_steps), first.copy()).states
    path.stiffen(_power(field, first) / _power(field, last))

    first, known = path.start(side, chains)
    runs = (
        anneal(path, _schedule(steps), first),
        anneal(path, _schedule(steps), centred(later), reverse=True),
    )
    return Normaliser(
        *(
            Estimate(float(known + r.log_ratio), float(r.stderr), float(r.effective_size))
            for r in runs
        )
    )
