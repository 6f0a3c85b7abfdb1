import numpy as np
import pytest
from PIL import Image, ImageDraw
from scipy import ndimage
from skimage import data

import mrf

pytestmark = pytest.mark.filterwarnings("ignore::mrf.ConvergenceWarning")

SIDE = 72
ROWS, COLUMNS = np.mgrid[:SIDE, :SIDE]


def page():
    sheet = Image.new("L", (SIDE, SIDE), 255)
    for row, words in enumerate(
        ["A field of", "experts is", "a prior on", "images, not", "on type."]
    ):
        ImageDraw.Draw(sheet).text((3, 14 * row), words, fill=0)
    return np.asarray(sheet, float)


def line_art():
    sheet = Image.new("L", (SIDE, SIDE), 255)
    for ends in np.random.default_rng(0).integers(SIDE, size=(12, 4)).tolist():
        ImageDraw.Draw(sheet).line(ends, fill=0)
    return np.asarray(sheet, float)


def spots(width):
    return ndimage.gaussian_filter(
        np.random.default_rng(0).random(ROWS.shape) < 0.01, width, output=float
    )


#: Subjects with room between their details, in which noise can be measured and removed.
OPEN = {
    "page": page(),
    "grey page": 30 + 0.75 * page(),
    "line art": line_art(),
    "stars on black": 1200 * spots(1),
    "dots": 20 + 200 * spots(0),
    "half saturated": np.where(COLUMNS < SIDE // 2, 255, data.camera()[70:142, 220:292]),
}
DENSE = {
    "grass": data.grass()[:SIDE, :SIDE],
    "gravel": data.gravel()[:SIDE, :SIDE],
    "overexposed grass": 2.2 * data.grass()[:SIDE, :SIDE],
    "overexposed page": 20 + 1.1 * page(),
    "hatching": 255.0 * ((ROWS + COLUMNS) % 4 > 0),
    "random bits": 50 + 150.0 * np.random.default_rng(0).integers(2, size=ROWS.shape),
    "zone plate": 128 + 90 * np.cos(1.5 * (ROWS**2 + COLUMNS**2) / SIDE),
}


def noisy_bytes(clean, sigma):
    return np.random.default_rng(1).normal(clean, sigma).round().clip(0, 255).astype(np.uint8)


@pytest.mark.parametrize("sigma", [5, 15])
@pytest.mark.parametrize("name", OPEN)
def test_noise_between_details_is_measured_and_removed(gain, name, sigma):
    noisy = noisy_bytes(OPEN[name], sigma)
    result = mrf.posterior(noisy, quality="fast", threads=1)
    assert result.sigma == pytest.approx(sigma, rel=0.2)
    assert gain(result.image, noisy, OPEN[name].clip(0, 255)) > 0


@pytest.mark.parametrize("sigma", [2, 5, 15])
@pytest.mark.parametrize("name", DENSE)
def test_dense_detail_is_never_made_worse(gain, name, sigma):
    noisy = noisy_bytes(DENSE[name], sigma)
    restored = mrf.denoise(noisy, quality="fast", threads=1)
    assert gain(restored, noisy, DENSE[name].clip(0, 255)) >= 0


@pytest.mark.parametrize("name", OPEN | DENSE)
def test_clean_images_stay_as_they_are(name):
    image = noisy_bytes((OPEN | DENSE)[name], 0)
    assert np.abs(mrf.denoise(image, quality="fast", threads=1) - 1.0 * image).mean() < 0.1


@pytest.mark.parametrize(
    ("sigma", "frame"), [(10, 0), (25, 0), (50, 0), (10, 60), (25, 60), (50, 60)]
)
def test_sigma_is_estimated_despite_clipping_and_blank_frames(sigma, frame):
    noisy = np.pad(noisy_bytes(data.camera(), sigma), frame, constant_values=128)
    assert mrf.estimate_sigma(noisy) == pytest.approx(sigma, rel=0.04)


@pytest.mark.parametrize("seed", range(6))
def test_noise_that_grows_with_brightness_is_not_judged_by_the_shadows(seed):
    light = np.tile(np.linspace(10, 400, 128), (128, 1))
    counts = np.random.default_rng(seed).poisson(light).astype(np.uint16)
    assert 1 < mrf.estimate_sigma(counts) ** 2 / light.mean() < 2


def test_line_art_gains_at_the_default_quality_too(gain):
    drawing = line_art()[:40, :40]
    noisy = noisy_bytes(drawing, 10)
    assert gain(mrf.denoise(noisy, threads=1), noisy, drawing) > 1


@pytest.mark.parametrize("share", [0.03, 0.07, 0.15])
def test_scattered_dots_are_not_counted_as_noise(share):
    rng = np.random.default_rng(0)
    dots = 10 + rng.uniform(30, 240, ROWS.shape) * (rng.random(ROWS.shape) < share)
    assert mrf.estimate_sigma(noisy_bytes(dots, 20)) < 2**0.5 * 20


def test_a_drawing_has_no_noise():
    assert mrf.estimate_sigma(data.horse().astype(np.uint8) * 200) == 0


def test_deblurring_a_texture_does_not_overlook_its_noise(gain):
    grass, kernel = DENSE["grass"][:40, :40].astype(float), np.ones((1, 5)) / 5
    blurred = noisy_bytes(ndimage.convolve(grass, kernel), 3)
    result = mrf.posterior(blurred, kernel=kernel, model="pcd-3x3-8", quality="fast", threads=1)
    assert result.sigma > 2.5
    assert gain(result.mean, blurred, grass) > 1
