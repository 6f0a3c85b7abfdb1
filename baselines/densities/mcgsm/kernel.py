"""The MCGSM's log-density and its gradients, in one pass over the points.

Each lane holds one point. A chunk of points goes through all the steps while it is in cache:

    responses = filters @ points          the features' responses, then the experts' residuals
    energies  = gains @ responses²        one for each component
    log p     = logsumexp(gate + expert) − logsumexp(gate)

and then back through the same steps. Arrays are (rows, DEPTH) vectors, and every side of a matrix
is a multiple of BLOCK, so that the products keep BLOCK × BLOCK sums in registers.
"""

import math
from typing import Any

import numpy as np
from numba import boolean, float32, float64, intp

from mrf.simd.compilation import allocator, inline, kernel, subroutine
from mrf.simd.functions import exp2, log
from mrf.simd.products import block_product
from mrf.simd.vectors import (
    LANES,
    broadcast,
    fma,
    if_less,
    load,
    load_at,
    maximum,
    store,
    sum_lanes,
)

BLOCK = 4
DEPTH = 8
CHUNK = DEPTH * LANES

_LOG2_E = math.log2(math.e)
_LOG_ROOT_TWO_PI = math.log(2 * math.pi) / 2
_LANE_NUMBERS = np.arange(LANES, dtype=np.float32)

_assign = block_product(BLOCK, BLOCK, "=")
_add = block_product(BLOCK, BLOCK, "+=")


@allocator
def _zeros(count: int) -> Any:
    buffer = np.zeros((count + 1) * LANES, np.float32)
    start = -np.intp(buffer.ctypes.data) % (4 * LANES) // 4
    return buffer[start : start + count * LANES].reshape(count, LANES)


@subroutine
def _multiply(result: Any, matrix: Any, rows: int, columns: int, steps: Any, vectors: Any) -> None:
    """Set `result` to matrix @ vectors. The flat matrix has these `steps` down and across."""
    for row in range(0, rows, BLOCK):
        for k in range(0, DEPTH, BLOCK):
            left = (matrix, row * steps[0], steps[0], steps[1])
            _assign((result, row * DEPTH + k, DEPTH, 1), left, (vectors, k, 1, DEPTH), columns)


@subroutine
def _add_outer(sums: Any, left: Any, rows: int, right: Any, columns: int) -> None:
    """Add left @ right.T to `sums`, lane by lane."""
    for row in range(0, rows, BLOCK):
        for column in range(0, columns, BLOCK):
            target = (sums, row * columns + column, columns, 1)
            _add(target, (left, row * DEPTH, DEPTH, 1), (right, column * DEPTH, DEPTH, 1), DEPTH)


@subroutine
def _total(result: Any, sums: Any) -> None:
    for index in range(result.size):
        result[index] = sum_lanes(load(sums, index))


@inline
def _mix(table: Any, energies: Any, residuals: Any, k: int, gates: Any, joints: Any) -> Any:
    """Fill in the prior and posterior weights of the experts. Return log p, and their two sums."""
    components, scales = table.shape[1:]
    top = broadcast(-np.inf)
    for c in range(components):
        energy = load(energies, c * DEPTH + k)
        for s in range(scales):
            gate = fma(-table[2, c, s], energy, table[0, c, s])
            store(gates, c * scales + s, gate)
            top = maximum(top, gate)
    gate_sum, peak = broadcast(0), broadcast(-np.inf)
    for c in range(components):
        residual = load(residuals, c * DEPTH + k)
        error = residual * residual * 0.5
        for s in range(scales):
            gate = load(gates, c * scales + s) - top
            joint = gate + fma(-table[2, c, s], error, table[1, c, s])
            weight = exp2(gate * _LOG2_E)
            store(gates, c * scales + s, weight)
            store(joints, c * scales + s, joint)
            gate_sum, peak = gate_sum + weight, maximum(peak, joint)
    joint_sum = broadcast(0)
    for expert in range(components * scales):
        weight = exp2((load(joints, expert) - peak) * _LOG2_E)
        store(joints, expert, weight)
        joint_sum += weight
    return peak + log(joint_sum / gate_sum) - _LOG_ROOT_TWO_PI, gate_sum, joint_sum


