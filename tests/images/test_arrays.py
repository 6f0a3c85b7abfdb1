import numpy as np
import pytest

from mrf.errors import InputError
from mrf.images import open_stack, write_stack


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize(
    ("shape", "axis"),
    [
        *(((5, 6, 7), axis) for axis in (0, 1, 2, -1)),
        ((5, 6, 7, 3), 0),
        ((5, 6, 7, 3), 2),
        ((5, 6, 1), 2),
    ],
)
def test_planes_lie_along_the_stated_axis(tmp_path, monkeypatch, shape, axis, order):
    monkeypatch.setattr("mrf.images.formats.npy._MAPPED_BYTES", 200)
    values = np.random.default_rng(0).integers(-999, 999, shape, np.int16)
    np.save(tmp_path / "in.npy", np.asarray(values, ">i2", order))
    with open_stack(tmp_path / "in.npy", axis) as stack:
        planes = [picture.pixels for picture in stack]
        write_stack(tmp_path / "out.npy", stack)
    np.testing.assert_array_equal(np.stack(planes, axis), values, strict=True)
    np.testing.assert_array_equal(np.load(tmp_path / "out.npy"), values, strict=True)


@pytest.mark.parametrize(
    ("shape", "axis", "cause"),
    [
        ((5, 6, 7), None, "--axis"),
        ((5, 6, 7), 3, "no axis 3"),
        ((5, 6), 0, r"shape \(6,\)"),
        ((0, 6, 7), 0, "no pixels"),
    ],
)
def test_an_axis_that_leaves_no_images_is_refused(tmp_path, shape, axis, cause):
    np.save(tmp_path / "in.npy", np.zeros(shape))
    with pytest.raises(InputError, match=cause), open_stack(tmp_path / "in.npy", axis):
        pass
