"""Maximum likelihood for one conditional: whiten, approach by Adam, and finish by L-BFGS."""

import logging
from dataclasses import dataclass, fields
from typing import Any, NamedTuple, Self

import numpy as np
from scipy.optimize import minimize

from baselines.densities.base import Array
from baselines.densities.mcgsm.conditional import (
    Conditional,
    Parameters,
    log_density,
    mean_and_gradient,
    packed,
    unflattened,
)
from mrf.errors import InputError

logger = logging.getLogger(__name__)

#: The share of the training data that is held back, to tell when to stop.
HELD_BACK = 0.1

_BATCH = 2048
_RATE = 0.015
_CHECK_EVERY = 10
_PATIENCE = 3
_WHITENING_POINTS = 50_000


@dataclass(frozen=True)
class Settings:
    """The size of a conditional, and the effort that goes into fitting it."""

    reach: int = 3  #: The neighbours are this near: 3 gives the 24 of a 7×4 window.
    components: int = 8
    scales: int = 4
    features: int = 32
    pixels: int = 200_000  #: The most pixels to train on.
    epochs: int = 10  #: Adam's passes over them.
    iterations: int = 100  #: The most steps of L-BFGS.

    def __post_init__(self) -> None:
        for field in fields(self):
            value, least = getattr(self, field.name), field.name not in ("epochs", "iterations")
            if not isinstance(value, int) or value < least:
                raise InputError(
                    f"{field.name} must be a whole number of {least:d} or more, not {value!r}"
                )


class Whitening(NamedTuple):
    """The map x ↦ `matrix` x, y ↦ (y − `prediction`ᵀx) / `spread`, of points less their `mean`."""

    mean: Array
    matrix: Array
    prediction: Array
    spread: float

    @classmethod
    def of(cls, points: Array) -> Self:
        """Return the map that gives `points` unit covariance, with the weakest direction first."""
        mean = points.mean(axis=1, dtype=float)
        centred = points - mean[:, None]
        covariance = centred @ centred.T / points.shape[1]
        spectrum = np.linalg.eigvalsh(covariance)
        if not spectrum[0] > 1e-12 * spectrum[-1]:
            raise InputError(
                "the training pixels are too few, or some are exact functions of their neighbours: "
                "give more images, and add noise to quantised ones"
            )
        variances, axes = np.linalg.eigh(covariance[:-1, :-1])
        matrix = (axes / np.sqrt(variances)).T
        prediction = matrix.T @ matrix @ covariance[:-1, -1]
        spread = np.sqrt(covariance[-1, -1] - prediction @ covariance[:-1, -1])
        return cls(mean, matrix, prediction, float(spread))

    def apply(self, points: Array) -> Array:
        """Return the whitened points, `packed`."""
        transform = np.zeros((len(points), len(points)), np.float32)
        transform[:-1, :-1] = self.matrix
        transform[-1] = np.append(-self.prediction, 1) / self.spread
        return transform @ packed(points, self.mean)

    def undo(self, white: Parameters) -> Conditional:
        """Return the same density, for points that are not whitened.

        Every expert widens by `spread`, which is what the log-Jacobian −log(spread) amounts to.
        The gate shares the experts' precisions, so its weights make up for that.
        """
        parameters = Parameters(
            white.log_priors,
            white.log_precisions - 2 * np.log(self.spread),
            white.weights * self.spread,
            white.features @ self.matrix,
            self.prediction + self.spread * white.predictors @ self.matrix,
        )
        return Conditional(parameters, self.mean)


def hold_back(items: Any) -> tuple[Any, Any]:
    """Split an array's rows, or a list, into those to train on and the last tenth."""
    if len(items) < 2:
        raise InputError("there is too little training data to hold some of it back")
    kept = int((1 - HELD_BACK) * len(items))
    return items[:kept], items[kept:]


