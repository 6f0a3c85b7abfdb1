import numpy as np
import pytest
from PIL import Image
from skimage import data

from mrf.errors import InputError
from mrf.images import read_colour, read_grey, read_series, to_grey

RGB = data.astronaut()[::16, ::16]
GREY = data.camera()[::16, ::16]


def test_8_bits_are_grey_levels_already(tmp_path):
    Image.fromarray(RGB // 4).save(tmp_path / "a.png")
    grey, colour = read_grey(tmp_path / "a.png", 4095), read_colour(tmp_path / "a.png")
    np.testing.assert_array_equal(grey, to_grey(RGB // 4).astype(np.float32), strict=True)
    np.testing.assert_array_equal(colour, (RGB // 4).astype(np.float32), strict=True)


@pytest.mark.parametrize(("white", "dtype"), [(65535, "u2"), (1, "f8")])
def test_a_stated_range_gives_the_same_levels_at_any_depth(tmp_path, white, dtype):
    np.save(tmp_path / "a.npy", (GREY * (white / 255)).astype(dtype))
    np.testing.assert_allclose(read_grey(tmp_path / "a.npy", white), GREY, rtol=1e-6)


def test_a_series_shares_one_measured_scale(tmp_path):
    paths = [tmp_path / "dim.npy", tmp_path / "bright.npy"]
    for path, gain in zip(paths, (2, 16), strict=True):
        np.save(path, 5000 + gain * GREY.astype(np.uint16))
    dim, bright = read_series(paths)
    assert np.ptp(bright) == pytest.approx(255, rel=0.1)
    assert bright.std() / dim.std() == pytest.approx(8)


@pytest.mark.parametrize(
    ("values", "data_range", "cause"),
    [
        ([np.nan, np.inf], 1, "2 NaN or infinite"),
        ([0.0, 200], 1, "0 to 200"),
        ([0.0, 1], 0, "positive"),
    ],
)
def test_unusable_values_are_refused_with_the_files_name(tmp_path, values, data_range, cause):
    np.save(tmp_path / "a.npy", [values])
    with pytest.raises(InputError, match=rf"a\.npy.*{cause}"):
        read_grey(tmp_path / "a.npy", data_range)
