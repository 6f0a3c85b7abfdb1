import numpy as np
import pytest
from scipy import signal, stats

from baselines.densities.linear.spectra import autocorrelation, phase_scrambled, whitened


def circular_covariances(image):
    centred = image - image.mean()
    shifts = [(0, 0), (0, 1), (1, 0), (2, -3)]
    return np.array([np.mean(centred * np.roll(centred, shift, (0, 1))) for shift in shifts])


@pytest.fixture(params=[(120, 150), (121, 149)])
def image(request):
    """Sparse impulses, smeared to the right by a filter whose correlations are 0.8 ** distance."""
    return signal.lfilter([1], [1, -0.8], np.random.default_rng(0).laplace(size=request.param)) + 9


def test_the_autocorrelation_is_the_mean_product_at_each_offset(image):
    found, standard = autocorrelation(image, 3), stats.zscore(image, axis=None)
    assert found[3 + 1, 3 - 2] == pytest.approx(np.mean(standard[1:, :-2] * standard[:-1, 2:]))
    np.testing.assert_allclose(found[3], 0.8 ** np.abs(np.arange(-3, 4)), atol=0.03)
    assert not autocorrelation(np.ones((5, 5)), 2).any()


def test_whitening_removes_the_correlations_and_keeps_the_heavy_tails(image):
    white = whitened(image)
    np.testing.assert_allclose(circular_covariances(white), [1, 0, 0, 0], atol=2 / image.size)
    assert stats.kurtosis(white, axis=None) > stats.kurtosis(image, axis=None)


def test_scrambling_keeps_the_correlations_and_removes_the_heavy_tails(image):
    scrambled = phase_scrambled(image, np.random.default_rng(1))
    np.testing.assert_allclose(circular_covariances(scrambled), circular_covariances(image))
    impulses = signal.lfilter([1, -0.8], [1], scrambled)[:, 1:]
    assert stats.kurtosistest(impulses, axis=None).pvalue > 1e-3
