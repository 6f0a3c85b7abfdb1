"""Model files, the registry and the whitening."""

import numpy as np
import pytest
from scipy.stats import multivariate_normal

from baselines import densities
from baselines.densities.gaussian import Gaussian
from baselines.densities.whitening import Whitening
from mrf.errors import InputError

POINTS = np.random.default_rng(0).standard_normal((200, 4)) @ np.triu(np.full((4, 4), 3.0)) + 5


@pytest.fixture
def saved(tmp_path):
    Gaussian.fit(POINTS, None).save(tmp_path / "model")
    return tmp_path / "model"


def test_gaussian_is_that_of_the_mean_and_covariance(saved):
    expected = multivariate_normal(POINTS.mean(axis=0), np.cov(POINTS.T, ddof=0)).logpdf(POINTS)
    np.testing.assert_allclose(densities.load(saved).log_density(POINTS), expected)


@pytest.mark.parametrize("symmetric", [False, True])
def test_whitening_whitens_and_inverts(symmetric):
    whitening = Whitening.fit(POINTS, symmetric=symmetric)
    white = whitening.apply(POINTS)
    np.testing.assert_allclose(white.T @ white / len(white), np.eye(4), atol=1e-10)
    np.testing.assert_allclose(whitening.invert(white), POINTS)
    assert np.allclose(whitening.matrix, whitening.matrix.T) == symmetric


def test_points_without_a_density_are_refused():
    with pytest.raises(InputError, match="fewer than their 4 dimensions"):
        Whitening.fit(POINTS - POINTS.mean(axis=1, keepdims=True))
    with pytest.raises(InputError, match="too few"):
        Whitening.fit(POINTS[:4])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format_version": 99}, "upgrade"),
        ({"kind": "os:system"}, "no density model"),
        ({"kind": "mog"}, "damaged"),
        ({"model.whitening.mean": np.array([{}])}, "damaged"),
    ],
)
def test_altered_file_is_refused(saved, change, message):
    with np.load(saved) as arrays:
        np.savez(saved.with_suffix(".npz"), **(dict(arrays) | change))
    with pytest.raises(InputError, match=message):
        densities.load(saved.with_suffix(".npz"))


def test_missing_cut_or_other_file_is_refused(saved):
    with pytest.raises(InputError, match="kind 'pca', not 'mog'"):
        densities.model_class("mog").load(saved)
    saved.write_bytes(saved.read_bytes()[:300])
    with pytest.raises(InputError, match="damaged"):
        densities.load(saved)
    with pytest.raises(InputError, match="cannot read"):
        densities.load(saved.with_name("absent"))
