import numpy as np
import pytest
import tifffile
from PIL import Image, ImageCms, PngImagePlugin

from mrf.errors import InputError
from mrf.images import Picture, read_image, write_image

PROFILE = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()


@pytest.mark.parametrize(
    ("suffix", "dtype"),
    [("png", "u1"), ("PNG", "u2"), ("tif", "u1"), ("TIFF", "u2"), ("tif", "f4"), ("NPY", "f8")],
)
@pytest.mark.parametrize("size", [(1, 1), (1, 4), (3, 3), (4, 1), (5, 7)])
def test_lossless_formats_keep_depth_size_and_alpha(tmp_path, suffix, dtype, size):
    for count in (1, 2, 3, 4):
        values = np.random.default_rng(0).integers(0, 65536, (*size, count)).astype(dtype)
        picture = Picture.from_channels(values)
        write_image(tmp_path / f"é a.{suffix}", picture)
        saved = read_image(tmp_path / f"é a.{suffix}")
        np.testing.assert_array_equal(saved.channels(), picture.channels(), strict=True)
    assert [path.name for path in tmp_path.iterdir()] == [f"é a.{suffix}"]


@pytest.mark.parametrize("source", ["png", "tif", "jpg"])
@pytest.mark.parametrize("target", ["png", "tif", "jpg"])
def test_the_colour_profile_is_carried_between_formats(tmp_path, source, target):
    teal = Image.new("RGB", (4, 3), "teal")
    teal.save(
        tmp_path / f"in.{source}",
        icc_profile=PROFILE,
        **{"quality": 100} if source == "jpg" else {},
    )
    write_image(tmp_path / f"out.{target}", read_image(tmp_path / f"in.{source}"))
    with Image.open(tmp_path / f"out.{target}") as saved:
        assert saved.info["icc_profile"] == PROFILE
        np.testing.assert_allclose(saved.getpixel((0, 0)), (0, 128, 128), atol=2)


def dpi_of(path):
    with Image.open(path) as image:
        return [float(value) for value in image.info["dpi"]]


@pytest.mark.parametrize("source", ["png", "tif", "jpg", "bmp"])
@pytest.mark.parametrize("target", ["png", "tif", "jpg"])
def test_dpi_is_carried_between_formats(tmp_path, source, target):
    Image.new("L", (4, 3)).save(tmp_path / f"in.{source}", dpi=(300, 150))
    write_image(tmp_path / f"out.{target}", read_image(tmp_path / f"in.{source}"))
    assert dpi_of(tmp_path / f"out.{target}") == pytest.approx([300, 150], abs=0.02)


@pytest.mark.parametrize("target", ["png", "tif", "jpg"])
def test_a_microscopes_pixel_size_reaches_any_format(tmp_path, target):
    pixels = np.zeros((3, 4), np.uint8)
    sizes = {"PhysicalSizeX": 0.25, "PhysicalSizeY": 0.25}
    tifffile.imwrite(tmp_path / "ome.tif", pixels, ome=True, metadata=sizes)
    tifffile.imwrite(
        tmp_path / "j.tif", pixels, imagej=True, resolution=(4, 4), metadata={"unit": "um"}
    )
    for name in ("ome.tif", "j.tif"):
        write_image(tmp_path / f"out.{target}", read_image(tmp_path / name))
        assert dpi_of(tmp_path / f"out.{target}") == pytest.approx([4 * 25400] * 2)


@pytest.mark.parametrize("target", ["png", "tif", "jpg"])
def test_exif_gives_its_resolution_turned_upright_but_not_its_location(tmp_path, target):
    exif = Image.Exif()
    exif.update({274: 6, 282: 240.5, 283: 120, 296: 2})
    exif.get_ifd(0x8825)[18] = "a secret place"
    Image.new("L", (4, 3)).save(tmp_path / "in.jpg", exif=exif)
    assert b"secret" in (tmp_path / "in.jpg").read_bytes()
    write_image(tmp_path / f"out.{target}", read_image(tmp_path / "in.jpg"))
    assert b"secret" not in (tmp_path / f"out.{target}").read_bytes()
    assert read_image(tmp_path / f"out.{target}").resolution.per("inch") == pytest.approx(
        (120, 240.5), abs=0.02
    )


def test_no_resolution_is_invented(tmp_path):
    exif = Image.Exif()
    exif[274] = 1
    Image.new("L", (4, 3)).save(tmp_path / "a.jpg", exif=exif)
    tifffile.imwrite(tmp_path / "a.tif", np.zeros((3, 4), np.uint8))
    assert [read_image(tmp_path / name).resolution for name in ("a.jpg", "a.tif")] == [None] * 2


def test_png_gamma_is_carried(tmp_path):
    chunks = PngImagePlugin.PngInfo()
    chunks.add(b"gAMA", (100_000).to_bytes(4))
    Image.new("L", (4, 3)).save(tmp_path / "in.png", pnginfo=chunks)
    write_image(tmp_path / "out.png", read_image(tmp_path / "in.png"))
    with Image.open(tmp_path / "out.png") as saved:
        assert saved.info["gamma"] == 1


@pytest.mark.parametrize(
    ("name", "channels", "cause"),
    [
        ("a.png", np.zeros((2, 2), "f4"), "float32"),
        ("a.jpg", np.zeros((2, 2), "u2"), "16 bits"),
        ("a.jpg", np.zeros((2, 2, 4), "u1"), "transparency"),
        ("a.jpg", np.zeros((1, 70_000), "u1"), "side of over"),
        ("a.gif", np.zeros((2, 2), "u1"), "extension"),
    ],
)
def test_a_format_that_would_lose_something_is_refused(tmp_path, name, channels, cause):
    with pytest.raises(InputError, match=cause):
        write_image(tmp_path / name, Picture.from_channels(channels))
    assert not any(tmp_path.iterdir())
