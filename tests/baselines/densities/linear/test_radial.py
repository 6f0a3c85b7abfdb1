import numpy as np
import pytest
from scipy import stats
from scipy.integrate import cumulative_trapezoid

from baselines.densities.linear.radial import Polylines, Radial

GRID = np.linspace(-25, 25, 200_001)


def two_humps(count, rng):
    return np.where(rng.random(count) < 0.3, -2, 1) + 0.4 * rng.standard_normal(count)


@pytest.fixture(scope="module")
def radial():
    rng = np.random.default_rng(0)
    rows = [np.log(np.abs(rng.laplace(size=50_000))), two_humps(50_000, rng)]
    return Radial.fit(np.array(rows), np.array([1, 8]), 48)


def test_it_integrates_to_one_and_its_sampler_agrees(radial):
    cdfs = cumulative_trapezoid(np.exp(radial(np.array([GRID, GRID]))[0]), GRID, initial=0)
    np.testing.assert_allclose(cdfs[:, -1], 1, atol=1e-6)
    for cdf, draws in zip(cdfs, radial.sample(100_000, np.random.default_rng(1)), strict=True):
        assert stats.kstest(np.interp(draws, GRID, cdf), "uniform").pvalue > 1e-3


def test_it_comes_close_to_densities_of_very_different_shapes(radial):
    rng = np.random.default_rng(2)
    single, humps = np.log(rng.exponential(size=50_000)), two_humps(50_000, rng)
    mixture = 0.3 * stats.norm.pdf(humps, -2, 0.4) + 0.7 * stats.norm.pdf(humps, 1, 0.4)
    truth = np.array([single - np.exp(single), np.log(mixture)])
    divergences = (truth - radial(np.array([single, humps]))[0]).mean(axis=1)
    np.testing.assert_allclose(divergences, 0, atol=0.002)


def test_identical_radii_still_give_a_density():
    radial = Radial.fit(np.zeros((1, 20)), np.array([3]), 4)
    assert radial.masses.sum() == pytest.approx(1)
    assert np.isfinite(radial(np.array([[-5.0, 0, 5]]))).all()


def test_polylines_interpolate_extrapolate_and_invert():
    lines = Polylines(np.array([[0.0, 1, 2]]), np.array([[1.0, 3, 4]]), np.array([[0.5, 3]]))
    positions = np.array([[-2, 0.5, 1.5, 4]])
    values, slopes = lines(positions)
    np.testing.assert_allclose([values[0], slopes[0]], [[0, 2, 3.5, 10], [0.5, 2, 1, 3]])
    np.testing.assert_allclose(lines.inverse(values), positions)
