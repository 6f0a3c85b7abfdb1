"""Correlated noise against dense algebra and quadrature, alone and under a mask and a blur."""

import numpy as np
import pytest
from scipy import linalg, ndimage, stats

import mrf
from mrf.colour import TO_OPPONENT
from mrf.model import EPSILON
from mrf.noise.correlated import gaussian_covariance, with_white
from mrf.sampling import GibbsSampler, TileSolver
from mrf.sampling.blur import Blur, Blurred
from mrf.sampling.correlation import Correlated, precision_stencil
from mrf.sampling.exact import filter_matrix

SHAPE = (6, 8)
GAUSSIAN = mrf.FieldOfExperts([[[-1, 1], [0, 0]], [[-1, 0], [1, 0]]], [200.0], [[1], [1]])
# Each chain's run is cut into so many parts, whose scatter gives the standard error.
PARTS = 40


def circulant(stencil, shape=SHAPE):
    impulses = np.eye(np.prod(shape)).reshape(-1, *shape)
    return np.array([ndimage.convolve(each, stencil, mode="wrap").ravel() for each in impulses]).T


def stencils(*noises):
    return np.array([precision_stencil(v * gaussian_covariance(*each), 1) for v, *each in noises])


def assert_agrees(draws, mean, variance):
    for values, expected in (draws, mean), ((draws - mean) ** 2, variance):
        parts = values.reshape(PARTS, -1, *mean.shape).mean(axis=1)
        error = parts.std(axis=0, ddof=1) / PARTS**0.5
        np.testing.assert_array_less(np.abs(parts.mean(axis=0) - expected), 5 * error)


@pytest.mark.parametrize("reach", [1, 4])
def test_the_stencil_has_the_covariances_that_it_was_given(reach):
    covariance, near = 9 * with_white(gaussian_covariance(0.6, 0.3)), np.arange(-reach, reach + 1)
    spread = np.pad(precision_stencil(covariance, reach), (0, 95 - 2 * reach))
    found = np.fft.ifft2(1 / np.abs(np.fft.fft2(spread))).real
    np.testing.assert_allclose(
        found[np.ix_(near, near)], covariance[np.ix_(4 + near, 4 + near)], atol=1e-3
    )


@pytest.mark.parametrize(("masked", "blurred"), [(False, False), (True, False), (True, True)])
def test_colour_matches_the_gaussian_closed_form(masked, blurred):
    rng, noises = np.random.default_rng(0), stencils((60, 0.5, 0.3), (20, 0.1, 0.6), (9, 0, 0))
    values = rng.normal(0, 10, (3, *SHAPE)).astype(np.float32)
    seen = rng.random(SHAPE) >= 0.25 * masked
    kernel = np.array([[0, 0.1, 0], [0.05, 0.5, 0.25], [0, 0, 0.1]]) if blurred else np.ones((1, 1))
    filters = filter_matrix(GAUSSIAN.filters, SHAPE, "toroidal").toarray()
    rows, means, variances = circulant(kernel)[seen.ravel()], [], []
    for stencil, channel in zip(noises, np.tensordot(TO_OPPONENT, values, 1), strict=True):
        # The noise of the pixels that are seen is a marginal, so it is a block of the covariance.
        precision = linalg.inv(linalg.inv(circulant(stencil))[np.ix_(seen.ravel(), seen.ravel())])
        curvature = filters.T @ filters / 200 + rows.T @ precision @ rows
        covariance = linalg.inv(curvature + EPSILON * np.eye(seen.size))
        means.append(covariance @ rows.T @ precision @ channel[seen])
        variances.append(covariance.diagonal())

    observation = Correlated(values, seen, noises, basis=TO_OPPONENT)
    if blurred:
        observation = Blurred(observation, Blur(kernel, noises, SHAPE, 1))
    sampler = GibbsSampler(
        GAUSSIAN, 0 * values, rng, observation, "toroidal", TileSolver(1, (5, 3))
    )
    draws = [sampler.sweep() or sampler.images.copy() for _ in range(200 + 150 * PARTS)]
    assert_agrees(np.array(draws[200:]), *np.reshape([means, variances], (2, 3, *SHAPE)))


def test_a_clipped_value_is_drawn_from_its_truncated_conditional():
    rng, noises = np.random.default_rng(0), stencils((60, 0.5, 0.3), (20, 0.1, 0.6), (9, 0, 0))
    values = rng.normal(240, 4, (3, *SHAPE)).astype(np.float32)
    values[1, 2, 3] = 255
    images = np.tensordot(TO_OPPONENT, np.full(values.shape, 243, np.float32), 1)
    rotation = np.kron(TO_OPPONENT, np.eye(values[0].size))
    whole = linalg.block_diag(*map(circulant, noises))
    row = (rotation.T @ whole @ rotation)[place := np.ravel_multi_index((1, 2, 3), values.shape)]
    centre, spread = 255 - row @ (values.ravel() - 243) / row[place], row[place] ** -0.5

    observation = Correlated(values, np.ones(SHAPE, bool), noises, (0, 255), TO_OPPONENT)
    draws, reader = [], (rotation.T @ linalg.inv(whole))[place]
    for _ in range(2000):
        evidence = observation.draw(images, rng)
        gradient = (evidence.precision * (evidence.values - images)).ravel()
        draws.append(243 + reader @ gradient)
    expected = stats.truncnorm((255 - centre) / spread, np.inf, centre, spread)
    assert stats.kstest(draws, expected.cdf).pvalue > 1e-3
