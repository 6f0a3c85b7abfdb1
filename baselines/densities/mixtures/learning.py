"""Stepwise EM for `Components`, which grows the mixture by splitting.

Each update sees a fresh batch, in proportion to the mixture's size, and moves running averages of
the sufficient statistics. A mixture of half the size thus costs a quarter, and starts the next one
close to an optimum. A last pass over all points, with falling steps, averages the noise away.
"""

import logging
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from baselines.densities.base import Array
from baselines.densities.mixtures.components import Assignments, Components

#: A batch has this many points for each component and dimension, and at least so many in all.
BATCH_FACTOR, SMALLEST_BATCH = 4, 2000
#: The weight of a batch in the running averages, before the last pass.
STEP = 0.9
#: Each point is handed out in this many parts.
DRAWS = 8
#: A split multiplies a child's Cholesky factor by I + N, where N is random and has this norm.
SPLIT = 2.5

# A component counts its own past as this many points for each dimension. Without that, one that
# gets few points overfits them, gets fewer from the next batch, and dies.
_INERTIA = 1.5
# These keep every weight, scale and covariance positive, on degenerate data summed in float32.
_PSEUDO_COUNT, _RELATIVE_FLOOR, _FLOOR = 0.1, 4e-6, 1e-9


def learn(
    next_batch: Callable[[int], Array],
    points: int,
    start: Components,
    components: int,
    updates: int,
    passes: int,
    rng: np.random.Generator,
) -> Components:
    """Grow `start` to so many `components`, with so many `updates` at each size.

    So many `passes` of plain EM follow, each with all points as one batch.
    `next_batch(n)` returns the next n of the whitened `points`, as float32, and wraps around.
    """
    mixture, dimension = start, start.covariances.shape[1]
    for halvings in reversed(range((components - 1).bit_length() + 1)):
        size = -(-components // 2**halvings)
        batch = min(points, max(BATCH_FACTOR * size * dimension, SMALLEST_BATCH))
        steps = [1.0] + [STEP] * (updates - 1)
        if not halvings:
            steps += [min(STEP, 2 / (index + 2)) for index in range(points // batch)]
        mixture, averages = split(mixture, size, rng), _Averages()
        for step in steps:
            white = next_batch(batch)
            nats, assignments = mixture.assign(white, DRAWS, rng)
            mixture = averages.update(mixture, white, assignments, step)
        logging.getLogger(__name__).info("%d components: %.2f nats, whitened", size, nats.mean())
    for _ in range(passes):
        white = next_batch(points)
        mixture = _Averages().update(mixture, white, mixture.assign(white, DRAWS, rng)[1], 1.0)
    return mixture


def single(dimension: int, scales: int, copies: int) -> Components:
    """Return one white component, with scales that span the contrasts of natural patches."""
    weights, roots = np.full((copies, 1), 1 / copies), np.eye(dimension)[None]
    return Components(weights, roots, *_scale_grid(np.zeros(1), np.full(1, 2.5), scales))


def split(mixture: Components, size: int, rng: np.random.Generator) -> Components:
    """Split the heaviest components until there are `size`, and jolt each one's covariance."""
    masses, children = mixture.weights.sum(axis=0), np.ones(len(mixture.covariances), int)
    for _ in range(size - len(children)):
        children[np.argmax(masses / children)] += 1
    parents = np.repeat(np.arange(len(children)), children)

    dimension = mixture.covariances.shape[1]
    noise = rng.standard_normal((size, dimension, dimension)) * min(SPLIT / dimension, 0.1)
    jolted = mixture.roots[parents] @ (np.eye(dimension) + noise)

    # A child covers a narrower range of contrast than its ancestors, whose scales would lie idle.
    log_scales, shares = np.log(mixture.scales), mixture.scale_weights
    centres = np.sum(shares * log_scales, axis=1)
    spreads = np.sqrt(np.sum(shares * (log_scales - centres[:, None]) ** 2, axis=1))
    scales = _scale_grid(centres[parents], np.maximum(spreads, 0.1)[parents], shares.shape[1])
    return Components((mixture.weights / children)[:, parents], _roots(jolted @ jolted.mT), *scales)


def _roots(covariances: Array) -> Array:
    floors = (_RELATIVE_FLOOR * covariances + _FLOOR) * np.eye(covariances.shape[1])
    return np.linalg.cholesky(covariances + floors).astype(np.float32)


def _scale_grid(centres: Array, spreads: Array, count: int) -> tuple[Array, Array]:
    """Return (K, count) scales and weights that stand for log-normal distributions."""
    grid = 2.5 * (2 * np.arange(count) + 1 - count) / count
    weights = np.exp(-(grid**2) / 2)
    scales = np.exp(centres[:, None] + spreads[:, None] * grid)
    return scales, np.tile(weights / weights.sum(), (len(centres), 1))


class _Averages:
    """The running sufficient statistics."""

    def __init__(self) -> None:
        self._values: dict[str, Array] = {}

    def update(self, old: Components, white: Array, given: Assignments, step: float) -> Components:
        """Take in a batch, and maximise over the scales and then over the covariances."""

        def averaged(name: str, value: NDArray[Any]) -> Array:
            self._values[name] = step * value + (1 - step) * self._values.get(name, value)
            return self._values[name]

        def totals(values: Array) -> Array:
            return np.column_stack([np.bincount(given.component, v, size) for v in values.T])

        (copies, size), dimension = old.weights.shape, white.shape[1]
        cells = given.copy * size + given.component
        counts = averaged("counts", np.bincount(cells, given.share, copies * size))
        counts = counts.reshape(copies, size)

        new, pulls = old, given.share / old.scales[given.component, 0]
        if old.scales.shape[1] > 1:
            offsets, slopes = (table[given.component] for table in old.scale_terms)
            shares = offsets + slopes * given.form[:, None]
            shares = np.exp(shares - shares.max(axis=1, keepdims=True))
            shares *= (given.share / shares.sum(axis=1))[:, None]
            masses = averaged("masses", totals(shares)) + _PSEUDO_COUNT
            squares = averaged("squares", totals(shares * given.form[:, None] / dimension))
            scales = np.maximum((squares + _PSEUDO_COUNT * old.scales) / masses, _FLOOR)
            new = replace(old, scales=scales, scale_weights=masses / masses.sum(1, keepdims=True))
            pulls = np.sum(shares / scales[given.component], axis=1)

        inertia = _INERTIA * dimension
        scatters = averaged("scatters", _scatters(old, white, given, pulls))
        covariances = scatters + inertia * old.covariances
        covariances /= (counts.sum(axis=0) + inertia)[:, None, None]
        counts = counts + _PSEUDO_COUNT
        return replace(new, weights=counts / counts.sum(), roots=_roots(covariances))


def _scatters(mixture: Components, white: Array, given: Assignments, pulls: Array) -> Array:
    """Return Σ pull · (T y)(T y)ᵀ over each component's points."""
    signs, orders = mixture.symmetries
    reordered = np.stack([white.take(order, axis=1) for order in orders])
    mirrors, transposes = np.divmod(given.copy, len(orders))
    lengths = np.sqrt(pulls, dtype=np.float32)
    ends = np.cumsum(np.bincount(given.component, minlength=len(mixture.covariances)))
    scatters = np.empty(mixture.covariances.shape)
    for k, own in enumerate(np.split(np.argsort(given.component), ends[:-1])):
        rows = reordered[transposes[own], given.row[own]] * lengths[own, None]
        if len(signs) > 1:
            rows *= signs[mirrors[own]]
        scatters[k] = rows.T @ rows
    return scatters
