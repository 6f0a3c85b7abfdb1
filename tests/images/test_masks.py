import numpy as np
import pytest
import tifffile
from PIL import Image
from skimage import data

from mrf.errors import InputError
from mrf.images import read_mask

MISSING = np.zeros((20, 30), bool)
MISSING[3:6, 2:25] = MISSING[9:18, 11:13] = True
PAPER = np.random.default_rng(0).integers(232, 256, MISSING.shape)


def painted(stroke, background):
    return Image.fromarray(np.where(MISSING[..., None], stroke, background).astype("u1").squeeze())


SAVERS = {
    "0-1.png": painted(1, 0).save,
    "0-255.png": painted(255, 0).save,
    "1-bit.png": Image.fromarray(MISSING).save,
    "1-bit.bmp": Image.fromarray(MISSING).save,
    "1-bit.tif": Image.fromarray(MISSING).save,
    "fax.tif": lambda path: Image.fromarray(MISSING).save(path, compression="group4"),
    "min-is-white.tif": lambda path: tifffile.imwrite(path, ~MISSING, metadata=None),
    "boolean-array.tif": lambda path: tifffile.imwrite(path, MISSING),
    "white.png": painted([255] * 3, [0] * 3).save,
    "blue.png": painted([0, 0, 255], [0] * 3).save,
    "palette.png": painted([255, 0, 0], [0] * 3).quantize(2).save,
    "opaque.png": painted([255] * 4, [0, 0, 0, 255]).save,
    "layer.png": painted([255] * 4, [255, 255, 255, 0]).save,
    "erased.png": Image.fromarray(
        np.dstack([data.brick()[:20, :30], 255 * ~MISSING]).astype("u1")
    ).save,
    "erased-page.png": Image.fromarray(np.dstack([PAPER, 255 * ~MISSING]).astype("u1")).save,
    "lossy.jpg": painted(255, 0).save,
    "boolean.npy": lambda path: np.save(path, MISSING),
    "float.npy": lambda path: np.save(path, MISSING * 1.0),
    "labels.npy": lambda path: np.save(path, MISSING * np.arange(1, 21)[:, None]),
}


@pytest.mark.parametrize("name", SAVERS)
def test_every_way_to_save_a_mask_reads_the_same(tmp_path, name):
    SAVERS[name](tmp_path / name)
    np.testing.assert_array_equal(read_mask(tmp_path / name), MISSING, strict=True)


@pytest.mark.parametrize(
    ("image", "cause"),
    [
        (Image.fromarray(data.camera()), "image itself"),
        (painted([0, 0, 0, 255], [0] * 4), "either could mean missing"),
        (Image.new("F", (2, 2), np.nan), "NaN"),
    ],
)
def test_ambiguous_masks_are_refused(tmp_path, image, cause):
    image.save(tmp_path / "mask.tif")
    with pytest.raises(InputError, match=cause):
        read_mask(tmp_path / "mask.tif")
