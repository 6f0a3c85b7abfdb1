"""Scores of estimates and of their error bars, against closed forms."""

import numpy as np
import pytest
from scipy import ndimage, stats
from skimage import data

from mrf import InputError, evaluation


def test_colour_ssim_is_the_mean_over_channels():
    clean = data.astronaut()[:64, :64]
    noisy = np.random.default_rng(0).normal(clean, (5, 10, 20))
    each = [evaluation.ssim(clean[..., c], noisy[..., c]) for c in range(3)]
    assert evaluation.ssim(clean, noisy) == pytest.approx(np.mean(each))


def test_shapes_are_never_broadcast():
    with pytest.raises(InputError, match=r"\(4, 1\).*\(4, 4\)"):
        evaluation.psnr(np.zeros((4, 4)), np.zeros((4, 1)))


def test_luminance_has_the_studio_range():
    black_and_white = np.uint8([[[0] * 3, [255] * 3]])
    np.testing.assert_allclose(evaluation.luminance(black_and_white), [[16, 235]])


def test_true_error_bars_are_calibrated_everywhere():
    clean = 60 + data.camera() // 2
    std = 2 + clean / 30
    mean = np.random.default_rng(0).normal(clean, std)
    scores = evaluation.uncertainty_scores(clean, mean, std)
    for level in 20, 50, 99:
        assert scores[f"coverage_{level}"] == pytest.approx(level / 100, abs=0.004)
    for key in "coverage", "coverage_dark", "coverage_bright", "coverage_edges":
        assert scores[key] == pytest.approx(0.9, abs=0.008)
    expected = -stats.norm.logpdf(clean, mean, np.sqrt(std**2 + 1 / 12)).mean()
    assert scores["nll"] == pytest.approx(expected)

    # One constant is as right on average, and is found out by the regions and the likelihood.
    constant = evaluation.uncertainty_scores(clean, mean, np.sqrt(np.mean(std**2)))
    assert constant["coverage_bright"] < 0.85 < 0.95 < constant["coverage_dark"]
    assert constant["nll"] > scores["nll"]


def test_only_the_scored_values_count():
    clean, scored = data.camera()[:64, :64], np.eye(64, dtype=bool)
    scores = evaluation.uncertainty_scores(clean, clean - 9.0 * scored, 1, scored)
    assert all(value == 0 for key, value in scores.items() if key != "nll")


def test_a_shift_is_found_to_a_quarter_of_a_pixel():
    clean = ndimage.gaussian_filter(data.camera()[100:200, 200:300].astype(float), 1)
    moved = ndimage.shift(clean, (2.25, -0.5), mode="nearest")
    np.testing.assert_array_equal(evaluation.best_shift(clean, moved, 4), (-2.25, 0.5))


def test_gain_and_offset_are_fitted_without_the_noise_shrinking_them():
    clean = data.camera().astype(float)
    noisy = np.random.default_rng(0).normal(0.5 * clean + 20, 30)
    np.testing.assert_allclose(evaluation.matched_in_gain(noisy, clean), 0.5 * clean + 20, atol=0.5)
