import json

import numpy as np
import pytest
from scipy import fft, ndimage, signal
from skimage import data, restoration

import mrf
from mrf import qualities
from mrf.colour import TO_OPPONENT, mix_channels
from mrf.images import read_grey
from mrf.model import cliques
from mrf.qualities import Schedule
from mrf.restoration.pilot import pilot_estimate
from mrf.sampling.exact import filter_matrix
from mrf.sampling.saturation import Saturated

SMALL = {"model": "pcd-3x3-8", "threads": 1}
FAST = SMALL | {"quality": "fast"}
# Flat images and faint noise mix slowly.
MAY_NOT_CONVERGE = pytest.mark.filterwarnings("ignore::mrf.ConvergenceWarning")


def psnr(estimate, clean):
    return 10 * np.log10(255**2 / np.mean((np.clip(estimate, 0, 255) - clean.astype(float)) ** 2))


def noisy_bytes(clean, sigma, seed=0):
    return np.random.default_rng(seed).normal(clean, sigma).round().clip(0, 255).astype(np.uint8)


@pytest.mark.parametrize(
    ("quality", "loss"), [("fast", 0.12), ("standard", 0.05), ("paper", 0.025), ("precise", 0.008)]
)
def test_gaussian_prior_gives_the_closed_form_within_the_reported_error(photograph, quality, loss):
    model = mrf.FieldOfExperts([[[-1, 1], [0, 0]], [[-1, 0], [1, 0]]], [300.0], [[1], [1]])
    noisy = np.random.default_rng(0).normal(photograph[:34, :40], 25)
    result = mrf.posterior(noisy, 25, model=model, data_range=255, quality=quality)

    # The picture sits on a torus, within a band of unseen pixels.
    seen = np.pad(np.ones(noisy.shape, bool), 3).ravel()
    filters = filter_matrix(model.filters, (40, 46), "toroidal")
    covariance = np.linalg.inv((filters.T @ filters).toarray() / 300 + np.diag(seen / 625))[seen][
        :, seen
    ]
    error = np.sqrt(np.mean((result.mean.ravel() - covariance @ noisy.ravel() / 625) ** 2))
    assert result.converged
    assert error == pytest.approx(result.mc_error, rel=0.25)
    assert 10 * np.log10(1 + error**2 / covariance.diagonal().mean()) < loss
    assert result.std.mean() == pytest.approx(np.sqrt(covariance.diagonal()).mean(), rel=0.03)


@pytest.mark.parametrize(("name", "expected"), [("102061", 28.64), ("300091", 29.28)])
def test_published_2010_model_gives_the_known_scores(data_folder, name, expected):
    published = json.loads((data_folder / "published/schmidt-2010-3x3.json").read_text())
    model = mrf.FieldOfExperts(*(published[key] for key in ("filters", "variances", "weights")))
    clean = read_grey(data_folder / f"BSDS300/images/test/{name}.jpg")
    result = mrf.posterior(
        noisy_bytes(clean, 25, int(name)), 25, model=model, quality="paper", clipped=False
    )
    assert psnr(result.mean, clean) == pytest.approx(expected, abs=0.06)


def test_denoising_beats_the_best_total_variation_and_knows_its_error(photograph):
    noisy = noisy_bytes(photograph, 25)
    result = mrf.posterior(noisy, 25, samples=3, **SMALL)
    rivals = [255 * restoration.denoise_tv_chambolle(noisy, weight) for weight in (0.05, 0.07, 0.1)]
    assert psnr(result.mean, photograph) > max(psnr(rival, photograph) for rival in rivals)
    assert 0.8 < np.mean(np.abs(result.mean - photograph) < 1.645 * result.std) < 0.97
    assert np.mean((result.samples - result.mean) ** 2) == pytest.approx(
        np.mean(result.std**2), rel=0.1
    )
    assert result.converged
    assert 1 < result.rhat < 1.02


def test_one_seed_gives_one_result_at_any_depth_and_thread_count(photograph):
    noisy = noisy_bytes(np.tile(photograph, (2, 2)), 25)
    one = mrf.posterior(noisy, 25, **FAST)
    np.testing.assert_array_equal(mrf.posterior(noisy, 25, **FAST | {"threads": 4}).mean, one.mean)
    deep = mrf.posterior(noisy.astype(np.uint16) * 257, 25 * 257, data_range=65535, **FAST)
    np.testing.assert_allclose(deep.mean / 257, one.mean, rtol=1e-6)
    assert (deep.image.dtype, one.image.dtype) == (np.uint16, np.uint8)
    assert not np.array_equal(mrf.posterior(noisy, 25, seed=1, **FAST).mean, one.mean)


