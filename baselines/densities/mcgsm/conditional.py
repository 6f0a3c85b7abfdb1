"""The density of one pixel y given its neighbours x.

    gate      p(c, s | x) ∝ exp(η_cs − ½ e^α_cs Σᵢ β_ci² (bᵢᵀx)²)
    expert    y | x, c, s ~ N(a_cᵀx, e^−α_cs)

Points are the columns of a (D + 1, N) array: the D neighbours, and then the pixel.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from baselines.densities.base import Array
from baselines.densities.mcgsm.kernel import BLOCK, CHUNK, evaluate

#: So many points are worth a call, and still fit in the cache.
BATCH = 4096


@dataclass(frozen=True, eq=False)
class Parameters:
    """An MCGSM of C components, S scales and F features, or a gradient in its parameters."""

    log_priors: Array  #: η, (C, S)
    log_precisions: Array  #: α, (C, S)
    weights: Array  #: β, (C, F)
    features: Array  #: b, (F, D)
    predictors: Array  #: a, (C, D)

    def __iter__(self) -> Iterator[Array]:
        return iter(vars(self).values())


@dataclass(frozen=True, eq=False)
class Conditional:
    """An MCGSM of points from which the (D + 1,) `mean` is taken."""

    parameters: Parameters
    mean: Array

    def log_density(self, points: Array) -> Array:
        """Return log p(y | x) of each point, in nats."""
        return log_density(self.parameters, packed(points, self.mean), points.shape[1])

    def log_density_and_slopes(self, points: Array) -> tuple[Array, Array]:
        """Return log p(y | x) of each point, and its (D + 1, N) derivatives in x and y."""
        count, slopes = points.shape[1], packed(points, self.mean)
        values, _ = _evaluate(self.parameters, slopes, 0, count, point_slopes=True)
        return values, slopes[:, :count]

    def sample(self, neighbours: Array, rng: np.random.Generator) -> Array:
        """Draw a pixel for each column of the (D, N) `neighbours`."""
        log_priors, log_precisions, weights, features, predictors = self.parameters
        x, columns = neighbours - self.mean[:-1, None], np.arange(neighbours.shape[1])
        energies = weights**2 @ (features @ x) ** 2 / 2
        gates = log_priors[..., None] - np.exp(log_precisions)[..., None] * energies[:, None]
        gates = gates.reshape(log_priors.size, -1)
        # The floor keeps exp out of its slow underflow.
        ladder = np.exp(np.maximum(gates - gates.max(axis=0), -100)).cumsum(axis=0)
        expert = (ladder < rng.random(len(columns)) * ladder[-1]).sum(axis=0)
        noise = rng.standard_normal(len(columns)) * np.exp(-log_precisions / 2).flat[expert]
        return self.mean[-1] + (predictors @ x)[expert // log_priors.shape[1], columns] + noise


def packed(points: Array, mean: Array) -> Array:
    """Return `points` less their `mean`, as the kernel reads them: float32, in whole chunks."""
    count = points.shape[1]
    result = np.empty((len(points), _rounded_up(count, CHUNK)), np.float32)
    np.subtract(points, mean[:, None].astype(np.result_type(points, np.float32)), result[:, :count])
    result[:, count:] = 0
    return result


def log_density(parameters: Parameters, points: Array, count: int) -> Array:
    """Return log p(y | x) of the first `count` of the `packed` points."""
    return _evaluate(parameters, points, 0, count)[0]


def mean_and_gradient(
    parameters: Parameters, points: Array, start: int, stop: int
) -> tuple[float, Parameters]:
    """Return the mean log-density of a range of the `packed` points, and its gradient.

    The range must start at a multiple of CHUNK.
    """
    values, (filters, gains, experts) = _evaluate(parameters, points, start, stop, learning=True)
    (components, features), inputs = parameters.weights.shape, len(points) - 1
    log_priors, log_precisions = experts
    return float(values.mean(dtype=float)), Parameters(
        log_priors,
        log_precisions,
        gains[:components, :features] * parameters.weights,
        filters[:features, :inputs],
        -filters[gains.shape[1] :][:components, :inputs],
    )


def _evaluate(
    parameters: Parameters,
    points: Array,
    start: int,
    stop: int,
    learning: bool = False,
    point_slopes: bool = False,
) -> tuple[Array, list[Array]]:
    """Run the kernel. Return the log-densities and, if `learning`, the slopes of their mean."""
    log_priors, log_precisions, weights, features, predictors = parameters
    components, inputs = predictors.shape
    if len(points) != inputs + 1 or start % CHUNK or _rounded_up(stop, CHUNK) > points.shape[1]:
        raise ValueError("the points are not packed for this model")  # The kernel checks nothing.
    gains = np.zeros([_rounded_up(side, BLOCK) for side in weights.shape], np.float32)
    gains[:components, : len(features)] = weights**2 / 2
    filters = np.zeros((sum(gains.shape), _rounded_up(inputs + 1, BLOCK)), np.float32)
    filters[: len(features), :inputs] = features
    residuals = filters[gains.shape[1] :][:components]
    residuals[:, :inputs], residuals[:, inputs] = -predictors, 1
    table = np.array([log_priors, log_precisions / 2, np.exp(log_precisions)], np.float32)

    values = np.empty((1, _rounded_up(stop - start, CHUNK)), np.float32)
    gradient = np.empty(learning * (filters.size + gains.size + table[:2].size))
    evaluate(points, start, stop, filters, gains, table, values, gradient, point_slopes)
    slopes = unflattened(gradient / (stop - start), [filters, gains, table[:2]]) if learning else []
    return values[0, : stop - start], slopes


def unflattened(vector: Array, like: Iterable[Array]) -> list[Array]:
    """Cut `vector` into arrays with the shapes of those in `like`."""
    arrays, start = [], 0
    for array in like:
        arrays.append(vector[start : start + array.size].reshape(array.shape))
        start += array.size
    return arrays


def _rounded_up(count: int, unit: int) -> int:
    return -(-count // unit) * unit
