"""The energy of many cliques under a Field of Experts, and its gradient in the parameters."""

from typing import NamedTuple

import numba
import numpy as np
from numpy.typing import NDArray

from mrf.model.batches import CliqueAverages, Cliques, all_cliques
from mrf.model.experts.scales import SCALE_TABLE_TYPE, ScaleTable, weigh_scales
from mrf.simd.compilation import inline, kernel
from mrf.simd.functions import log
from mrf.simd.products import add_4x4, assign_4x4, whole_blocks
from mrf.simd.vectors import LANES, broadcast, fma, load, load_at, store, sum_lanes, vector_array
from mrf.threads import run_tasks

# Vectors of cliques that are gathered at a time. They stay in the first-level cache.
_GROUP = 8


class _Scratch(NamedTuple):
    """A group of cliques, and a batch's sums, with a lane as the last axis."""

    taps: NDArray[np.float32]
    present: NDArray[np.float32]
    slopes: NDArray[np.float32]
    odds: NDArray[np.float32]
    counts: NDArray[np.float32]
    gradients: NDArray[np.float32]


def _scratch(experts: int, area: int, scales: int) -> _Scratch:
    shapes = (
        (_GROUP, area),
        (_GROUP,),
        (_GROUP, experts),
        (scales,),
        (experts, scales),
        (experts, area),
    )
    return _Scratch(*(vector_array(*shape) for shape in shapes))


@inline
def _gather(
    cliques: Cliques, batch: int, start: int, size: int, work: _Scratch, group: int
) -> None:
    """Copy the cliques from `start` on into the lanes of one vector of the group."""
    pixels, corners, strides = cliques
    lanes, neighbours = min(LANES, corners.shape[1] - start), 0
    for lane in range(LANES):
        work.present[group, lane] = lane < lanes
    for lane in range(lanes):
        neighbours += corners[batch, start + lane] == corners[batch, start] + lane
    # Cliques that lie side by side fill a whole vector with one load.
    for lane in range(1 if neighbours == LANES else lanes):
        for row in range(size):
            first = corners[batch, start + lane] + row * strides[batch, start + lane]
            for column in range(size):
                tap = row * size + column
                if neighbours == LANES:
                    store(
                        work.taps, group * work.taps.shape[1] + tap, load_at(pixels, first + column)
                    )
                else:
                    work.taps[group, numba.uintp(tap), lane] = pixels[numba.uintp(first + column)]


@inline
def _weigh(scales: ScaleTable, work: _Scratch, group: int, energy_only: bool) -> float:
    """Turn one vector's responses into slopes of log φ, count its scales, and return Σ log φ."""
    present, log_potential = load(work.present, group), broadcast(0)
    for expert in range(len(scales.heights)):
        response = load(work.slopes, group * work.slopes.shape[1] + expert)
        total = weigh_scales(scales, expert, response, work.odds)
        tail = response * response * (scales.tail_precisions[expert] / 2)
        log_potential += log(total) + scales.log_factors[expert] - tail
        if not energy_only:
            normaliser, precision = present / total, broadcast(0)
            for k in range(len(work.odds)):
                share, index = load(work.odds, k) * normaliser, expert * len(work.odds) + k
                store(work.counts, index, load(work.counts, index) + share)
                precision = fma(share, scales.precisions[k], precision)
            store(work.slopes, group * work.slopes.shape[1] + expert, precision * response * -1)
    return sum_lanes(log_potential * present)


@inline
def _collect_lanes(vectors: NDArray[np.float32], sums: NDArray[np.float64]) -> None:
    rows, columns = sums.shape
    for row in range(rows):
        for column in range(columns):
            sums[row, column] = sum_lanes(load(vectors, row * columns + column))
            store(vectors, row * columns + column, broadcast(0))


@kernel(
    numba.typeof(all_cliques(np.zeros((1, 2, 2)), 1, "free")),
    SCALE_TABLE_TYPE,
    numba.typeof(_scratch(1, 1, 1)),
    numba.typeof(CliqueAverages(np.zeros((1, 1, 1)), np.zeros((1, 1, 1)), np.zeros(1))),
    *(numba.float32[::1], numba.intp, numba.boolean, numba.intp, numba.intp),
)
def _sum_cliques(
    cliques: Cliques,
    scales: ScaleTable,
    work: _Scratch,
    sums: CliqueAverages,
    filters: NDArray[np.float32],
    size: int,
    energy_only: bool,
    first_batch: int,
    batch_step: int,
) -> None:
    experts, area, _ = work.gradients.shape
    taps, slopes = work.taps, work.slopes
    for batch in range(first_batch, len(cliques.corners), batch_step):
        for first in range(0, cliques.corners.shape[1], _GROUP * LANES):
            for group in range(_GROUP):
                _gather(cliques, batch, first + group * LANES, size, work, group)
            for expert in range(0, experts, 4):
                for group in range(0, _GROUP, 4):
                    responses = (slopes, group * experts + expert, 1, experts)
                    assign_4x4(
                        responses,
                        (filters, expert * area, area, 1),
                        (taps, group * area, area, 1),
                        area,
                    )
            for group in range(_GROUP):
                sums.log_potentials[batch] += _weigh(scales, work, group, energy_only)
            for expert in range(0, 0 if energy_only else experts, 4):
                for tap in range(0, area, 4):
                    block = (work.gradients, expert * area + tap, area, 1)
                    add_4x4(block, (slopes, expert, 1, experts), (taps, tap, 1, area), _GROUP)
        if not energy_only:
            _collect_lanes(work.counts, sums.responsibilities[batch])
            _collect_lanes(work.gradients, sums.filter_gradients[batch])


def average_experts(
    bank: NDArray[np.float64], table: ScaleTable, cliques: Cliques, threads: int, energy_only: bool
) -> CliqueAverages:
    """Return the sufficient statistics over each batch, or just its log-potentials."""
    (count, size, _), scales = bank.shape, table.precisions.size
    batches, length = cliques.corners.shape
    experts, area = whole_blocks(count), whole_blocks(size**2)
    filters = np.zeros((experts, area), np.float32)
    filters[:count, : size**2] = bank.reshape(count, -1)
    sums = CliqueAverages(
        np.zeros((batches, experts, scales)), np.zeros((batches, experts, area)), np.zeros(batches)
    )

    def task(index: int, _: int) -> None:
        work = _scratch(experts, area, scales)
        _sum_cliques(cliques, table, work, sums, filters.ravel(), size, energy_only, index, threads)

    run_tasks(task, min(threads, batches), threads)
    gradients = sums.filter_gradients[:, :count, : size**2].reshape(batches, count, size, size)
    return CliqueAverages(
        sums.responsibilities[:, :count] / length, gradients / length, sums.log_potentials
    )
