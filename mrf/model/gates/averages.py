"""The energy of many cliques under a gated field, and its gradient in the parameters."""

import numba
import numpy as np
from numpy.typing import NDArray

from mrf.model.batches import CliqueAverages, Cliques
from mrf.simd.compilation import kernel
from mrf.threads import run_tasks

Matrix = NDArray[np.float32]

# A block's arrays stay in cache between the steps, and its products are still efficient.
_VALUES_A_BLOCK, _FEWEST_CLIQUES = 2**17, 512
# Each task sums into arrays of its own. Their number is fixed, so threads do not change a sum.
_TASKS = 4
# Keeps the odds clear of subnormal numbers, which are slow.
_LOWEST_LOG_ODDS = -40
# Nearly all of a clique's states are less likely than this. The gradients leave those out.
_NEGLIGIBLE = 1e-5


@kernel(*[numba.float32[:, ::1]] * 5)
def _weigh(
    chances: Matrix, precisions: Matrix, squared: Matrix, squares: Matrix, stiffness: Matrix
) -> None:
    """Add chancesᵀ squared to `squares`, and chances × precisions to `stiffness`."""
    for clique in range(len(chances)):
        source, target = squared[clique], stiffness[clique]
        for state in range(len(precisions)):
            chance = chances[clique, state]
            if chance > _NEGLIGIBLE:
                sums, row = squares[state], precisions[state]
                for i in range(source.size):
                    sums[i] += chance * source[i]
                for i in range(source.size):
                    target[i] += chance * row[i]


def average_gates(
    bank: NDArray[np.float64],
    state_precisions: NDArray[np.float64],
    log_weights: NDArray[np.float64],
    cliques: Cliques,
    threads: int,
    energy_only: bool,
) -> CliqueAverages:
    """Return the sufficient statistics over each batch, or just its log-potentials."""
    filters = bank.reshape(len(bank), -1).astype(np.float32)
    precisions, heights = state_precisions.astype(np.float32), log_weights.astype(np.float32)
    slopes = np.ascontiguousarray(precisions.T / -2)
    batches, length = cliques.corners.shape
    block = max(_VALUES_A_BLOCK // max(heights.size, *filters.shape), _FEWEST_CLIQUES)
    together, span = max(block // length, 1), min(length, block)
    counts, log_potentials = np.zeros((batches, 1, heights.size)), np.zeros(batches)
    sums = 0 if energy_only else _TASKS
    gradients, squares = (np.zeros((sums, *a.shape), np.float32) for a in (filters, precisions))

    def add_block(these: slice, part: slice, index: int) -> None:
        corners, strides = (array[these, part] for array in cliques[1:])
        taps = Cliques(cliques.pixels, corners, strides).matrix(bank.shape[1])
        responses = taps @ filters.T
        squared = responses * responses
        odds = squared @ slopes
        odds += heights
        highest = odds.max(axis=1, keepdims=True)
        odds -= highest
        np.exp(np.maximum(odds, _LOWEST_LOG_ODDS, out=odds), out=odds)
        totals = odds.sum(axis=1, keepdims=True)
        logs = (highest + np.log(totals)).reshape(corners.shape)
        log_potentials[these] += logs.sum(axis=1, dtype=float)
        if not energy_only:
            odds *= 1 / totals
            counts[these, 0] += odds.reshape(*corners.shape, -1).sum(axis=1)
            stiffness = np.zeros_like(responses)
            _weigh(odds, precisions, squared, squares[index], stiffness)
            gradients[index] -= (stiffness * responses).T @ taps

    def task(index: int, _: int) -> None:
        for first in range(index * together, batches, _TASKS * together):
            for start in range(0, length, span):
                add_block(slice(first, first + together), slice(start, start + span), index)

    run_tasks(task, _TASKS, threads)
    gradient, square = (
        part.sum(axis=0).astype(float) / cliques.corners.size for part in (gradients, squares)
    )
    return CliqueAverages(counts / length, gradient.reshape(1, *bank.shape), log_potentials, square)