@inline
def _unmix(
    table: Any, energies: Any, residuals: Any, k: int, priors: Any, posteriors: Any, sums: Any
) -> None:
    """Replace energies and residuals by their slopes, and add those of η and α to `sums`.

    The `priors` and `posteriors` are each the weights and the factor that normalises them.
    """
    components, scales = table.shape[1:]
    for c in range(components):
        energy, residual = load(energies, c * DEPTH + k), load(residuals, c * DEPTH + k)
        error = residual * residual * 0.5
        energy_slope, precision = broadcast(0), broadcast(0)
        for s in range(scales):
            expert = c * scales + s
            posterior = load(posteriors[0], expert) * posteriors[1]
            excess = posterior - load(priors[0], expert) * priors[1]
            slope = fma(-table[2, c, s], fma(excess, energy, posterior * error), posterior * 0.5)
            store(sums, expert, load(sums, expert) + excess)
            expert += components * scales
            store(sums, expert, load(sums, expert) + slope)
            energy_slope = fma(-table[2, c, s], excess, energy_slope)
            precision = fma(-table[2, c, s], posterior, precision)
        store(energies, c * DEPTH + k, energy_slope)
        store(residuals, c * DEPTH + k, precision * residual)


_MATRIX = float32[:, ::1]


@kernel(
    _MATRIX, intp, intp, _MATRIX, _MATRIX, float32[:, :, ::1], _MATRIX, float64[::1], boolean
)  # fmt: skip
def evaluate(
    points: Any,
    start: int,
    stop: int,
    filters: Any,
    gains: Any,
    table: Any,
    values: Any,
    gradient: Any,
    point_slopes: bool,
) -> None:
    """Evaluate the columns `start` to `stop` of `points`, whose width is a multiple of CHUNK.

    `table` holds η, α/2 and e^α of each expert, and `values` gets each point's log-density.
    Unless `gradient` is empty, it gets the slopes of their sum in `filters`, `gains`, η and α.
    If `point_slopes`, each point is instead replaced by the slope of its log-density.
    """
    (rows, inputs), (components, features), experts = filters.shape, gains.shape, table[0].size
    flat_filters, flat_gains = filters.ravel(), gains.ravel()
    chunk, responses = _zeros(inputs * DEPTH), _zeros(rows * DEPTH)
    residuals = responses[features * DEPTH :]
    squares, energies = _zeros(features * DEPTH), _zeros(components * DEPTH)
    gates, joints, expert_sums = _zeros(experts), _zeros(experts), _zeros(2 * experts)
    learning = gradient.size > 0
    filter_sums, gain_sums = _zeros(learning * filters.size), _zeros(learning * gains.size)
    width = points.shape[1] // LANES

    for first in range(start // LANES, (stop + LANES - 1) // LANES, DEPTH):
        for row in range(len(points)):
            for k in range(DEPTH):
                store(chunk, row * DEPTH + k, load(points, row * width + first + k))
        _multiply(responses, flat_filters, rows, inputs, (inputs, 1), chunk)
        for index in range(features * DEPTH):
            store(squares, index, load(responses, index) * load(responses, index))
        _multiply(energies, flat_gains, components, features, (features, 1), squares)
        for k in range(DEPTH):
            value, gate_sum, joint_sum = _mix(table, energies, residuals, k, gates, joints)
            store(values, first - start // LANES + k, value)
            if learning or point_slopes:
                counts = if_less(load_at(_LANE_NUMBERS, 0), stop - (first + k) * LANES, 1, 0)
                priors, posteriors = (gates, counts / gate_sum), (joints, counts / joint_sum)
                _unmix(table, energies, residuals, k, priors, posteriors, expert_sums)
        if not (learning or point_slopes):
            continue
        if learning:
            _add_outer(gain_sums, energies, components, squares, features)
        _multiply(squares, flat_gains, features, components, (1, features), energies)
        for index in range(features * DEPTH):
            store(responses, index, load(responses, index) * load(squares, index) * 2)
        if learning:
            _add_outer(filter_sums, responses, rows, chunk, inputs)
        else:
            _multiply(chunk, flat_filters, inputs, rows, (1, inputs), responses)
            for row in range(len(points)):
                for k in range(DEPTH):
                    store(points, row * width + first + k, load(chunk, row * DEPTH + k))
    if learning:
        _total(gradient[: filters.size], filter_sums)
        _total(gradient[filters.size : -2 * experts], gain_sums)
        _total(gradient[-2 * experts :], expert_sums)
