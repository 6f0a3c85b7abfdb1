"""From files to points, with each step's Jacobian."""

import gzip

import numpy as np
import pytest

from baselines.densities.patches import cut_patches, log_jacobian, to_patches, to_points
from baselines.densities.pixels import (
    dequantise_grey,
    dequantise_log,
    marginal_entropy,
    read_van_hateren,
)
from mrf.errors import InputError


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.mark.parametrize("side", [2, 8])
def test_jacobian_is_that_of_the_map_to_points_and_mean(side, rng):
    matrix = np.column_stack(to_points(np.eye(side**2).reshape(-1, side, side)))
    assert np.linalg.slogdet(matrix)[1] == pytest.approx(log_jacobian(side))
    patches = rng.random((5, side, side))
    points, means = to_points(patches)
    np.testing.assert_allclose(to_patches(points) + means[:, None, None], patches)


def test_patches_cycle_through_the_images_and_reach_every_place_without_nan(rng):
    images = np.arange(40.0).reshape(2, 4, 5)
    images[1, 1, 3] = np.nan
    points, means = cut_patches(images, 2, 999, rng)
    np.testing.assert_array_equal(points, [[-3, -2, 2]] * 999)
    assert set(means[::2] - 3) == set(images[0, :3, :4].ravel())
    assert set(means[1::2] - 3) == {20, 21, 25, 26, 30, 31, 32, 33}
    with pytest.raises(InputError, match="no room"):
        cut_patches(images, 4, 10, rng)


def test_grey_levels_fill_their_intervals(rng):
    grey = rng.integers(4, size=(400, 400), dtype=np.uint8)
    pixels = dequantise_grey(grey, rng)
    np.testing.assert_array_less(np.abs(256 * pixels - grey - 0.5), 0.5001)
    assert marginal_entropy(pixels) == pytest.approx(np.log(4 / 256), abs=1e-3)


def test_log_intensities_fill_uneven_gaps(rng):
    """Quantise log-uniform light. The result has its entropy, whatever the levels."""
    present = np.unique(np.geomspace(100, 6000, 200).round())
    light = np.exp(rng.uniform(np.log(100), np.log(6000), (500, 500)))
    levels = present[np.searchsorted((present[1:] + present[:-1]) / 2, light)].astype(np.uint16)
    pixels = dequantise_log(levels, rng)
    np.testing.assert_array_equal(np.isnan(pixels), levels == 6000)
    assert np.nanmax(np.abs(pixels - np.log(light))) < np.diff(np.log(present)).max()
    assert marginal_entropy(pixels) == pytest.approx(np.log(np.log(60)), abs=0.005)


def test_black_is_clipped_and_a_blank_image_is_refused(rng):
    pixels = dequantise_log(np.array([[0, 9, 20, 50]], np.uint16), rng)
    assert np.isnan(pixels).tolist() == [[True, False, False, True]]
    assert np.isfinite(
        dequantise_log(np.array([[1] * 99 + [90, 99]], np.uint16), rng)[0, :100]
    ).all()
    with pytest.raises(InputError, match="three grey levels"):
        dequantise_log(np.ones((4, 4), np.uint16), rng)


@pytest.mark.parametrize(("count", "tolerance"), [(2000, 0.05), (300_000, 0.005)])
def test_entropy_of_a_gaussian(rng, count, tolerance):
    expected = np.log(2 * np.pi * np.e * 9) / 2
    assert marginal_entropy(rng.normal(1, 3, count)) == pytest.approx(expected, abs=tolerance)


def test_van_hateren_files(tmp_path):
    levels = np.add.outer(np.arange(1024), 7 * np.arange(1536))
    content = levels.astype(">u2").tobytes()
    packed = gzip.compress(content, 1)
    files = {
        "a.iml": (content, None),
        "A.IMC.GZ": (packed, None),
        "short.iml": (content[:-2], "only 3145726"),
        "long.iml": (content * 2, "it has more"),
        "cut.iml.gz": (packed[:999], "cannot read"),
        "plain.iml.gz": (content, "Not a gzipped file"),
    }
    for name, (data, message) in files.items():
        (tmp_path / name).write_bytes(data)
        if message:
            with pytest.raises(InputError, match=f"{name}.*{message}|{message}.*{name}"):
                read_van_hateren(tmp_path / name)
        else:
            np.testing.assert_array_equal(read_van_hateren(tmp_path / name), levels[:, 2:-2])
