"""Each model of noise: its transform, its file, and restoration under it."""

import numpy as np
import pytest
from scipy import ndimage, signal, stats
from skimage import data

import mrf
from mrf.evaluation import Degradation, coverage, damage
from mrf.noise import Correlated, Curve, PoissonGaussian, White, load

CLEAN = data.camera()[60:188:2, 180:308:2] * 0.8 + 20
MAP = np.linspace(3, 30, 64) * np.ones((64, 1))
CURVE = Curve([20, 170, 240], [3, 18, 8])
QUICK = {"quality": "fast", "threads": 1, "data_range": 255}

pytestmark = pytest.mark.filterwarnings("ignore::mrf.ConvergenceWarning")


def error(estimate, truth=CLEAN):
    return 10 * np.log10(np.mean((estimate - truth) ** 2))


@pytest.mark.parametrize("photons", [0.5, 2, 30])
@pytest.mark.parametrize("sigma", [0, 2])
def test_the_inverse_transform_of_counts_is_unbiased(photons, sigma):
    noise, counts = PoissonGaussian(3, sigma, 100), np.arange(200)
    reads = sigma * stats.norm.ppf((np.arange(400) + 0.5) / 400)
    values = noise.stabilised(100 + 3 * counts[:, None] + reads).mean(axis=1)
    mean = stats.poisson.pmf(counts, photons) @ values
    assert (noise.brightness_at(mean) - 100) / 3 == pytest.approx(photons, abs=0.05)


def test_a_curves_transform_evens_the_noise_and_can_be_undone():
    places = np.array([-50, 10, 60, 200, 400.0])
    slopes = (CURVE.stabilised(places + 0.01) - CURVE.stabilised(places - 0.01)) / 0.02
    np.testing.assert_allclose(slopes**2 * CURVE.variance(places), 1, rtol=0.06)
    np.testing.assert_allclose(CURVE.brightness_at(CURVE.stabilised(places)), places)


@pytest.mark.parametrize(
    "noise",
    [White([1, 2, 3]), White(MAP), PoissonGaussian(2, 1, 9), Correlated.between(CURVE, 0.5, 0.3)],
    ids=str,
)
def test_a_saved_model_is_the_same(tmp_path, noise):
    noise.save(tmp_path / "a.json")
    again = load(tmp_path / "a.json")
    assert str(again) == str(noise)
    colour = np.dstack([CLEAN] * 3)
    np.testing.assert_array_equal(again.variance(colour), noise.variance(colour))


@pytest.mark.parametrize(
    "text", ["", "[]", '{"format": "mrf-priors/noise", "format_version": 1, "kind": "white"}']
)
def test_a_damaged_file_is_named(tmp_path, text):
    (tmp_path / "a.json").write_text(text)
    with pytest.raises(mrf.InputError, match=r"cannot read the noise .*a\.json"):
        load(tmp_path / "a.json")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (lambda: {"noise": White(3), "sigma": 3}, "not both"),
        (lambda: {"noise": 3}, "a model from mrf.noise"),
        (lambda: {"sigma": MAP[1:]}, "a map of the image's size"),
        (lambda: {"noise": PoissonGaussian(1, offset=999)}, "above every value"),
        (lambda: {"noise": Curve([2, 1], [1, 1])}, "must rise"),
        (lambda: {"noise": Correlated.between(White(MAP), 0.5)}, "without a map"),
        (lambda: {"noise": Correlated(White(3), np.ones((1, 9, 9)))}, "positive definite"),
        (lambda: {"noise": Correlated.between(CURVE, 0.5), "kernel": [[1, 1]]}, "under a blur"),
        (lambda: {"noise": Correlated.between(White(3), 0, 0.5), "colour": "rgb"}, "opponent"),
    ],
)
def test_what_cannot_be_sampled_is_refused(options, cause):
    with pytest.raises(mrf.InputError, match=cause):
        mrf.posterior(data.astronaut()[:64, :64], **options())


def made(kind, clean):
    rng = np.random.default_rng(0)
    if kind == "map":
        return rng.normal(clean, MAP), White(MAP)
    if kind == "curve":
        return rng.normal(clean, CURVE.variance(clean) ** 0.5), CURVE
    if kind == "counts":
        return 4.0 * rng.poisson(clean / 4), PoissonGaussian(4)
    _, noisy, facts = Degradation(sigma=12, correlation=0.6).apply(clean, 0)
    return noisy, Correlated.filtered(White(12), facts["noise_kernel"])


@pytest.mark.parametrize("kind", ["map", "curve", "counts", "correlated"])
@pytest.mark.parametrize("task", ["alone", "mask", "blur"])
def test_the_true_model_beats_one_sigma_and_knows_its_error(kind, task):
    options = {
        "alone": {},
        "mask": {"mask": np.random.default_rng(1).random(CLEAN.shape) < 0.2},
        "blur": {"kernel": damage.gaussian_kernel()[3:6, 3:6]},
    }[task]
    taps = options.get("kernel", np.ones((1, 1)))
    seen = signal.convolve2d(CLEAN, taps / taps.sum(), "same", "symm")
    noisy, noise = made(kind, seen)
    result = mrf.posterior(noisy, noise=noise, **options, **QUICK)
    plain = mrf.posterior(noisy, np.std(noisy - seen), **options, **QUICK)
    assert error(result.mean) < error(plain.mean)
    assert 0.8 < coverage(CLEAN, result.mean, result.std) < 0.97


def test_a_few_photons_keep_their_mean_brightness():
    light = CLEAN / 80
    counts = np.random.default_rng(0).poisson(light).astype(np.uint16)
    result = mrf.posterior(counts, noise=PoissonGaussian(1), quality="fast", samples=1)
    assert result.mean.mean() == pytest.approx(counts.mean(), rel=0.03)
    assert error(result.mean, light) < error(counts, light) - 8
    assert result.samples.min() >= 0


def test_hot_pixels_are_filled_in_and_stars_are_kept():
    places = tuple(np.random.default_rng(0).integers(4, 60, (2, 6)))
    points = np.zeros(CLEAN.shape)
    points[places] = 1
    for width, expected in (0, 6), (0.6, 0):
        light = 30 + 2000 * ndimage.gaussian_filter(points, width)
        counts = np.random.default_rng(1).poisson(light).astype(np.uint16)
        result = mrf.posterior(counts, noise=PoissonGaussian(1), quality="fast")
        assert result.hot_pixels == expected
        np.testing.assert_allclose(result.mean[places], 30 if expected else light[places], 0.2)
