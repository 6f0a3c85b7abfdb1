"""A quick estimate of the clean image, from which the chains start.

Overlapping 8×8 patches are shrunk in the cosine basis, twice: by a hard threshold, and then by the
Wiener filter that the first result implies.
"""

import numba
import numpy as np
from numpy.typing import NDArray
from scipy import fft

from mrf.noise.correlated import cosine_powers
from mrf.sampling.solver import Images
from mrf.simd.compilation import kernel, subroutine
from mrf.simd.products import assign_4x4
from mrf.simd.vectors import (
    LANES,
    fma,
    if_less,
    load,
    load_at,
    store,
    store_at,
    vector_array,
)
from mrf.threads import run_tasks

Vectors = NDArray[np.float32]

PATCH_SIDE = 8
_AREA = PATCH_SIDE**2
#: In standard deviations of the noise.
_THRESHOLD = 2.7
# Patches start at every column, and at every second row.
_ROW_STEP = 2
_ROWS_A_TASK = 128

_COSINES = fft.dct(np.eye(PATCH_SIDE), norm="ortho", axis=0).astype(np.float32).ravel()


@subroutine
def _transform(cosines: Vectors, patch: Vectors, scratch: Vectors, inverse: bool) -> None:
    """Transform a patch in each lane, in place. Each pass does one axis, and transposes."""
    along, across = (1, PATCH_SIDE) if inverse else (PATCH_SIDE, 1)
    for source, target in (patch, scratch), (scratch, patch):
        for u in range(0, PATCH_SIDE, 4):
            for row in range(0, PATCH_SIDE, 4):
                block, basis = (
                    (target, u * PATCH_SIDE + row, PATCH_SIDE, 1),
                    (cosines, u * along, along, across),
                )
                assign_4x4(block, basis, (source, row * PATCH_SIDE, PATCH_SIDE, 1), PATCH_SIDE)


@kernel(
    *[numba.float32[:, ::1]] * 5,
    numba.float32[::1],
    numba.float32[:, :, ::1],
    numba.float32[::1],
    numba.boolean,
)
def _shrink_patches(
    noisy: Images,
    guide: Images,
    levels: Images,
    totals: Images,
    weights: Images,
    cosines: Vectors,
    work: Vectors,
    spectrum: Vectors,
    wiener: bool,
) -> None:
    """Add every shrunk patch to `totals`, and to `weights` the inverse of the noise left in it.

    The noise's variance is the `spectrum` over the cosines, times the `levels` at a patch's centre.
    """
    height, width = noisy.shape
    patch, model, scratch = work[0], work[1], work[2]
    for top in range(0, height - PATCH_SIDE + 1, _ROW_STEP):
        for left in range(0, width - PATCH_SIDE + 1, LANES):
            for tap in range(_AREA):
                start = (top + tap // PATCH_SIDE) * width + left + tap % PATCH_SIDE
                store(patch, tap, load_at(noisy, start))
                store(model, tap, load_at(guide, start))
            _transform(cosines, patch, scratch, False)
            if wiener:
                _transform(cosines, model, scratch, False)
            level = load_at(levels, (top + PATCH_SIDE // 2) * width + left + PATCH_SIDE // 2)
            kept = level * spectrum[0]
            for n in range(1, _AREA):
                variance = level * spectrum[n]
                if wiener:
                    power = load(model, n) * load(model, n)
                    gain = power / (power + variance)
                else:
                    gain = if_less(load(patch, n) * load(patch, n), variance * _THRESHOLD**2, 0, 1)
                store(patch, n, load(patch, n) * gain)
                kept = fma(gain * gain, variance, kept)
            _transform(cosines, patch, scratch, True)
            weight = 1 / kept
            for tap in range(_AREA):
                # Column by column, so that no vector is read just after its neighbour is written.
                row, column = tap % PATCH_SIDE, tap // PATCH_SIDE
                start = (top + row) * width + left + column
                value = load(patch, row * PATCH_SIDE + column)
                store_at(totals, start, fma(value, weight, load_at(totals, start)))
                store_at(weights, start, load_at(weights, start) + weight)


def _shrunk(
    noisy: Images, guide: Images | None, spectrum: Vectors, levels: Images, threads: int
) -> Images:
    """Return one pass over an (H, W) image on a torus, in bands that bound its memory."""
    (height, width), result = noisy.shape, np.empty_like(noisy)
    # The last vector of patches in a row ends where the row does.
    length = -(-(width + PATCH_SIDE) // LANES) * LANES + PATCH_SIDE - 1
    columns = np.arange(-PATCH_SIDE, length - PATCH_SIDE) % width

    def task(index: int, _: int) -> None:
        top, bottom = index * _ROWS_A_TASK, min((index + 1) * _ROWS_A_TASK, height)
        rows = np.arange(top - PATCH_SIDE, bottom + PATCH_SIDE) % height
        sources = noisy, noisy if guide is None else guide, levels
        bands = [each[rows].take(columns, 1) for each in sources]
        totals, weights = np.zeros((2, len(rows), length), np.float32)
        work, wiener = vector_array(3, _AREA), guide is not None
        _shrink_patches(*bands, totals, weights, _COSINES, work, spectrum, wiener)
        inner = np.s_[PATCH_SIDE:-PATCH_SIDE, PATCH_SIDE : PATCH_SIDE + width]
        np.divide(totals[inner], weights[inner], out=result[top:bottom])

    run_tasks(task, -(-height // _ROWS_A_TASK), threads)
    return result


def pilot_estimate(
    planes: Images,
    sigma: float | Images,
    threads: int = 1,
    covariances: NDArray[np.float64] | None = None,
) -> Images:
    """Denoise (channels, H, W) planes, each on a torus, under noise of one σ or an (H, W) map.

    It is white, or has each channel's `covariances` times σ².
    """
    if not np.any(sigma):
        return planes
    estimate = np.empty_like(planes)
    levels = np.broadcast_to(np.square(sigma, dtype=np.float32), planes.shape[1:])
    for channel, noisy in enumerate(planes):
        powers = (
            np.ones(_AREA)
            if covariances is None
            else cosine_powers(covariances[channel], PATCH_SIDE)
        )
        noise = powers.astype(np.float32).ravel(), levels, threads
        estimate[channel] = _shrunk(noisy, _shrunk(noisy, None, *noise), *noise)
    return estimate