@MAY_NOT_CONVERGE
def test_saturation_is_modelled_for_integers_by_default():
    clean = np.full((48, 48), 250.0)
    noisy = noisy_bytes(clean, 25)
    assert mrf.denoise(noisy, 25, **SMALL).mean() == pytest.approx(250, abs=2)
    assert mrf.denoise(noisy, 25, clipped=False, **SMALL).mean() == pytest.approx(
        noisy.mean(), abs=1
    )


def test_opponent_colour_beats_separate_channels():
    clean = data.astronaut()[60:124, 180:244]
    noisy = noisy_bytes(clean, 25)
    opponent, apart = (
        mrf.denoise(noisy, 25, colour=space, **FAST) for space in ("opponent", "rgb")
    )
    assert psnr(opponent, clean) > psnr(apart, clean) + 1


def test_grey_stored_as_rgb_is_restored_as_grey(photograph):
    noisy = noisy_bytes(photograph, 25)
    np.testing.assert_array_equal(
        mrf.denoise(np.dstack([noisy] * 3), **FAST), np.dstack([mrf.denoise(noisy, **FAST)] * 3)
    )


@pytest.mark.parametrize("colour", [False, True])
def test_inpainting_keeps_known_pixels_and_ignores_the_others(photograph, colour):
    clean = data.astronaut()[60:124, 180:244] / 255 if colour else photograph / 255
    mask = np.random.default_rng(0).random(clean.shape[:2]) < 0.5
    mask[20:35, 20:35] = True
    damaged = clean.copy()
    damaged[mask] = np.nan
    result = mrf.posterior(damaged, mask=mask, data_range=1, samples=1, **FAST)
    np.testing.assert_allclose(result.samples[0][~mask], clean[~mask], rtol=1e-6)
    np.testing.assert_array_equal(result.image[~mask], clean[~mask])
    assert result.std[~mask].max() == 0 < result.std[mask].min()
    nearest = clean[tuple(ndimage.distance_transform_edt(mask, return_indices=True)[1])]
    assert psnr(255 * result.mean, 255 * clean) > psnr(255 * nearest, 255 * clean) + 1


@pytest.mark.parametrize("shape", [(5, 7), (4, 6)])
@MAY_NOT_CONVERGE
def test_deblurring_undoes_a_lopsided_convolution(photograph, shape):
    kernel = np.zeros(shape)
    kernel[0, :], kernel[:, 0] = 1, 2
    blurred = signal.convolve(photograph, kernel / kernel.sum(), "same")[8:-8, 8:-8]
    clean = photograph[8:-8, 8:-8]
    restored = mrf.deblur(noisy_bytes(blurred, 1), kernel, 1, **FAST)
    assert psnr(restored, clean) > psnr(blurred, clean) + 8


@pytest.mark.parametrize("shape", [(1, 1), (1, 40), (40, 1), (2, 3), (7, 5, 3), (9, 9, 1)])
@pytest.mark.parametrize("sigma", [None, 20])
@MAY_NOT_CONVERGE
def test_tiny_and_constant_images_come_out_whole(shape, sigma):
    flat = np.full(shape, 100, np.uint8)
    restored = mrf.denoise(flat, sigma, **FAST)
    assert (restored.shape, restored.dtype) == (shape, np.uint8)
    assert np.abs(restored - 100.0).max() <= (0 if sigma is None else 10)
    assert np.isfinite(
        mrf.posterior(noisy_bytes(flat, 20), sigma, kernel=np.ones((3, 3)), **FAST).std
    ).all()


@MAY_NOT_CONVERGE
def test_a_single_row_is_denoised():
    clean = np.repeat([[60.0, 180, 90]], 100, axis=1)
    noisy = noisy_bytes(clean, 20)
    assert psnr(mrf.denoise(noisy, **SMALL), clean) > psnr(noisy, clean) + 4


def test_running_out_of_sweeps_is_reported(photograph, monkeypatch):
    monkeypatch.setitem(qualities.SCHEDULES, "fast", Schedule(0.001, 4, 30))
    with pytest.warns(mrf.ConvergenceWarning, match="higher quality") as caught:
        result = mrf.posterior(noisy_bytes(photograph, 25), 25, **FAST)
    assert caught[0].filename == __file__
    assert (result.converged, result.sweeps) == (False, 60)


GREY = noisy_bytes(np.full((32, 32), 128), 25)


