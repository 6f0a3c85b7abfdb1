import numpy as np
import pytest
from PIL import Image

from mrf.errors import InputError
from mrf.images import read_taps

KERNEL = np.array([[0, 0.25, 0.125], [0.125, 0.5, 0]])


@pytest.mark.parametrize(
    "text",
    [
        "0 0.25 0.125\n0.125 0.5 0\n",
        "0,0.25,0.125\r\n0.125,0.5,0",
        "0, .25, .125\r.125, .5, 0\r",
        "sep=;\r\n0;0,25;0,125\r\n0,125;0,5;0\r\n",
        "0\t0,25\t0,125\r\n0,125\t0,5\t0\r\n\r\n",
        '"0","0,25","0,125"\n"0,125","0,5","0"\n',
        "Flou mesuré,,,,\n,,,,\n,0,0.25,0.125,\n,0.125,0.5,0,\n,,,,\n",
        "V1,V2,V3\n0,0.25,0.125\n0.125,0.5,0\n",
        "# 2, by 3; rows\n   0.0e+00   2.5e-01   1.25E-01\n   1.25e-01\t5.0e-01   0.0e+00\n",
        "0 1/4 1/8\n1/8 1/2 0\n",
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_tables_read_the_same_however_they_were_saved(tmp_path, text, encoding):
    (tmp_path / "k.csv").write_bytes(text.encode(encoding))
    np.testing.assert_array_equal(read_taps(tmp_path / "k.csv"), KERNEL, strict=True)


def test_arrays_and_images(tmp_path):
    np.save(tmp_path / "k.npy", KERNEL)
    image = Image.fromarray((400 * KERNEL).astype(np.uint8))
    image.save(tmp_path / "grey.PNG")
    image.convert("RGBA").save(tmp_path / "colour.png")
    for name in ("k.npy", "grey.PNG", "colour.png"):
        taps = read_taps(tmp_path / name)
        np.testing.assert_allclose(taps / taps.sum(), KERNEL, strict=True)


@pytest.mark.parametrize("ink", [0, 255])
def test_a_stroke_on_a_transparent_layer_is_the_kernel(tmp_path, ink):
    layer = np.dstack([np.full(KERNEL.shape, ink), 400 * KERNEL]).astype(np.uint8)
    Image.fromarray(layer).save(tmp_path / "k.png")
    taps = read_taps(tmp_path / "k.png")
    np.testing.assert_allclose(taps / taps.sum(), KERNEL)


@pytest.mark.parametrize(("text", "shape"), [("1,2,1", (1, 3)), ("1\n2\n1\n", (3, 1))])
def test_one_row_or_column_keeps_its_direction(tmp_path, text, shape):
    (tmp_path / "k.txt").write_text(text)
    assert read_taps(tmp_path / "k.txt").shape == shape


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no numbers"),
        ("1 2 1\n1 2\n", "line 2 has 2 cells"),
        ("1,2,1\n1,,1\n", "line 2 has an empty cell"),
        ("1 2 1\n1 nan 1\n", "line 2 has 'nan'"),
        ("nan nan\n1 1\n", "line 1 has 'nan'"),
        ("#DIV/0!,#DIV/0!\n1,1\n", "line 1 has '#DIV/0!'"),
        ("1,2,#REF!\n1,2,#REF!\n", "line 1 has '#REF!'"),
        ("1 1/0\n", "'1/0'"),
        ("0,25 0,5 0,25\n", "'25 0'"),
        ("0,25\n0,5\n0,25\n", "one number or two"),
        ("0,1,2\n0.25,0.5,0.25\n", "first row counts"),
        ("1,0.25\n2,0.5\n3,0.25\n", "first column counts"),
        ("512;1.024;512\n", "thousands separator"),
        ("1 1e999\n", "infinite"),
        ("PK\3\4\0\0\0", "not text"),
        pytest.param("1 " * 2_100_000, "larger than 4 MB", id="huge"),
    ],
)
def test_unclear_tables_are_refused_with_their_cause(tmp_path, text, cause):
    (tmp_path / "k.csv").write_text(text)
    with pytest.raises(InputError, match=cause):
        read_taps(tmp_path / "k.csv")
