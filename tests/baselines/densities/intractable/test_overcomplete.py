from dataclasses import replace

import numpy as np
import pytest
from scipy import stats
from scipy.optimize import approx_fprime
from scipy.special import log_softmax, logsumexp

from baselines.densities.intractable.overcomplete import OvercompleteICA, gradients
from baselines.densities.intractable.posterior import DEVIATIONS, responsibilities
from baselines.densities.linear.models import ICA
from baselines.densities.whitening import Whitening
from mrf.errors import InputError


@pytest.fixture(scope="module")
def model():
    rng = np.random.default_rng(0)
    whitening = Whitening(np.zeros(2), np.array([[2.0, 0.5], [0, 3]]))
    log_weights = log_softmax(rng.standard_normal((len(DEVIATIONS), 4)), axis=0)
    return OvercompleteICA(whitening, rng.standard_normal((2, 4)), log_weights, 100, 1)


def enumerated(model, points):
    """The exact log-density, as a mixture with a Gaussian for each choice of all scales."""
    count = model.basis.shape[1]
    scales = np.indices([len(DEVIATIONS)] * count).reshape(count, -1).T
    basis = np.linalg.solve(model.whitening.matrix, model.basis)
    covariances = (basis * DEVIATIONS[scales][:, None] ** 2) @ basis.T
    squares = np.einsum("ni,kij,nj->nk", points, np.linalg.inv(covariances), points, optimize=True)
    priors = model.log_weights[scales, np.arange(count)].sum(axis=1)
    return logsumexp(priors - (squares + np.linalg.slogdet(2 * np.pi * covariances)[1]) / 2, axis=1)


def test_the_estimated_density_is_unbiased(model):
    points = model.sample(4, np.random.default_rng(1))
    estimates = model.log_density(np.tile(points, (500, 1))).reshape(500, 4)
    ratios = np.exp(estimates - enumerated(model, points))
    assert (np.abs(ratios.mean(axis=0) - 1) < 4 * stats.sem(ratios)).all()
    assert stats.sem(ratios).max() < 0.05


def test_the_bound_is_low_by_no_more_than_its_slack(model):
    hasty, rng = replace(model, annealing_steps=5), np.random.default_rng(2)
    points = hasty.sample(1000, rng)
    shortfall = enumerated(hasty, points) - hasty.log_density(points)
    assert 4 * stats.sem(shortfall) < shortfall.mean() < hasty.slack(1000, rng).mean()
    assert 0 < model.slack(1000, rng).mean() < shortfall.mean()


def test_gradients_match_finite_differences():
    vector = np.random.default_rng(3).standard_normal(3 * (5 + len(DEVIATIONS)))

    def unpacked(vector):
        rows = vector.reshape(-1, 3)
        return rows[:5], log_softmax(rows[5:], axis=0)

    def evaluated(vector):
        return responsibilities(*unpacked(vector), DEVIATIONS[:, None, None] ** -2)

    scores, by_logits = gradients(*unpacked(vector), evaluated(vector)[0])
    numeric = approx_fprime(vector, lambda vector: evaluated(vector)[1].mean())
    np.testing.assert_allclose(np.vstack([scores / 5, by_logits]).ravel(), numeric, atol=1e-4)


def test_three_sparse_sources_in_a_plane_are_found():
    rng = np.random.default_rng(4)
    angles = np.pi / 3 * np.arange(3)
    sources = rng.standard_normal((3000, 3)) * rng.choice([0.05, 1], (3000, 3), p=[0.7, 0.3])
    points = sources @ np.column_stack([np.cos(angles), np.sin(angles)])
    model = OvercompleteICA.fit(points, rng, overcompleteness=1.5, ica_steps=300, steps=1000)
    across, up = np.linalg.solve(model.whitening.matrix, model.basis)
    found = np.abs(np.cos(np.arctan2(up, across)[:, None] - angles)).max(axis=0)
    assert found.min() > np.cos(np.radians(3))
    ica = ICA.fit(points, rng, steps=300)
    assert enumerated(model, points).mean() > ica.log_density(points).mean() + 0.1


def test_a_complete_basis_is_refused():
    rng = np.random.default_rng(0)
    with pytest.raises(InputError, match="adds no source"):
        OvercompleteICA.fit(rng.standard_normal((50, 3)), rng, overcompleteness=1.1)