@pytest.mark.parametrize(
    ("image", "options", "cause"),
    [
        (np.where(np.eye(32), np.nan, GREY), {"data_range": 255}, "32 NaN"),
        (GREY * 1.0, {"data_range": 1}, "does not fit"),
        (GREY, {"data_range": 4095}, "more than uint8"),
        (GREY, {"sigma": -1}, "between 0 and"),
        (GREY, {"sigma": np.nan}, "between 0 and"),
        (GREY, {"sigma": 0.1}, "implausibly small"),
        (GREY / 255, {"sigma": 25, "data_range": 1}, "between 0 and"),
        (GREY.astype(np.uint16) * 257, {"sigma": 25}, "implausibly small"),
        (GREY, {"mask": np.zeros((31, 32))}, "mask has shape"),
        (GREY, {"mask": np.ones((32, 32))}, "every pixel"),
        (GREY, {"kernel": [[1, -1]]}, "positive sum"),
        (GREY, {"quality": "best"}, "quality must be"),
        (np.zeros((4, 4, 4), np.uint8), {}, "shape"),
        (np.broadcast_to(np.uint8(0), (13_000, 13_000)), {}, "150 megapixels"),
    ],
)
def test_bad_input_is_refused(image, options, cause):
    with pytest.raises(mrf.InputError, match=cause):
        mrf.posterior(image, **options)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, "best"),
        ({"kernel": np.ones((2, 2))}, "best"),
        ({"quality": "fast"}, "best"),
        ({"mask": np.eye(13, 18)}, "pcd-5x5-16"),
    ],
)
@MAY_NOT_CONVERGE
def test_the_default_model_suits_the_task(photograph, monkeypatch, options, expected):
    for name, schedule in qualities.SCHEDULES.items():
        monkeypatch.setitem(qualities.SCHEDULES, name, schedule._replace(burn_in=2, most_sweeps=20))
    clean = photograph[40:53, 40:58]
    noisy = noisy_bytes(clean, 20, 0)
    default, named = (
        mrf.posterior(noisy, 20, model=model, threads=1, **options) for model in (None, expected)
    )
    np.testing.assert_array_equal(default.mean, named.mean)
    assert default.mean.shape == clean.shape


def test_the_best_model_denoises_better_than_the_papers(photograph):
    noisy = noisy_bytes(photograph, 25, 0)
    best, papers = (
        np.square(mrf.posterior(noisy, 25, model=model).mean - photograph).mean()
        for model in ("best", "pcd-5x5-16")
    )
    assert best < papers


def test_the_pilot_is_the_sliding_cosine_filter_on_a_torus(photograph):
    noisy = np.random.default_rng(0).normal(np.tile(photograph[:70, :21], (2, 1)), 25)
    places = np.arange(noisy.size).reshape(noisy.shape)
    members = cliques(places, 8, "toroidal")[::2].reshape(-1, 8, 8)

    def shrunk(gains):
        gains[:, 0, 0] = 1
        patches = fft.idctn(gains * spectra(noisy), axes=(1, 2), norm="ortho")
        weights = np.broadcast_to(1 / (gains**2).sum((1, 2), keepdims=True), patches.shape)
        sums = [np.bincount(members.ravel(), part.ravel()) for part in (weights * patches, weights)]
        return np.divide(*sums).reshape(noisy.shape)

    def spectra(image):
        return fft.dctn(image.ravel()[members], axes=(1, 2), norm="ortho")

    powers = spectra(shrunk(1.0 * (np.abs(spectra(noisy)) > 2.7 * 25))) ** 2
    found = pilot_estimate(np.float32([noisy]), 25, threads=2)[0]
    np.testing.assert_allclose(found, shrunk(powers / (powers + 625)), atol=0.01)


def test_saturation_is_the_same_in_any_basis_of_the_channels():
    rng = np.random.default_rng(0)
    seen = rng.normal(230, 25, (3, 6, 7)).clip(0, 255).astype(np.float32)
    images, precision = rng.normal(240, 9, seen.shape).astype(np.float32), np.float32(1 / 625)
    plain = Saturated(seen, precision).draw(images, np.random.default_rng(1)).values
    rotated = Saturated(seen, precision, basis=TO_OPPONENT).draw(
        mix_channels(TO_OPPONENT, images), np.random.default_rng(1)
    )
    assert (plain > 255).sum() == (seen == 255).sum() > 5
    np.testing.assert_allclose(mix_channels(TO_OPPONENT.T, rotated.values), plain, atol=1e-3)
