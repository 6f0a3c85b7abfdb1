from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from scipy import stats
from scipy.optimize import approx_fprime
from scipy.special import logsumexp

from baselines.densities.gaussian import Gaussian
from baselines.densities.intractable.belief import DeepBeliefNetwork
from baselines.densities.intractable.boltzmann import Machine, MachinePath
from baselines.densities.intractable.normaliser import settle


def all_bits(count):
    return np.array(list(product([0, 1], repeat=count)), np.float32)


def enumerated(machine):
    """The log of a binary machine's sum over its hidden states, for every visible state."""
    visible, hidden = map(all_bits, machine.weights.shape)
    logs = visible @ machine.weights @ hidden.T + hidden @ machine.hidden_bias
    return logsumexp(logs.astype(float), axis=1) + visible @ machine.visible_bias


def random_path(visible, hidden):
    rng = np.random.default_rng(0)
    parameters = map(rng.standard_normal, [(visible, hidden), visible, hidden])
    return MachinePath(Machine(*parameters, False), rng.standard_normal(visible), rng)


@pytest.fixture(scope="module")
def points():
    rng = np.random.default_rng(1)
    return rng.standard_normal((5000, 2)) * rng.choice([0.3, 2], (5000, 1), p=[0.8, 0.2])


@pytest.fixture(scope="module")
def network(points):
    settings = {"top_units": 5, "steps": 600, "annealing_steps": 300, "burn_in": 20}
    return DeepBeliefNetwork.fit(points, np.random.default_rng(2), **settings)


def test_annealing_recovers_the_normaliser_of_a_small_machine():
    path = random_path(10, 8)
    normaliser = path.normaliser(path.draw_base(100), steps=300, sweeps=200)
    truth = logsumexp(enumerated(path.machine))
    assert normaliser.value == pytest.approx(truth, abs=3 * normaliser.error)
    assert normaliser.error < 0.05


def test_the_sampler_visits_states_as_often_as_it_should():
    path = random_path(4, 3)
    states = settle(path, path.draw_base(20_000), 30)
    counts = np.bincount((states @ [8, 4, 2, 1]).astype(int), minlength=16)
    logs = enumerated(path.machine)
    assert stats.chisquare(counts, 20_000 * np.exp(logs - logsumexp(logs))).pvalue > 1e-3


@pytest.mark.parametrize("gaussian", [False, True])
def test_gradients_match_finite_differences(gaussian):
    vector, visible = np.random.default_rng(3).standard_normal(19), all_bits(4).astype(float)

    def unpacked(vector):
        return Machine(vector[:12].reshape(4, 3), vector[12:16], vector[16:], gaussian)

    numeric = approx_fprime(vector, lambda vector: unpacked(vector).log_value(visible).mean())
    analytic = np.concatenate(unpacked(vector).gradients(visible), axis=None)
    np.testing.assert_allclose(analytic, numeric, atol=1e-5)


def test_the_estimate_is_unbiased_for_the_enumerated_mixture(network, points):
    logs, some = enumerated(network.top), points[:4]
    residuals = network.whitening.apply(some)[:, None] - network.bottom.down(all_bits(8))
    joint = logs - logsumexp(logs) + stats.norm.logpdf(residuals).sum(axis=2)
    truth = logsumexp(joint, axis=1) + network.whitening.log_jacobian
    estimates = replace(network, draws=50).log_density(np.tile(some, (400, 1))).reshape(400, 4)
    ratios = np.exp(estimates - truth)
    errors = np.hypot(stats.sem(ratios), network.error())
    assert (np.abs(ratios.mean(axis=0) - 1) < 4 * errors).all()
    assert errors.max() < 0.05


def test_it_learns_more_than_a_gaussian(network, points):
    gaussian = Gaussian.fit(points, np.random.default_rng(0))
    assert np.mean(network.log_density(points[:1000]) - gaussian.log_density(points[:1000])) > 0.3
