"""Each degradation does what it says, by a measure that does not share its code."""

import numpy as np
import pytest
from PIL import Image
from skimage import data

from mrf import InputError
from mrf.evaluation import Degradation, damage

GREY = np.full((300, 400), 100, np.uint8)


def test_poisson_gaussian_noise_has_its_mean_and_variance():
    observed = Degradation(gain=4, sigma=10).apply(GREY, 0).observed
    assert observed.mean() == pytest.approx(100, abs=0.3)
    assert observed.var() == pytest.approx(4 * 100 + 10**2, rel=0.02)


@pytest.mark.parametrize("correlation", [0.2, 0.6])
def test_correlated_noise_has_its_level_and_correlation(correlation):
    colour = np.dstack([GREY] * 3)
    noise = Degradation(sigma=10, correlation=correlation).apply(colour, 0).observed - 100
    assert noise.std() == pytest.approx(10, rel=0.02)
    for axis, expected in enumerate([correlation, correlation, 0]):
        assert np.mean(noise * np.roll(noise, 1, axis)) / 100 == pytest.approx(expected, abs=0.02)


@pytest.mark.parametrize(("missing", "share"), [("strokes", 0.1), (0.7, 0.7)])
def test_masks_hide_the_stated_share(missing, share):
    _, observed, facts = Degradation(missing=missing).apply(GREY, 0)
    assert facts["mask"].mean() == pytest.approx(share, abs=0.02)
    np.testing.assert_array_equal(observed, 100 * ~facts["mask"])


@pytest.mark.parametrize("periodic", [False, True])
def test_a_point_blurs_into_the_kernel(periodic):
    kernel, point = np.arange(15.0).reshape(3, 5), np.zeros((9, 11, 3))
    point[4, 5, 1] = 1
    clean, observed, _ = Degradation(kernel, periodic).apply(point, 0)
    assert clean.shape == observed.shape == ((9, 11, 3) if periodic else (7, 7, 3))
    ((row, column, _),) = np.argwhere(clean)
    np.testing.assert_allclose(observed[row - 1 : row + 2, column - 2 : column + 3, 1], kernel)
    assert observed.sum() == pytest.approx(kernel.sum())


@pytest.mark.parametrize("factor", [2, 3, 4])
def test_shrinking_agrees_with_pillow_away_from_the_border(factor):
    clean, small, _ = Degradation(factor=factor).apply(data.camera()[100:201, 200:263], 0)
    assert clean.shape == tuple(factor * side for side in small.shape)
    theirs = Image.fromarray(np.float32(clean)).resize(small.shape[::-1], Image.Resampling.BICUBIC)
    np.testing.assert_allclose(small[2:-2, 2:-2], np.asarray(theirs)[2:-2, 2:-2], atol=1e-3)


def test_a_mosaic_keeps_one_colour_at_each_pixel():
    observed = Degradation(pattern="GRBG").apply(np.tile([10, 20, 30], (3, 3, 1)), 0).observed
    np.testing.assert_array_equal(observed, [[20, 10, 20], [30, 20, 30], [20, 10, 20]])


@pytest.mark.parametrize(
    ("recipe", "cause"),
    [
        ({"pattern": "RGGB"}, "colour"),
        ({"kernel": np.ones((2, 3))}, "odd"),
        ({"kernel": np.ones((301, 1))}, "smaller"),
        ({"sigma": 1, "correlation": 1}, "correlation"),
    ],
)
def test_impossible_recipes_are_refused(recipe, cause):
    with pytest.raises(InputError, match=cause):
        Degradation(**recipe).apply(GREY, 0)


def test_kernels_keep_brightness():
    assert damage.gaussian_kernel().sum() == pytest.approx(1)
    assert damage.motion_kernel().sum() == pytest.approx(1)