def fit_conditional(
    points: Array, held_back: Array, settings: Settings, rng: np.random.Generator
) -> Conditional:
    """Fit p(y | x) to (D + 1, N) `points` in random order, stopping early by `held_back`."""
    if not (points.size and held_back.size):
        raise InputError("there are no pixels to train on, or none to hold back")
    whitening = Whitening.of(points[:, :: 1 + points.shape[1] // _WHITENING_POINTS])
    start = _initial(whitening, settings, rng)
    count, white, white_held_back = points.shape[1], *map(whitening.apply, (points, held_back))

    def parameters(vector: Array) -> Parameters:
        return Parameters(*unflattened(vector, start))

    def loss(vector: Array, first: int = 0, stop: int = count) -> tuple[float, Array]:
        mean, gradient = mean_and_gradient(parameters(vector), white, first, stop)
        return -mean, -np.concatenate([*gradient], axis=None)

    def score(vector: Array) -> float:
        values = log_density(parameters(vector), white_held_back, held_back.shape[1])
        return float(values.mean(dtype=float) - np.log(whitening.spread))

    vector = _adam(loss, np.concatenate([*start], axis=None), count, settings.epochs, rng)
    vector = _lbfgs(loss, vector, score, settings.iterations)
    return whitening.undo(parameters(vector))


def _initial(whitening: Whitening, settings: Settings, rng: np.random.Generator) -> Parameters:
    components, scales, features = settings.components, settings.scales, settings.features
    # Components start at different contrasts, each with a range of scales about its own.
    log_precisions = np.add.outer(np.linspace(0, 3, components), np.linspace(-1.5, 2, scales))
    # Features start on the fine detail, which tells contrast, and nearly blind to the mean level.
    emphasis = np.linalg.norm(whitening.matrix, axis=1)
    directions = rng.standard_normal((features, len(emphasis))) * emphasis
    return Parameters(
        1.5 * log_precisions,
        log_precisions,
        rng.uniform(0.5, 1.5, (components, features)) * np.sqrt(3 / features),
        directions / np.linalg.norm(directions, axis=1, keepdims=True),
        0.05
        * rng.standard_normal((components, len(emphasis)))
        * emphasis
        / emphasis.max(initial=0),
    )


def _adam(loss: Any, vector: Array, count: int, epochs: int, rng: np.random.Generator) -> Array:
    """Take steps on batches, at a rate that falls to zero."""
    firsts = np.arange(max(count // _BATCH, 1)) * _BATCH
    order = rng.permuted(np.tile(firsts, (epochs, 1)), axis=1).ravel()
    mean, square = np.zeros((2, len(vector)))
    for step, first in enumerate(order.tolist(), 1):
        gradient = loss(vector, first, min(first + _BATCH, count))[1]
        mean += 0.1 * (gradient - mean)
        square += max(0.01, 1 / step) * (gradient**2 - square)
        vector = vector - _RATE * (1 - step / len(order)) * mean / (np.sqrt(square) + 1e-8)
    return vector


def _lbfgs(loss: Any, vector: Array, score: Any, iterations: int) -> Array:
    """Take steps on all the points, and return the iterate with the best held-back score."""
    checked, steps = [(score(vector), vector)], 0

    def best() -> int:
        return int(np.nanargmax([value for value, _ in checked]))

    def check(iterate: Array) -> None:
        nonlocal steps
        steps += 1
        if steps % _CHECK_EVERY == 0:
            checked.append((score(iterate), iterate))
            if len(checked) - best() > _PATIENCE:
                raise StopIteration

    if iterations:
        options = {"maxiter": iterations, "maxcor": 30, "ftol": 0, "gtol": 0}
        last = minimize(loss, vector, jac=True, method="L-BFGS-B", callback=check, options=options)
        checked.append((score(last.x), last.x))
    logger.info(
        "Held back: %.4f nats after Adam, and %.4f at the best of %d steps of L-BFGS",
        checked[0][0],
        checked[best()][0],
        steps,
    )
    return checked[best()][1]
