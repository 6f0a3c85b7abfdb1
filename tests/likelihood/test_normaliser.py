"""The normaliser and the rate, against dense algebra and enumeration."""

from itertools import product

import numpy as np
import pytest
from scipy import linalg, special, stats

import mrf
from mrf.likelihood.normaliser import log_normaliser
from mrf.likelihood.rates import log_potential_rate
from mrf.model import EPSILON
from mrf.model.gaussian import TorusGaussian
from mrf.sampling.exact import filter_matrix

DIFFERENCES = np.array([[[-1, 1], [0, 0]], [[-1, 0], [1, 0]]])


def responses_of_zero_mean(filters, side, stride=1):
    """The dense matrix from orthonormal coordinates of the images of mean zero, and their basis."""
    basis = linalg.null_space(np.ones((1, side**2)))
    return filter_matrix(np.float64(filters), (side, side), "toroidal", stride) @ basis, basis


def log_integrals(matrix, precisions):
    """log ∫ exp(-ε‖u‖²/2 - Σ λ (matrix u)² / 2) du for each row of precisions."""
    dimensions = matrix.shape[1]
    stiffness = matrix.T * precisions[..., None, :] @ matrix + EPSILON * np.eye(dimensions)
    return (dimensions * np.log(2 * np.pi) - np.linalg.slogdet(stiffness).logabsdet) / 2


def assert_recovers(normaliser, truth, largest_error):
    for estimate in normaliser:
        assert abs(estimate.log_normaliser - truth) < 4 * estimate.stderr < 4 * largest_error


@pytest.mark.parametrize(("size", "count", "stride"), [(3, 4, 1), (4, 9, 2)])
def test_the_gaussian_field_agrees_with_dense_algebra(random_model, size, count, stride):
    filters, precisions = random_model(size, count).filters, np.geomspace(0.01, 1, count)
    matrix, basis = responses_of_zero_mean(filters, 6, stride)
    every = np.resize(precisions, len(matrix))
    gaussian = TorusGaussian(filters, precisions, 6, stride)
    assert gaussian.log_normaliser == pytest.approx(log_integrals(matrix, every))
    draws = gaussian.sample(40_000, np.random.default_rng(0)).reshape(-1, 36) @ basis
    white = draws @ np.linalg.cholesky(matrix.T * every @ matrix)
    np.testing.assert_allclose(np.cov(white.T), np.eye(35), atol=4.5 * (2 / 40_000) ** 0.5)


def test_annealing_recovers_a_gaussian_mrf_known_by_fft(random_model):
    """Each filter has one variance of its own, so the path from a shared one is not idle."""
    filters, variances = random_model(3, 3).filters, np.array([2.0, 30.0, 400.0])
    model = mrf.FieldOfExperts(filters, variances, np.eye(3))
    powers = np.abs(np.fft.fft2(filters, (16, 16))) ** 2
    spectrum = np.tensordot(1 / variances, powers, 1).ravel()[1:] + EPSILON
    truth = (np.log(2 * np.pi / spectrum).sum() - 256 * np.log(2 * np.pi * variances).sum()) / 2
    assert_recovers(log_normaliser(model, 16, chains=32, steps=1000, burn_in=50), truth, 0.3)


def test_annealing_recovers_a_tiny_field_known_by_enumerating_its_scales():
    variances, weights = np.array([4.0, 400.0]), np.array([[0.3, 0.7], [0.2, 0.8]])
    matrix, _ = responses_of_zero_mean(DIFFERENCES, 3)
    scales = np.array(list(product(range(2), repeat=18)))
    heights = np.log(weights / np.sqrt(2 * np.pi * variances))[np.arange(18) % 2, scales]
    truth = special.logsumexp(heights.sum(axis=1) + log_integrals(matrix, 1 / variances[scales]))
    model = mrf.FieldOfExperts(DIFFERENCES, variances, weights)
    assert_recovers(log_normaliser(model, 3, chains=128, steps=200, burn_in=400), truth, 0.05)


def enumerated(model):
    """The log Z of a field of two states on a 6 × 6 torus, which has nine cliques."""
    matrix, _ = responses_of_zero_mean(model.filters, 6, 2)
    states = np.array(list(product(range(2), repeat=9)))
    integrals = log_integrals(matrix, model.precisions[states].reshape(len(states), -1))
    return special.logsumexp(model.log_weights[states].sum(axis=1) + integrals)


def test_annealing_recovers_a_gated_field_known_by_enumerating_its_states(random_gated):
    dense = random_gated(4, 15, 4, 2)
    model = mrf.GatedField(dense.filters, dense.precisions[:2], dense.log_weights[:2], 2)
    estimates = log_normaliser(model, 6, chains=128, steps=300, burn_in=400)
    assert_recovers(estimates, enumerated(model), 0.15)


def test_the_forward_run_needs_no_mixing_between_textures(random_gated):
    """19 nats part the two states' textures, so the reverse run cannot start at equilibrium."""
    model = random_gated(4, 15, 2, 2)
    estimates = log_normaliser(model, 6, chains=128, steps=300, burn_in=10)
    assert_recovers([estimates.forward], enumerated(model), 0.15)


def test_a_gaussian_fields_rate_on_its_own_samples_is_less_its_entropy_rate():
    model, side = mrf.FieldOfExperts(DIFFERENCES, [50.0], [[1], [1]]), 256
    waves = 2 - 2 * np.cos(2 * np.pi * (np.arange(side) + 0.5) / side)
    entropy = stats.norm.entropy(scale=np.sqrt(50 / (waves + waves[:, None]))).mean()
    gaussian = TorusGaussian(model.filters, np.full(2, 1 / 50), side, 1)
    (image,) = gaussian.sample(1, np.random.default_rng(0))
    estimate = log_normaliser(model, 64, chains=2, steps=1, burn_in=2).forward
    rate = log_potential_rate(model, image + 100, 8) - estimate.log_normaliser / 64**2
    assert rate == pytest.approx(-entropy, abs=4 * 0.5**0.5 / 240)


def test_a_strided_fields_potential_is_the_mean_over_the_places_of_its_grid(
    random_gated, photograph
):
    model, inner = random_gated(4, 15, 3, 2), photograph[7:-6, 7:-6]
    total = sum(
        model.log_clique_potentials(model.responses(inner[down:, across:])).sum()
        for down, across in product(range(2), repeat=2)
    )
    assert log_potential_rate(model, photograph, 8) == pytest.approx(total / 4 / 80**2, rel=1e-5)


def test_filters_that_see_the_mean_level_and_narrow_margins_are_refused(random_model, photograph):
    with pytest.raises(mrf.InputError, match="zero mean"):
        log_normaliser(mrf.FieldOfExperts([[[1, 1], [0, 0]]], [1.0], [[1.0]]), 8)
    with pytest.raises(mrf.InputError, match="margin must be at least 2"):
        log_potential_rate(random_model(5, 2), photograph, 1)
