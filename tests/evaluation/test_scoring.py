"""The scores of a whole image, and the facts of real captures."""

import numpy as np
import pytest
from scipy import ndimage, optimize
from skimage import data

from mrf.errors import InputError
from mrf.evaluation import (
    Degradation,
    Scoring,
    captured,
    constant_error_bar,
    damage,
    negative_log_likelihood,
    psnr,
)

CLEAN = data.camera()[::4, ::4] // 2 + 60
NOISE = np.random.default_rng(0).standard_normal(CLEAN.shape)


@pytest.mark.parametrize("scale", [1 / 255, 4095 / 255, 257])
def test_an_estimate_on_another_scale_is_named(scale):
    with pytest.raises(InputError, match="give it in grey levels 0-255"):
        Scoring().score(CLEAN, CLEAN * float(scale))


def test_a_std_on_another_scale_is_named():
    with pytest.raises(InputError, match="give the std in grey levels"):
        Scoring().score(CLEAN, CLEAN + 5 * NOISE, std=5 / 255)


@pytest.mark.parametrize("clean", [CLEAN, 0 * CLEAN])
def test_a_bad_estimate_on_the_right_scale_is_scored(clean):
    assert Scoring().score(clean, clean + 200 * NOISE, std=0)["coverage"] < 0.6


def test_error_bars_are_scored_on_the_missing_values_inside_the_border():
    missing = np.zeros(CLEAN.shape, bool)
    missing[:40] = True
    mean = CLEAN + np.where(missing, 10.0, 0)
    mean[:4] = 0
    scores = Scoring(border=4).score(CLEAN, mean, std=5, missing=missing, constant=10)
    assert scores["psnr_missing"] == pytest.approx(20 * np.log10(25.5))
    assert (scores["coverage"], scores["coverage_99"]) == (0, 1)
    assert scores["constant_nll"] < scores["nll"]


def test_an_estimate_is_moved_onto_the_truth():
    assert Scoring(border=6, reach=3).score(CLEAN, np.roll(CLEAN, (2, -3), (0, 1)))["psnr"] > 100


def test_the_constant_error_bar_has_the_best_likelihood():
    estimates = [CLEAN + sigma * NOISE for sigma in (1, 6)]
    best = optimize.minimize_scalar(
        lambda std: sum(negative_log_likelihood(CLEAN, each, std) for each in estimates),
        bounds=(0, 20),
    )
    fitted = constant_error_bar([psnr(CLEAN, each) for each in estimates])
    assert fitted == pytest.approx(best.x, rel=1e-4)


def test_the_facts_of_a_capture_are_those_of_its_making():
    _, capture, made = Degradation(gain=2, sigma=6).apply(data.camera(), 0)
    assert captured(data.camera(), capture).facts == pytest.approx(made, rel=0.05)
    kernel = damage.motion_kernel()
    blurred = np.roll(ndimage.convolve(CLEAN.astype(float), kernel), 2, 0) + 3 * NOISE
    assert captured(CLEAN, blurred, kernel).facts["sigma"] == pytest.approx(3, rel=0.03)
