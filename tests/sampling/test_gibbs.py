"""The chain's distribution, against quadrature, closed forms and the oracle.

Tolerances are standard errors, measured from the scatter of independent chains.
"""

import numba
import numpy as np
import pytest
from scipy import signal, stats

import mrf
from mrf.model import EPSILON
from mrf.sampling import GibbsSampler, TileSolver
from mrf.sampling.blur import Blur, Blurred
from mrf.sampling.exact import ExactSolver, filter_matrix
from mrf.sampling.observations import Pixelwise
from mrf.sampling.saturation import Saturated, normal_tail

TINY = mrf.FieldOfExperts(
    [[[-1, 1], [0, 0]], [[0.6, 0.3], [-0.8, -0.1]]],
    [2500, 150, 9],
    [[0.5, 0.3, 0.2], [0.2, 0.5, 0.3]],
)


def chain_moments(sampler, burn_in, sweeps):
    """Return each chain's mean of x, of x² and of the drift."""
    for _ in range(burn_in):
        sampler.sweep()
    first, second = np.zeros((2, *sampler.images.shape))
    drift = np.zeros_like(sampler.images)
    for _ in range(sweeps):
        sampler.sweep(drift)
        first += sampler.images
        second += sampler.images.astype(float) ** 2
    return first / sweeps, second / sweeps, drift / sweeps


def assert_agrees(per_chain, expected):
    error = per_chain.std(axis=0, ddof=1) / np.sqrt(len(per_chain))
    np.testing.assert_array_less(np.abs(per_chain.mean(axis=0) - expected), 4.5 * error + 1e-9)


def assert_has_moments(sampler, sweeps, mean, variance):
    first, second, drift = chain_moments(sampler, 40, sweeps)
    assert_agrees(first, mean)
    assert_agrees(second - 2 * first * mean + mean**2, variance)
    assert_agrees(drift, 0)


def quadrature(image, free, log_likelihood, boundary, axis, model=TINY):
    """Return the posterior mean and variance where only the pixels marked `free` vary."""
    points = np.stack(np.meshgrid(*[axis] * free.sum()), axis=-1).reshape(-1, free.sum())
    images = np.tile(image, (len(points), 1, 1))
    images[:, free] = points
    log_density = log_likelihood(images)[:, free].sum(axis=1) - model.energy(images, boundary)
    weights = np.exp(log_density - log_density.max())
    mean = np.average(images, axis=0, weights=weights)
    return mean, np.average((images - mean) ** 2, axis=0, weights=weights)


@pytest.mark.parametrize("boundary", ["free", "toroidal"])
@pytest.mark.parametrize(
    ("solver", "chains", "sweeps"),
    [
        (TileSolver(1), 1024, 300),
        (TileSolver(1, tile=(2, 1), relaxation=0), 1024, 300),
        (ExactSolver(), 30, 60),
    ],
    ids=["default", "small tiles", "oracle"],
)
def test_posterior_matches_quadrature(solver, chains, sweeps, boundary):
    seen = np.array([[20.0, 25, 60], [10, 45, 70], [15, 5, 50]])
    free = np.array([[1, 1, 0], [0, 1, 0], [0, 0, 0]], bool)
    mean, variance = quadrature(
        seen, free, lambda x: -((x - seen) ** 2) / 200, boundary, np.arange(-30, 90, 2.0)
    )
    observation = Pixelwise(seen, np.where(free, 0.01, np.inf))
    start, rng = np.tile(seen, (chains, 1, 1)), np.random.default_rng(0)
    assert_has_moments(
        GibbsSampler(TINY, start, rng, observation, boundary, solver), sweeps, mean, variance
    )


@pytest.mark.parametrize("boundary", ["free", "toroidal"])
@pytest.mark.parametrize(
    ("solver", "chains", "sweeps", "stride"),
    [
        (TileSolver(1), 1024, 200, 1),
        (TileSolver(1), 1024, 200, 2),
        (TileSolver(1, tile=(2, 2), relaxation=0), 1024, 400, 2),
        (ExactSolver(), 30, 40, 2),
    ],
    ids=["dense", "strided", "small tiles", "oracle"],
)
def test_gated_posterior_matches_quadrature(random_gated, solver, chains, sweeps, stride, boundary):
    model, rng = random_gated(4, 17, 5, stride), np.random.default_rng(0)
    seen, free = rng.normal(30, 8, (8, 6)).round(), np.zeros((8, 6), bool)
    free[[3, 4], [2, 1]] = True
    mean, variance = quadrature(
        seen, free, lambda x: -((x - seen) ** 2) / 200, boundary, np.arange(-30, 90, 1.5), model
    )
    observation = Pixelwise(seen, np.where(free, 0.01, np.inf))
    sampler = GibbsSampler(model, np.tile(seen, (chains, 1, 1)), rng, observation, boundary, solver)
    assert_has_moments(sampler, sweeps, mean, variance)


def test_prior_within_a_fixed_border_matches_quadrature():
    image = np.array([[20.0, 25, 60, 40], [10, 45, 70, 65], [15, 5, 50, 55]])
    free = np.pad(np.ones((1, 2), bool), 1)
    mean, variance = quadrature(image, free, np.zeros_like, "free", np.arange(-80, 160, 1.0))
    sampler = GibbsSampler(
        TINY, np.tile(image, (1024, 1, 1)), np.random.default_rng(0), boundary="fixed"
    )
    assert_has_moments(sampler, 300, mean, variance)


