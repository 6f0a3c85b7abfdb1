from dataclasses import astuple

import numpy as np
import pytest
from scipy import stats
from scipy.optimize import approx_fprime
from scipy.special import betaln

from baselines.densities.intractable.experts import ExpertPath, Experts
from baselines.densities.intractable.normaliser import settle
from baselines.densities.intractable.product import Parameters, ProductOfExperts


def complete(dimension, rng):
    """A complete product, the freedom of its independent sources, and a path to it."""
    filters, freedom = rng.standard_normal((dimension, dimension)), rng.uniform(0.5, 3, dimension)
    sources = rng.standard_t(freedom, (2000, dimension)) / np.sqrt(freedom)
    points = np.linalg.solve(filters, sources.T).T
    return ExpertPath.around(Experts(filters, (freedom + 1) / 2), points, rng), freedom


@pytest.mark.parametrize("dimension", [3, 20])
def test_annealing_recovers_the_normaliser_of_a_complete_product(dimension):
    path, freedom = complete(dimension, np.random.default_rng(0))
    truth = betaln(0.5, freedom / 2).sum() - np.linalg.slogdet(path.experts.filters)[1]
    normaliser = path.normaliser(chains=48, steps=40 * dimension, sweeps=300)
    assert normaliser.value == pytest.approx(truth, abs=3 * normaliser.error)
    assert normaliser.error < 0.25


def test_the_sampler_draws_a_complete_products_student_sources():
    path, freedom = complete(3, np.random.default_rng(1))
    sources = settle(path, path.draw_base(3000), 100) @ path.experts.filters.T * np.sqrt(freedom)
    for column, degrees in zip(sources.T, freedom, strict=True):
        assert stats.kstest(column, stats.t(degrees).cdf).pvalue > 1e-3


def test_the_gradient_matches_finite_differences():
    rng = np.random.default_rng(2)
    data, samples = rng.laplace(size=(2, 30, 3))

    def unpacked(vector):
        return Parameters(vector[:18].reshape(6, 3), vector[18:24], vector[24:30], vector[30])

    def contrast(vector):
        experts = unpacked(vector).experts()
        return experts.log_value(data).mean() - experts.log_value(samples).mean()

    vector = rng.standard_normal(31)
    analytic = np.concatenate(astuple(unpacked(vector).gradient(data, samples)), axis=None)
    np.testing.assert_allclose(analytic, approx_fprime(vector, contrast), atol=1e-5)


def test_a_complete_product_learns_independent_student_sources():
    rng = np.random.default_rng(3)
    mixing, sources = rng.standard_normal((3, 3)), rng.standard_t(3, (20_000, 3))
    points = sources @ mixing.T
    model = ProductOfExperts.fit(
        points, rng, overcompleteness=1, steps=1000, chains=64, annealing_steps=300, burn_in=50
    )
    truth = stats.t.logpdf(sources, 3).sum(axis=1).mean() - np.linalg.slogdet(mixing)[1]
    assert model.log_density(points).mean() == pytest.approx(truth, abs=0.01 + 3 * model.error())
    assert model.error() < 0.02
