"""One gradient of the MCGSM, against the same gradient in plain NumPy."""

from functools import partial
from time import process_time

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.special import softmax
from threadpoolctl import threadpool_limits

from baselines.densities.base import Array
from baselines.densities.mcgsm.conditional import Parameters, mean_and_gradient, packed
from baselines.densities.mcgsm.training import Settings, fit_conditional
from benchmarks.subjects import Rows, photographs, timed

POINTS, NEIGHBOURS = 100_000, 24
SETTINGS = Settings(components=8, scales=4, features=32, epochs=2, iterations=0)


def numpy_gradient(parameters: Parameters, points: Array) -> Parameters:
    """Return the gradient of the mean log-density, by whole-array operations in `points`' dtype."""
    eta, alpha, beta, features, predictors = (array.astype(points.dtype) for array in parameters)
    x, y, precisions = points[:-1], points[-1], np.exp(alpha)[..., None]
    responses, residuals = features @ x, y - predictors @ x
    squares = responses**2
    energies = precisions * (beta**2 @ squares)[:, None] / 2
    errors = precisions * residuals[:, None] ** 2 / 2
    gates = eta[..., None] - energies
    posteriors = softmax(gates + alpha[..., None] / 2 - errors, axis=(0, 1))
    excess = posteriors - softmax(gates, axis=(0, 1))
    pull = (excess * precisions).sum(axis=1)
    sums = (
        excess.sum(axis=2),
        (posteriors * (0.5 - errors) - excess * energies).sum(axis=2),
        -beta * (pull @ squares.T),
        -(responses * (beta.T**2 @ pull)) @ x.T,
        ((posteriors * precisions).sum(axis=1) * residuals) @ x.T,
    )
    return Parameters(*(total / len(y) for total in sums))


def measure() -> Rows:
    """Take the CPU time of both in float32 on one thread, for a briefly trained model."""
    rng, image = np.random.default_rng(0), photographs()[0]
    windows = sliding_window_view(image + rng.random(image.shape), (4, 7)).reshape(-1, 28)
    points = rng.choice(windows, POINTS, replace=False).T[: NEIGHBOURS + 1]
    with threadpool_limits(1):
        model = fit_conditional(points, points, SETTINGS, rng)
        centred = packed(points, model.mean)
        fused = partial(mean_and_gradient, model.parameters, centred, 0, POINTS)
        seconds, (_, ours) = timed(fused, at_least=1, clock=process_time)
        plain = partial(numpy_gradient, model.parameters, centred[:, :POINTS].copy())
        numpy_seconds, theirs = timed(plain, at_least=1, clock=process_time)
    expected = np.concatenate([*theirs], axis=None)
    error = np.linalg.norm(np.concatenate([*ours], axis=None) - expected) / np.linalg.norm(expected)
    return [{"seconds": seconds, "numpy_seconds": numpy_seconds, "difference": error}]