def test_saturated_pixels_match_quadrature():
    seen = np.array([[0.0, 255], [10, 230]])
    free = np.array([[1, 1], [0, 0]], bool)

    def log_likelihood(x):
        return stats.norm.logcdf(np.where(seen == 0, -x, x - 255) / 10)

    mean, variance = quadrature(seen, free, log_likelihood, "toroidal", np.arange(-200, 450, 1.5))
    start = np.tile(np.float32(seen), (1024, 1, 1))
    observation = Saturated(start.copy(), np.where(free, np.float32(0.01), np.float32(np.inf)))
    sampler = GibbsSampler(TINY, start, np.random.default_rng(0), observation, "toroidal")
    for _ in range(100):
        sampler.sweep()
    assert_has_moments(sampler, 300, mean, variance)


@numba.njit
def draw_tails(bound, rng):
    return np.array([normal_tail(bound, rng) for _ in range(20_000)])


@pytest.mark.parametrize("bound", [-2, 0.3, 0.5, 12])
def test_tail_draws_are_truncated_normals(bound):
    draws = draw_tails(float(bound), np.random.default_rng(0))
    assert stats.kstest(draws, stats.truncnorm(bound, np.inf).cdf).pvalue > 1e-3


@pytest.mark.parametrize("unevenness", [0, 0.5])
def test_blurred_observation_matches_the_gaussian_closed_form(unevenness):
    rng, shape, sigma = np.random.default_rng(0), (10, 12), 3.0
    model = mrf.FieldOfExperts([[[-1, 1], [0, 0]], [[-1, 0], [1, 0]]], [200.0], [[1], [1]])
    kernel = rng.random((3, 4))
    kernel /= kernel.sum()
    impulses = np.eye(120).reshape(-1, *shape)
    blur = np.array([signal.convolve(impulse, kernel, "same").ravel() for impulse in impulses]).T
    seen = rng.normal(0, 10, shape)
    precision = np.pad(rng.uniform(1 - unevenness, 1, (6, 8)) * sigma**-2, 2)
    filters = filter_matrix(model.filters, shape, "toroidal").toarray()
    curvature = filters.T @ filters / 200 + blur.T @ (precision.reshape(-1, 1) * blur)
    covariance = np.linalg.inv(curvature + EPSILON * np.eye(120))
    mean = covariance @ blur.T @ (precision * seen).ravel()

    observation = Blurred(
        Pixelwise(seen, precision), Blur(kernel, np.full((1, 1, 1), sigma**-2), shape, 1)
    )
    sampler = GibbsSampler(
        model, np.zeros((256, *shape)), rng, observation, "toroidal", TileSolver(1, (5, 3))
    )
    for _ in range(150):
        sampler.sweep()
    assert_has_moments(sampler, 400, mean.reshape(shape), covariance.diagonal().reshape(shape))


@pytest.mark.parametrize("name", ["pcd-3x3-8", "pcd-5x5-16"])
def test_tiles_agree_with_the_oracle_on_a_real_crop(photograph, name):
    rng, model = np.random.default_rng(0), mrf.load(name)
    noisy = rng.normal(photograph[30:48, 20:44], 25)
    observation = Pixelwise(noisy, 25**-2)
    # Tiles far smaller than the crop, so that gutters matter. Its chains stand in for the truth.
    tiled = GibbsSampler(
        model, np.tile(noisy, (32, 1, 1)), rng, observation, solver=TileSolver(1, (12, 8))
    )
    first, second, _ = chain_moments(tiled, 300, 1500)
    mean = first.mean(axis=0)
    variance = second.mean(axis=0) - mean**2

    oracle = GibbsSampler(model, np.tile(noisy, (8, 1, 1)), rng, observation, solver=ExactSolver())
    first, second, _ = chain_moments(oracle, 30, 45)
    scores = (first.mean(axis=0) - mean) / (first.std(axis=0, ddof=1) / np.sqrt(8))
    # Student's t with 7 degrees of freedom has a standard deviation of 1.18.
    assert 0.8 < np.sqrt(np.mean(scores**2)) < 1.6
    assert_agrees(((second - 2 * first * mean + mean**2) / variance).mean(axis=(1, 2)), 1)


def test_result_does_not_depend_on_threads(random_model, photograph):
    results = []
    for threads in (1, 3):
        start, rng = np.tile(photograph, (3, 2, 2)), np.random.default_rng(4)
        sampler = GibbsSampler(
            random_model(3, 4), start, rng, Pixelwise(start, 0.01), solver=TileSolver(threads)
        )
        for _ in range(4):
            sampler.sweep()
        results.append(sampler.images)
    np.testing.assert_array_equal(*results)


def test_many_threads_all_have_work(monkeypatch):
    """A photograph's sweep has a task for each of the 16 threads that 32 cores give a chain."""
    counts = []
    monkeypatch.setattr("mrf.sampling.tiled.run_tasks", lambda _, count, __: counts.append(count))
    model, image = mrf.load("best"), np.zeros((1, 340, 500))
    sampler = GibbsSampler(
        model, image, np.random.default_rng(0), solver=TileSolver(16, model.TILE)
    )
    sampler.sweep()
    sampler.sweep()
    assert min(counts) >= 16
