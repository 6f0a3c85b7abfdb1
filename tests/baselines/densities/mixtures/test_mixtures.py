"""The mixtures against dense algebra, and EM against known truths."""

import numpy as np
import pytest
from scipy.special import logsumexp, softmax
from scipy.stats import multivariate_normal

from baselines.densities.mixtures.components import Components
from baselines.densities.mixtures.models import GSM, MixtureOfGaussians, MixtureOfGSMs
from baselines.densities.mixtures.symmetry import cosine_whitening, symmetries
from baselines.densities.patches import to_patches, to_points
from baselines.densities.whitening import Whitening
from mrf.errors import InputError


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def random_components(rng, copies, size, scales, dimension=8):
    factors = rng.standard_normal((size, dimension, dimension + 2))
    return Components(
        rng.dirichlet(np.full(copies * size, 5)).reshape(copies, size),
        np.linalg.cholesky(factors @ factors.mT),
        rng.lognormal(size=(size, scales)),
        rng.dirichlet(np.full(scales, 5), size),
    )


def dense_terms(mixture, points):
    """Return the (N, copies, K) joint log-densities."""
    terms = np.empty((len(points), *mixture.weights.shape, mixture.scales.shape[1]))
    matrices = mixture.symmetries.matrices()
    for g, k, s in np.ndindex(terms.shape[1:]):
        gaussian = multivariate_normal(cov=mixture.scales[k, s] * mixture.covariances[k])
        prior = np.log(mixture.weights[g, k] * mixture.scale_weights[k, s])
        terms[:, g, k, s] = prior + gaussian.logpdf(points @ matrices[g].T)
    return logsumexp(terms, axis=3)


@pytest.mark.parametrize("shape", [(1, 1, 5), (1, 35, 1), (8, 18, 2)])
def test_density_and_posterior_are_those_of_dense_algebra(rng, shape):
    mixture = random_components(rng, *shape)
    points = mixture.sample(250, rng) * np.geomspace(0.01, 30, 250)[:, None]
    terms = dense_terms(mixture, points)
    expected = logsumexp(terms, axis=(1, 2))
    np.testing.assert_allclose(mixture.log_density(points), expected, rtol=1e-5)

    _, given = mixture.assign(points.astype(np.float32), 100, rng)
    shares = np.zeros(terms.shape)
    shares[given.row, given.copy, given.component] = given.share
    np.testing.assert_allclose(shares.sum(axis=(1, 2)), 1)
    # A systematic sample misses no share by more than one draw.
    np.testing.assert_allclose(shares, softmax(terms, axis=(1, 2)), atol=0.012)


@pytest.mark.parametrize("side", [2, 3, 4])
def test_symmetries_are_the_mirrors_and_turns_of_a_patch(rng, side):
    points = rng.standard_normal((99, side**2 - 1))
    whitening = cosine_whitening(Whitening.fit(points))
    white = symmetries(side**2 - 1, True).matrices() @ whitening.apply(points[:1])[0]
    patch = to_patches(points[:1])[0]
    turned = np.array([np.rot90(face, turns) for face in (patch, patch.T) for turns in range(4)])
    distances = np.abs(whitening.invert(white)[:, None] - to_points(turned).points).max(axis=2)
    assert distances.min(axis=0).max() < 1e-10


@pytest.mark.parametrize(
    ("cls", "shape", "settings"),
    [
        (GSM, (1, 1, 3), {"scales": 8}),
        (MixtureOfGaussians, (1, 3, 1), {"components": 5}),
        (MixtureOfGaussians, (1, 3, 1), {"components": 5, "updates": 1, "passes": 40}),
        (MixtureOfGSMs, (1, 3, 3), {"components": 5}),
        (MixtureOfGSMs, (8, 2, 3), {"components": 4, "symmetric": True}),
    ],
)
def test_em_reaches_the_likelihood_of_the_truth(rng, cls, shape, settings):
    whitening = cosine_whitening(Whitening(np.zeros(8), np.eye(8)))
    truth = MixtureOfGSMs(whitening, random_components(rng, *shape))
    model, fresh = cls.fit(truth.sample(30_000, rng), rng, **settings), truth.sample(5000, rng)
    assert abs(np.mean(truth.log_density(fresh) - model.log_density(fresh))) < 0.03


def test_repeated_and_zero_points_leave_a_proper_density(rng):
    points = np.concatenate([rng.standard_normal((40, 8)).repeat(5, axis=0), np.zeros((200, 8))])
    model = MixtureOfGSMs.fit(points, rng, components=20, updates=30)
    assert np.isfinite(model.log_density(np.concatenate([points, 1e3 * points]))).all()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"components": 0}, "components must be"),
        ({"passes": -1}, "passes must be"),
        ({"scales": 2.5}, "scales must be"),
        ({"components": 101}, "too few"),
        ({"symmetric": "no"}, "true or false"),
        ({"symmetric": True}, "not square patches"),
    ],
)
def test_bad_settings_are_refused(rng, settings, message):
    with pytest.raises(InputError, match=message):
        MixtureOfGSMs.fit(rng.standard_normal((100, 5)), rng, **settings)
