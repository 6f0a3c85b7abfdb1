"""What every denoiser promises."""

import subprocess
import sys
from functools import partial

import numpy as np
import pytest
from skimage import data
from skimage.metrics import peak_signal_noise_ratio

from baselines import denoisers
from mrf.errors import InputError

CLEAN = data.camera()[90:137, 200:261].astype(float)


def add_noise(image, sigma):
    return image + sigma * np.random.default_rng(0).standard_normal(image.shape)


def psnr(image):
    return peak_signal_noise_ratio(CLEAN, image, data_range=255)


@pytest.fixture(scope="module", params=["bm3d", "bls_gsm", "nlsc", "roth_black", "epll"])
def denoise(request, write_experts):
    if request.param == "bm3d" and (reason := denoisers.bm3d_unavailable()):
        pytest.skip(reason)
    if request.param == "roth_black":
        # Two derivatives stand in for the published model, which is a download.
        derivatives = 0.1 * np.array([[[-1, 1], [0, 0]], [[-1, 0], [1, 0]]])
        return partial(denoisers.roth_black, coefficients=write_experts(derivatives, [3.0, 3.0]))
    return getattr(denoisers, request.param)


@pytest.mark.parametrize(("sigma", "gain"), [(10, 2), (25, 5), (60, 7)])
def test_improves_psnr(denoise, sigma, gain):
    noisy = add_noise(CLEAN, sigma)
    assert psnr(denoise(noisy, sigma)) > psnr(noisy) + gain


@pytest.mark.parametrize("shape", [(1, 1), (1, 40), (7, 2), (8, 8), (33, 17)])
def test_takes_any_shape(denoise, shape):
    estimate = denoise(add_noise(np.full(shape, 100.0), 25), 25)
    assert estimate.shape == shape
    assert estimate.dtype == np.float64
    assert np.abs(estimate - 100).max() < 75


@pytest.mark.parametrize("level", [0, 128, 255])
def test_keeps_a_constant_image(denoise, level):
    np.testing.assert_allclose(denoise(np.full((20, 23), level), 25), level, atol=0.1)


@pytest.mark.parametrize("sigma", [0, 0.01])
def test_changes_little_without_noise(denoise, sigma):
    np.testing.assert_allclose(denoise(CLEAN[:18, :18], sigma), CLEAN[:18, :18], atol=0.1)


def test_depends_on_the_values_alone_and_leaves_them_unchanged(denoise):
    levels = add_noise(CLEAN[:24, :30], 25).clip(0, 255).astype(np.uint8)
    floats = np.asfortranarray(levels, dtype=float)
    np.testing.assert_array_equal(denoise(floats, 25.0), denoise(levels, np.uint8(25)))
    np.testing.assert_array_equal(floats, levels)


@pytest.mark.parametrize(
    ("image", "sigma", "cause"),
    [
        (np.zeros((9, 9, 3)), 25, "grey image"),
        (np.zeros((0, 9)), 25, "grey image"),
        (np.full((9, 9), np.nan), 25, "finite"),
        (np.zeros((9, 9)), -1, "sigma"),
        (np.zeros((9, 9)), np.nan, "sigma"),
    ],
)
def test_refuses_bad_input(denoise, image, sigma, cause):
    with pytest.raises(InputError, match=cause):
        denoise(image, sigma)


def test_importing_loads_no_heavy_library():
    script = "import sys; from baselines.denoisers import bm3d; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"bm3d", "bm4d", "numba", "scipy"} & set(loaded)


def test_a_missing_bm3d_is_explained(monkeypatch):
    monkeypatch.setitem(sys.modules, "bm3d", None)
    assert "mrf-priors[bm3d]" in denoisers.bm3d_unavailable()
    with pytest.raises(ImportError, match="non-commercial"):
        denoisers.bm3d(CLEAN, 25)
