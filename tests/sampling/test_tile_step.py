"""The kernel against dense linear algebra, and on narrower vector units."""

import os
import platform
import subprocess
import sys

import numpy as np
import pytest
from scipy import signal

from mrf import FieldOfExperts, GatedField
from mrf.model import EPSILON
from mrf.sampling import TileSolver
from mrf.sampling.exact import filter_matrix
from mrf.sampling.solver import Evidence
from mrf.simd.vectors import LANES
from mrf.tiles.step import ANCHOR


def gaussian_model(size, count, stride, rng):
    """Each filter has one scale of its own, so the Gaussian step is known exactly.

    A stride of -1 stands for a gated field of stride 1.
    """
    variances = np.geomspace(30, 3000, count)
    filters = rng.standard_normal((count, size, size)) / size
    if stride == 1:
        return FieldOfExperts(filters, variances, np.eye(count))
    return GatedField(filters, [np.ones(count), 1 / variances], [-1000, 0], abs(stride))


def prior_precision(model, shape, boundary):
    filters = filter_matrix(model.filters, shape, boundary, model.stride).toarray()
    precisions = model.mean_precisions(np.zeros(model.count))
    return filters.T @ (filters * np.resize(precisions, len(filters))[:, None])


@pytest.mark.parametrize(("toroidal", "coupled"), [(False, False), (True, False), (True, True)])
@pytest.mark.parametrize(
    ("size", "count", "stride"),
    [
        (1, 1, 1),
        (2, 2, 1),
        (3, 8, 1),
        (5, 6, 1),
        (7, 3, 1),
        (2, 3, 2),
        (6, 9, 2),
        (6, 5, 3),
        (8, 7, 4),
        (3, 5, -1),
        (4, 20, 4),
    ],
)
def test_tiles_move_to_their_conditional_mean(size, count, stride, toroidal, coupled):
    rng = np.random.default_rng(size)
    model, stride = gaussian_model(size, count, stride, rng), abs(stride)
    shape = (29 + -29 % stride, 23 + -23 % stride)
    image, values = rng.normal(100, 30, (2, 1, *shape)).astype(np.float32)
    precision = rng.choice(np.float32([0.002, 0.02, np.inf]), shape, p=[0.5, 0.4, 0.1])
    matrix, coupling = prior_precision(model, shape, "toroidal" if toroidal else "free"), None
    if coupled:
        precision[:] = 0.02
        reach = model.overlap
        taps = rng.standard_normal((reach + 1, reach + 1))
        coupling = np.float32(signal.correlate2d(taps, taps) / (taps**2).sum())
        coupling[reach, reach] = 0
    x, diagonal = image.ravel().astype(float), np.nan_to_num(precision, posinf=0).ravel()
    gradient = diagonal * (values.ravel() - x) - matrix @ x - EPSILON * x
    matrix += np.diag(diagonal + EPSILON)
    if coupled:
        shifted = filter_matrix(coupling[None], shape, "toroidal").toarray().reshape(*shape, -1)
        matrix += 0.02 * np.roll(shifted, (reach, reach), (0, 1)).reshape(x.size, -1)

    for number in range(2):
        moved, drift = image.copy(), np.zeros_like(image)
        evidence = Evidence(values, precision, None if coupling is None else coupling[None])
        TileSolver(1, (14, 7)).sweep(model, moved, evidence, toroidal, rng, number, drift)
        free = drift.ravel() != 0
        assert free.mean() > 0.15
        assert np.isfinite(precision.ravel()[free]).all()
        np.testing.assert_array_equal(moved.ravel()[~free], image.ravel()[~free])
        # All that is left of Q × drift - gradient is the anchor's noise.
        anchor = ANCHOR * matrix.diagonal()[free]
        block = matrix[np.ix_(free, free)] + np.diag(anchor)
        noise = (block @ drift.ravel()[free] - gradient[free]) / np.sqrt(anchor)
        assert noise.std() == pytest.approx(1, abs=4 / np.sqrt(2 * free.sum()))


def test_float32_factor_is_accurate_where_the_precision_is_ill_conditioned():
    """A flat island held only by the faintest evidence, as a prior's sample can be."""
    rng = np.random.default_rng(0)
    filters = rng.standard_normal((8, 3, 3))
    filters -= filters.mean(axis=(1, 2), keepdims=True)
    model = FieldOfExperts(filters, [0.06], np.ones((8, 1)))
    solver, nothing = TileSolver(1), Evidence(np.float32(0), np.float32(0))
    solver.sweep(model, np.zeros((1, 8, 12), np.float32), nothing, False, rng, 0)
    (tiles,) = solver._memory.values()

    matrix = prior_precision(model, (8, 12), "free") + EPSILON * np.eye(96)
    assert np.linalg.cond(matrix) > 1e10
    matrix += ANCHOR * np.diag(matrix.diagonal())
    bandwidth, stored = tiles.bandwidth, tiles.band[..., 0].ravel().astype(float)
    rows, columns = np.indices(matrix.shape)
    inside = (columns <= rows) & (columns >= rows - bandwidth)
    factor = np.where(inside, stored[rows * (bandwidth + 4) + columns + bandwidth], 0)
    np.fill_diagonal(factor, 1 / factor.diagonal())
    # The variance that the factor gives, over the true one, in every direction.
    ratios = np.linalg.eigvalsh(np.linalg.solve(factor, np.linalg.solve(factor, matrix).T))
    np.testing.assert_allclose(ratios, 1, atol=0.01)


@pytest.mark.skipif(platform.machine() != "x86_64", reason="names x86 processors")
@pytest.mark.parametrize(
    ("processor", "features", "lanes"), [("haswell", "+avx,+avx2,+fma", 8), ("x86-64", "", 4)]
)
def test_kernels_run_without_avx512(processor, features, lanes):
    if lanes >= LANES:
        pytest.skip("this processor lacks those lanes, or the other tests run on them")
    environment = os.environ | {"NUMBA_CPU_NAME": processor, "NUMBA_CPU_FEATURES": features}
    tests = [__file__, __file__.replace("test_tile_step", "test_clique_averages")]
    script = (
        f"import sys, pytest; from mrf.simd.vectors import LANES; assert LANES == {lanes};"
        f"sys.exit(pytest.main([*{tests}, '-k', 'conditional_mean or averages']))"
    )
    run = subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True)
    assert run.returncode == 0, (run.stdout + run.stderr).decode()
