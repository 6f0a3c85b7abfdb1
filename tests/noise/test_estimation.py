"""The simplest model that fits is found, with the right numbers."""

import io

import numpy as np
import pytest
from PIL import Image
from skimage import data

import mrf
from mrf.evaluation import Degradation, psnr
from mrf.noise import Correlated, Curve, PoissonGaussian, White, estimate, estimate_series

CAMERA = data.camera()[:320, 96:416] * 0.8 + 25
COFFEE = data.coffee()[:256, 100:356] * 0.7 + 40


def noisy(clean, sigma, seed=0):
    return np.random.default_rng(seed).normal(clean, sigma).round().clip(0, 255).astype(np.uint8)


@pytest.mark.parametrize("clean", [CAMERA, COFFEE, np.full((200, 200), 100)], ids=np.shape)
@pytest.mark.parametrize("sigma", [6, 25])
def test_white_noise_is_white(clean, sigma):
    found = estimate(noisy(clean, sigma))
    assert isinstance(found, White)
    assert found.sigma == pytest.approx(sigma, rel=0.08)


def test_channels_that_differ_get_a_sigma_each():
    assert estimate(noisy(COFFEE, [12, 6, 16])).variance(COFFEE)[0, 0] ** 0.5 == pytest.approx(
        [12, 6, 16], rel=0.1
    )


@pytest.mark.parametrize(("gain", "sigma", "offset"), [(2, 6, 0), (30, 0, 500), (150, 0, 0)])
def test_photon_counts_give_their_line(gain, sigma, offset):
    rng, light = np.random.default_rng(0), (CAMERA - 20) * (1 if gain < 10 else 4)
    counts = offset + rng.normal(gain * rng.poisson(light / gain), sigma)
    found, places = estimate(counts), offset + np.quantile(light, [0.15, 0.5, 0.9])
    assert isinstance(found, PoissonGaussian)
    expected = PoissonGaussian(gain, sigma, offset).variance(places)
    np.testing.assert_allclose(found.variance(places), expected, rtol=0.2)


def test_a_tone_curve_gives_a_curve():
    ramp, made = np.linspace(30, 225, 400) * np.ones((300, 1)), Curve([30, 90, 225], [4, 10, 3])
    found = estimate(noisy(ramp, made.variance(ramp) ** 0.5))
    assert isinstance(found, Curve)
    np.testing.assert_allclose(found.variance(ramp[0, 20:]), made.variance(ramp[0, 20:]), rtol=0.25)


@pytest.mark.parametrize("correlation", [0.15, 0.6])
def test_correlation_is_measured(correlation):
    found = estimate(
        Degradation(sigma=10, correlation=correlation, rounded=True).apply(CAMERA, 0)[1]
    )
    assert isinstance(found, Correlated)
    assert found.covariances[0, 4, 5] == pytest.approx(correlation, abs=0.07)
    assert found.variance(CAMERA).mean() ** 0.5 == pytest.approx(10, rel=0.15)


@pytest.mark.parametrize("name", ["grass", "gravel", "brick", "chelsea", "coins", "page", "text"])
def test_clean_textures_have_no_noise(name):
    image = getattr(data, name)()
    assert estimate(image).variance(image).max() < 1


def test_a_series_shares_one_model_whatever_its_units():
    frames = [np.random.default_rng(seed).poisson(CAMERA[::3, ::3] / 4) for seed in range(6)]
    found, scaled = estimate_series(frames), estimate_series([7.5 * each + 90 for each in frames])
    assert (found.gain, scaled.gain) == pytest.approx((1, 7.5 * found.gain), rel=0.1)


@pytest.mark.filterwarnings("ignore::mrf.ConvergenceWarning")
def test_a_noisy_jpeg_comes_near_the_best_hand_set_sigma():
    clean, stream = CAMERA[40:168, 40:168], io.BytesIO()
    Image.fromarray(noisy(clean, 15)).save(stream, "JPEG", quality=50)
    image = np.asarray(Image.open(stream))
    blind, *by_hand = (psnr(clean, mrf.denoise(image, s, quality="fast")) for s in (None, 14, 20))
    assert blind > max(by_hand) - 1
