"""The tuned solver: exact block Gibbs on tiles, over-relaxed, across vector lanes and threads."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from mrf.model.base import Field
from mrf.model.batches import EPSILON
from mrf.sampling.solver import Evidence, Images
from mrf.simd.vectors import LANES
from mrf.threads import run_tasks, thread_count
from mrf.tiles.cells import Cells, Sweep
from mrf.tiles.step import Tiles, allocate_tiles

#: For chains whose mixing wide tiles would not help, and for cliques that make them costly.
NARROW_TILE = (96, 12)

# Enough tasks to balance the threads, and few enough that Python's share stays small.
_TASKS_A_THREAD = 8
# Besides its gutter, a cut slows the mixing of about this many pixels.
_PIXELS_LOST_TO_A_CUT = 4
# Not this processor's own number, which would then change the chain.
_WIDEST_LANES = 16
_LONG_RUN, _SWEEPS_A_WIDE_PAIR = 256, 8


@cache
def _cuts_that_fill_lanes(length: int, fewest: int, strips: int, margin: int) -> int:
    """Return into how many cells to cut each strip: shorter ones may leave fewer lanes idle."""
    lost = margin + _PIXELS_LOST_TO_A_CUT

    def cost(count: int) -> float:
        pitch = length / count
        return -(-strips * count // _WIDEST_LANES) * pitch / (1 - lost / pitch)

    return min(range(fewest, min(length // (2 * lost), fewest + 16) + 1), key=cost, default=fewest)


class TileSolver:
    """Updates narrow tiles that gutters as wide as the cliques' overlap make independent.

    A tile's cost a pixel grows with the square of its width and not at all with its length, so
    tiles are strips. Each sweep turns them by 90° and shifts them at random, which lets structure
    of either direction move and gives every pixel its turn.

    Parameters
    ----------
    threads : int, optional
        All usable cores by default. The result does not depend on it.
    tile : (length, width)
        The largest tile. An image without wrap-around that fits in one is drawn whole.
    relaxation : float in [0, 1)
        Adler's over-relaxation: a tile x with conditional mean μ moves to
        μ - a (x - μ) + √(1 - a²) noise. Every value is exact, and 0 is plain Gibbs.
    wide_tile : (length, width), optional
        A chain that runs long takes some sweeps with this tile. What holds it up is often a flat
        region, whose level the gutters of narrow tiles pin down.
    """

    def __init__(
        self,
        threads: int | None = None,
        tile: tuple[int, int] = (96, 16),
        relaxation: float = 0.5,
        wide_tile: tuple[int, int] | None = None,
    ) -> None:
        self.threads, self.tile, self.relaxation = thread_count(threads), tile, relaxation
        self.wide_tile = wide_tile or tile
        self._model: Field | None = None
        self._memory: dict[tuple[int, ...], Tiles] = {}

    def sweep(
        self,
        model: Field,
        images: Images,
        evidence: Evidence,
        toroidal: bool,
        rng: np.random.Generator,
        number: int,
        drift: Images | None = None,
    ) -> None:
        """See `Solver.sweep`."""
        if evidence.coupling is not None and len(evidence.coupling) > 1:
            # All the lanes of a vector share one stencil.
            parts = [np.broadcast_to(part, images.shape) for part in evidence[:2]]
            for index in range(len(images)):
                one = slice(index, index + 1)
                own = Evidence(parts[0][one], parts[1][one], evidence.coupling[one])
                self.sweep(
                    model,
                    images[one],
                    own,
                    toroidal,
                    rng,
                    number,
                    None if drift is None else drift[one],
                )
            return
        if model is not self._model:
            self._model, self._step = model, cache(model.tile_step)
        turned = bool(number % 2)
        step = self._step(turned)
        arrays = [
            images,
            np.broadcast_to(evidence.values, images.shape),
            np.broadcast_to(evidence.precision, images.shape),
            images[:0] if drift is None else drift,
        ]
        coupling = (
            np.zeros((0, 0), np.float32) if evidence.coupling is None else evidence.coupling[0]
        )
        if turned:
            arrays, coupling = [array.mT for array in arrays], coupling.T.copy()
        wide = number >= _LONG_RUN and number % _SWEEPS_A_WIDE_PAIR < 2
        tile = self.wide_tile if wide else self.tile
        cells = self._lay_cells(arrays[0].shape, tile, model, toroidal, rng)
        height, width = (
            int(np.diff(edges).max()) - model.overlap
            for edges in (cells.row_edges, cells.column_edges)
        )
        layout = height, width, model.size, model.stride
        images, values, precision, drifts = arrays
        relaxation = float(self.relaxation)
        sweep = Sweep(cells, images, values, precision, coupling, drifts, relaxation, EPSILON)
        total = len(cells.seeds)
        share = LANES * max(total // (LANES * _TASKS_A_THREAD * self.threads), 1)
        share = share if self.threads > 1 else total

        def task(index: int, worker: int) -> None:
            if (worker, *layout) not in self._memory:
                self._memory[worker, *layout] = allocate_tiles(*layout)
            step(
                self._memory[worker, *layout], sweep, index * share, min((index + 1) * share, total)
            )

        run_tasks(task, -(-total // share), self.threads)

    def _lay_cells(
        self,
        shape: tuple[int, ...],
        tile: tuple[int, int],
        model: Field,
        toroidal: bool,
        rng: np.random.Generator,
    ) -> Cells:
        """Lay the grid in units of the stride, so that every lane has its cliques in one place."""
        stride, margin = model.stride, model.overlap // model.stride
        lengths = shape[1] // stride, shape[2] // stride
        sides = [-(-side // stride) for side in tile]
        shifts = rng.integers(lengths, size=(shape[0], 2))
        edges: dict[int, NDArray[np.int64]] = {}
        total = shape[0]
        for axis in 1, 0:
            length, side = lengths[axis], sides[axis]
            if length <= max(side, margin) and not toroidal:
                shifts[:, axis] = 0
                edges[axis] = np.array([0, length + margin])
                continue
            count = min(-(-length // (side + margin)), length // (margin + 1))
            if axis == 0:
                count = _cuts_that_fill_lanes(stride * length, count, total, model.overlap)
            edges[axis] = np.arange(count + 1) * length // count
            total *= count
        seeds = rng.integers(2**32, size=(total, 4), dtype=np.uint32)
        return Cells(stride * edges[0], stride * edges[1], stride * shifts, seeds, toroidal)
