"""Arrays and arguments as people have them."""

import numpy as np
import pytest
from PIL import Image
from skimage import data

import mrf
from mrf.levels import Levels
from mrf.sampling.exact import filter_matrix

pytestmark = pytest.mark.filterwarnings("ignore::mrf.ConvergenceWarning")

QUICK = {"model": "pcd-3x3-8", "quality": "fast", "threads": 1}
FACE = data.astronaut()[90:122, 200:232]


@pytest.mark.parametrize("value", [65535, 0])
def test_a_hot_or_dead_pixel_stays_and_does_not_spread(clean, noisy, gain, value):
    counts, truth = (noisy + 20000).astype(np.uint16), clean + 20000
    counts[20, 20] = truth[20, 20] = value
    restored = mrf.denoise(counts, **QUICK)
    assert restored[20, 20] == value
    assert gain(restored, counts, truth) > 4
    assert np.abs(restored - truth)[19:22, 19:22].max() < 30


def test_a_bright_region_does_not_switch_denoising_off(clean, noisy, gain):
    lamp = 50_000 * (np.arange(clean.shape[1]) > 35)
    assert gain(mrf.denoise(noisy + lamp, **QUICK), noisy + lamp, clean + lamp) > 2


@pytest.mark.parametrize(
    ("dtype", "offset", "options"),
    [
        (np.int16, -1000, {}),
        (np.int16, -100, {"data_range": 255}),
        (np.uint16, 100, {"data_range": 255, "clipped": False}),
        (np.int32, 2**30, {}),
        (np.float16, -100, {}),
    ],
)
def test_inpainting_keeps_known_pixels_of_any_value(clean, dtype, offset, options):
    image, mask = (clean + offset).astype(dtype), np.eye(*clean.shape, dtype=bool)
    filled = mrf.inpaint(image, mask, **options, **QUICK)
    np.testing.assert_array_equal(filled[~mask], image[~mask], strict=True)
    assert np.abs(filled - (clean + offset))[mask].mean() < 8


def test_a_masked_array_is_filled_and_denoised(clean, noisy, gain):
    hidden = np.eye(*clean.shape, dtype=bool)
    result = mrf.posterior(np.ma.masked_invalid(np.where(hidden, np.nan, noisy)), **QUICK)
    assert result.sigma == pytest.approx(10, rel=0.2)
    assert gain(result.image, noisy, clean) > 4


@pytest.mark.parametrize("mode", ["P", "YCbCr"])
def test_a_pillow_image_is_read_as_it_looks(mode):
    image = Image.fromarray(FACE).convert(mode)
    np.testing.assert_array_equal(mrf.denoise(image, 0), np.asarray(image.convert("RGB")))


@pytest.mark.parametrize("colour", ["opponent", "rgb"])
def test_one_sigma_a_channel_beats_any_single_one(gain, colour):
    sigmas = (4, 10, 30)
    noisy = np.random.default_rng(0).normal(FACE, sigmas).round().clip(0, 255).astype(np.uint8)
    result = mrf.posterior(noisy, sigmas, colour=colour, **QUICK)
    assert result.sigma == sigmas
    errors = np.sqrt(np.mean((result.mean - FACE) ** 2, axis=(0, 1)))
    assert (errors < sigmas).all()
    np.testing.assert_allclose(result.std.mean(axis=(0, 1)), errors, rtol=0.4)
    for sigma in sigmas:
        assert gain(result.mean, mrf.denoise(noisy, sigma, colour=colour, **QUICK), FACE) > 0


def test_a_channel_without_noise_is_kept():
    noisy = np.random.default_rng(0).normal(FACE, (0, 10, 10))
    np.testing.assert_array_equal(mrf.denoise(noisy, [0, 10, 10], **QUICK)[..., 0], FACE[..., 0])


def test_numpy_scalars_are_numbers(noisy):
    plain = mrf.denoise(noisy, 10, data_range=255, samples=1, seed=255, **QUICK)
    options = {"data_range": np.uint8(255), "samples": np.int8(1), "seed": np.uint8(255)}
    scalars = mrf.denoise(noisy, np.uint8(10), **options | QUICK | {"threads": np.int64(1)})
    np.testing.assert_array_equal(scalars, plain)


@pytest.mark.parametrize("options", [{}, {"data_range": 255}, {"kernel": np.ones((1, 1))}])
@pytest.mark.parametrize("shape", [(1, 1), (1, 1, 3)])
def test_one_pixel_is_as_uncertain_as_its_noise(shape, options):
    pixel = 100.0 + 9 * np.arange(np.prod(shape)).reshape(shape)
    result = mrf.posterior(pixel, 20, **options, **QUICK)
    np.testing.assert_allclose(result.mean, pixel, atol=0.1)
    # At least 190 independent draws give the std to 5%.
    np.testing.assert_allclose(result.std, 20, rtol=4 * 0.05)


def test_a_tiny_image_has_the_closed_form_of_a_gaussian_prior():
    model = mrf.FieldOfExperts([[[-1, 1], [0, 0]], [[-1, 0], [1, 0]]], [4.0], [[1], [1]])
    image = np.array([[90.0, 130, 100], [80, 120, 140]])
    result = mrf.posterior(image, 20, model=model, data_range=255, threads=1)
    seen = np.pad(np.ones(image.shape, bool), 3).ravel()
    filters = filter_matrix(model.filters, (8, 9), "toroidal")
    precision = (filters.T @ filters).toarray() / 4 + np.diag(seen / 400)
    covariance = np.linalg.inv(precision)[seen][:, seen]
    # 480 independent draws give the std to 3.2%, and each pixel's offset of std 1.3 to 0.06.
    np.testing.assert_allclose(result.std.ravel(), covariance.diagonal() ** 0.5, rtol=4 * 0.032)
    np.testing.assert_allclose(result.mean.ravel(), covariance @ image.ravel() / 400, atol=4 * 0.06)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"image": "photo.png"}, "integers or floats"),
        ({"image": [[1, 2], [3]]}, "rectangular"),
        ({"image": Image.new("HSV", (8, 8))}, "convert it to RGB"),
        ({"image": FACE / 255, "sigma": 20}, "own units"),
        ({"image": FACE / 255, "sigma": 20, "data_range": 255}, "own units"),
        ({"image": np.full((4, 4), 2**60)}, "too large"),
        ({"sigma": "5"}, "sigma must hold"),
        ({"sigma": [5, 5]}, "one a channel"),
        ({"sigma": [5, -1, 5]}, "between 0 and"),
        ({"data_range": "255"}, "positive number"),
        ({"clipped": "no"}, "True or False"),
        ({"levels": (0, 255)}, "find_levels"),
        ({"levels": Levels(0, 255), "data_range": 255}, "beside levels"),
        ({"mask": "mask.png"}, "mask must hold"),
        ({"model": 3}, "model must be"),
        ({"quality": ["fast"]}, "quality must be"),
        ({"samples": 1.5}, "whole number"),
        ({"seed": None}, "whole number"),
        ({"threads": "2"}, "whole number"),
        ({"color": "rgb"}, "no option color"),
    ],
)
def test_any_bad_argument_is_an_input_error(options, cause):
    with pytest.raises(mrf.InputError, match=cause):
        mrf.denoise(**{"image": FACE} | options)
