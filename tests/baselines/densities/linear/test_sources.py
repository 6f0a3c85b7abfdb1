import numpy as np
import pytest
from scipy import stats
from scipy.optimize import approx_fprime

from baselines.densities.linear.ascent import Ascent, relative_gradient
from baselines.densities.linear.norms import Norms
from baselines.densities.linear.sources import Sources

TREES = {
    "single": [],
    "uneven groups": [(2, 2.0)],
    "lp": [(5, 1.3)],
    "nested": [(2, 2.5), (2, 1.5), (2, 0.9)],
}


@pytest.fixture(params=TREES)
def norms(request):
    norms, rng = Norms.regular(5, *TREES[request.param]), np.random.default_rng(0)
    return norms.moved([rng.normal(0, 0.1, len(level.exponents)) for level in norms.levels])


def test_a_nested_norm_is_the_norm_of_norms():
    point = np.array([1.0, -2, 3, 0.5])
    inner = np.linalg.norm(point.reshape(2, 2), 3, axis=1)
    logs = Norms.regular(4, (2, 3.0), (2, 0.7)).log_values(point[:, None])
    assert np.exp(logs[-1].item()) == pytest.approx(np.linalg.norm(inner, 0.7))


def test_volumes_and_directions_match_rejection_from_a_cube(norms):
    rng = np.random.default_rng(1)
    cube = rng.uniform(-1, 1, (5, 200_000))
    inside = cube[:, (norms.log_values(cube)[-1] < 0).all(axis=0)]
    kept = inside.shape[1]
    assert norms.log_volumes.sum() == pytest.approx(np.log(32 * kept / 200_000), abs=4 / kept**0.5)

    log_radii = norms.log_values(inside)[-1]
    drawn = norms.scatter(log_radii, rng)
    np.testing.assert_allclose(norms.log_values(drawn)[-1], log_radii, atol=1e-9)
    for ours, theirs in zip(drawn, inside, strict=True):
        assert stats.ks_2samp(ours, theirs, method="asymp").pvalue > 1e-3


def test_gradients_match_finite_differences(norms):
    rng = np.random.default_rng(2)
    points, filters = rng.laplace(size=(1000, 5)), np.eye(5) + 0.2 * rng.standard_normal((5, 5))
    model, sources = Sources.fit(norms, filters, points, 12), filters @ points[:10].T
    edges = np.cumsum([25, *(len(level.exponents) for level in norms.levels)])

    def likelihood(change):
        relative, *by_levels, _ = np.split(change, edges)
        step = np.eye(5) + relative.reshape(5, 5)
        moved = Sources(norms.moved(by_levels), model.radial)
        return moved.log_density(step @ sources).mean() + np.linalg.slogdet(step)[1]

    scores, by_exponents = model.gradients(sources)
    analytic = np.concatenate([relative_gradient(sources, scores).ravel(), *by_exponents])
    numeric = approx_fprime(np.zeros(edges[-1]), likelihood)
    np.testing.assert_allclose(analytic, numeric, atol=1e-4)


def test_batches_use_every_row_before_any_again():
    batches = list(Ascent(6).batches(12, 4, np.random.default_rng(0)))
    for epoch in np.reshape(batches, (2, 12)):
        assert sorted(epoch) == list(range(12))
