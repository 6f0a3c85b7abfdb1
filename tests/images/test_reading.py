import struct
import zlib

import imagecodecs
import numpy as np
import pytest
import tifffile
from PIL import Image, ImageOps

from mrf.errors import InputError
from mrf.images import list_images, read_image

RGB = np.random.default_rng(0).integers(0, 256, (5, 7, 3), dtype=np.uint8)
GREY = RGB[..., 0]
DEEP = np.random.default_rng(1).integers(0, 65536, (5, 7, 4), dtype=np.uint16)


def assert_same(actual, expected):
    np.testing.assert_array_equal(actual, expected, strict=True)


def png(width, height, depth, colour_type, rows, **chunks):
    """A PNG assembled from its specification, with no image library."""
    parts = {"IHDR": struct.pack(">IIBBBBB", width, height, depth, colour_type, 0, 0, 0), **chunks}
    parts |= {"IDAT": zlib.compress(b"".join(b"\0" + row for row in rows)), "IEND": b""}
    named = [name.encode() + content for name, content in parts.items()]
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(part) - 4) + part + struct.pack(">I", zlib.crc32(part))
        for part in named
    )


@pytest.mark.parametrize(("colour_type", "count"), [(0, 1), (4, 2), (2, 3), (6, 4)])
def test_16_bit_png_keeps_every_bit_whatever_its_gamma_and_sbit(tmp_path, colour_type, count):
    stored = DEEP[..., :count]
    rows = [row.astype(">u2").tobytes() for row in stored]
    extras = {"sBIT": bytes([12] * count), "gAMA": struct.pack(">I", 100_000)}
    (tmp_path / "a.png").write_bytes(png(7, 5, 16, colour_type, rows, **extras))
    picture = read_image(tmp_path / "a.png")
    assert_same(picture.channels(), stored.squeeze())
    assert (picture.alpha is not None) == (count in (2, 4))


@pytest.mark.parametrize(
    ("depth", "colour_type", "row", "chunks", "expected"),
    [
        (1, 0, b"\x40", {}, [0, 255]),
        (4, 0, b"\x1f", {"tRNS": b"\0\1"}, [[17, 0], [255, 255]]),
        (8, 2, bytes(range(6)), {"tRNS": b"\0\3\0\4\0\5"}, [[0, 1, 2, 255], [3, 4, 5, 0]]),
        (2, 3, b"\x40", {"PLTE": bytes(range(6))}, [[3, 4, 5], [0, 1, 2]]),
        (8, 3, b"\1\0", {"PLTE": bytes(range(6)), "tRNS": b"\7"}, [[3, 4, 5, 255], [0, 1, 2, 7]]),
    ],
)
def test_png_palettes_low_depths_and_transparent_colours_are_expanded(
    tmp_path, depth, colour_type, row, chunks, expected
):
    (tmp_path / "a.png").write_bytes(png(2, 1, depth, colour_type, [row], **chunks))
    assert read_image(tmp_path / "a.png").channels().tolist() == [expected]


@pytest.mark.parametrize("suffix", ["png", "tif", "gif", "bmp"])
def test_palette_images_give_their_colours(tmp_path, suffix):
    image = Image.fromarray(RGB).quantize(16)
    image.save(tmp_path / f"a.{suffix}")
    assert_same(read_image(tmp_path / f"a.{suffix}").pixels, np.array(image.convert("RGB")))


@pytest.mark.parametrize(
    "options",
    [{"byteorder": ">"}, {"compression": "lzw"}, {"bigtiff": True}, {"tile": (16, 16)}],
)
@pytest.mark.parametrize("planar", [False, True])
def test_tiff_layouts(tmp_path, options, planar):
    stored = np.moveaxis(DEEP, 2, 0) if planar else DEEP
    layout = "separate" if planar else "contig"
    tifffile.imwrite(tmp_path / "a.tif", stored, photometric="rgb", planarconfig=layout, **options)
    assert_same(read_image(tmp_path / "a.tif").channels(), DEEP)


def test_min_is_white_tiff_is_inverted(tmp_path):
    tifffile.imwrite(tmp_path / "a.tif", DEEP[..., 0], photometric="miniswhite")
    assert_same(read_image(tmp_path / "a.tif").pixels, 65535 - DEEP[..., 0])


def test_premultiplied_tiff_gives_plain_colours(tmp_path):
    stored = np.array([[[10, 20, 30, 51], [1, 2, 3, 255], [0, 0, 0, 0]]], np.uint8)
    tifffile.imwrite(tmp_path / "a.tif", stored, photometric="rgb", extrasamples=["assocalpha"])
    expected = [[[50, 100, 150, 51], [1, 2, 3, 255], [0, 0, 0, 0]]]
    assert read_image(tmp_path / "a.tif").channels().tolist() == expected


def test_jpeg_compressed_tiff_is_rgb(tmp_path):
    colour = np.full((16, 16, 3), [200, 30, 90], np.uint8)
    tifffile.imwrite(tmp_path / "a.tif", colour, compression="jpeg")
    np.testing.assert_allclose(read_image(tmp_path / "a.tif").pixels, colour.astype(int), atol=2)


def test_thumbnails_are_not_a_stack(tmp_path):
    with tifffile.TiffWriter(tmp_path / "a.tif") as tiff:
        tiff.write(GREY, metadata=None)
        tiff.write(GREY[::2, ::2], subfiletype=1, metadata=None)
    assert_same(read_image(tmp_path / "a.tif").pixels, GREY)
    preview = Image.fromarray(RGB[:2])
    Image.fromarray(RGB).save(tmp_path / "a.jpg", "MPO", save_all=True, append_images=[preview])
    assert read_image(tmp_path / "a.jpg").pixels.shape == RGB.shape


def test_16_bit_pgm_and_big_endian_npy(tmp_path):
    big_endian = DEEP[..., 0].astype(">u2")
    (tmp_path / "a.pgm").write_bytes(b"P5 7 5 65535 " + big_endian.tobytes())
    np.save(tmp_path / "a.npy", np.asfortranarray(big_endian))
    assert_same(read_image(tmp_path / "a.pgm").pixels, DEEP[..., 0])
    assert_same(read_image(tmp_path / "a.npy").pixels, DEEP[..., 0])


@pytest.mark.parametrize("white", [1000, 4095, 65535])
@pytest.mark.parametrize(("magic", "count"), [("P2", 1), ("P3", 3), ("P5", 1), ("P6", 3)])
def test_deep_pgm_and_ppm_keep_their_units(tmp_path, magic, count, white):
    values = DEEP[..., :count] % white
    body = values.astype(">u2").tobytes()
    if magic in ("P2", "P3"):
        body = " # a remark\n".join(map(str, values.ravel())).encode() + b"\n"
    (tmp_path / "a.pgm").write_bytes(f"{magic}\n# by 2 cameras\n7 5\n{white}\n".encode() + body)
    assert_same(read_image(tmp_path / "a.pgm").pixels, values.squeeze())


def test_shallow_pgm_becomes_8_bits(tmp_path):
    (tmp_path / "a.pgm").write_bytes(b"P5 3 1 15\n\x0a\x00\x0f")
    assert_same(read_image(tmp_path / "a.pgm").pixels, np.array([[170, 0, 255]], np.uint8))


@pytest.mark.parametrize("size", [2_000_000, 10_000_000])
def test_png_with_a_large_profile_and_text(tmp_path, size):
    profile = np.random.default_rng(0).integers(0, 256, size, np.uint8).tobytes()
    chunks = {
        "iCCP": b"printer\0\0" + zlib.compress(profile, 0),
        "zTXt": b"history\0\0" + zlib.compress(b"a" * size),
        "tEXt": b"notes\0" + b"b" * size,
    }
    (tmp_path / "a.png").write_bytes(png(7, 5, 8, 0, [row.tobytes() for row in GREY], **chunks))
    picture = read_image(tmp_path / "a.png")
    assert_same(picture.pixels, GREY)
    assert picture.profile == profile


def test_png_text_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr("mrf.images.formats.png.MAX_METADATA_BYTES", 2_000_000)
    text = b"history\0\0" + zlib.compress(bytes(3_000_000))
    (tmp_path / "a.png").write_bytes(png(1, 1, 8, 0, [b"a"], zTXt=text))
    with pytest.raises(InputError, match="over 2 MB of text"):
        read_image(tmp_path / "a.png")


def test_content_decides_the_format(tmp_path):
    (tmp_path / "a.JPG").write_bytes(imagecodecs.png_encode(DEEP))
    assert_same(read_image(tmp_path / "a.JPG").channels(), DEEP)


@pytest.mark.parametrize("orientation", [*range(10), 65535])
def test_orientation_is_applied_as_pillow_applies_it(tmp_path, orientation):
    image = Image.fromarray((DEEP >> 8).astype(np.uint8))
    exif = image.getexif()
    exif[274] = orientation
    image.save(tmp_path / "a.png", exif=exif)
    image.convert("RGB").save(tmp_path / "a.jpg", exif=exif)
    tifffile.imwrite(tmp_path / "a.tif", np.array(image), extratags=[(274, "H", 1, orientation)])
    for name, reference in [("a.png", "a.png"), ("a.jpg", "a.jpg"), ("a.tif", "a.png")]:
        with Image.open(tmp_path / reference) as saved:
            expected = np.array(ImageOps.exif_transpose(saved))
        assert_same(read_image(tmp_path / name).channels(), expected)


@pytest.mark.parametrize("suffix", ["jpg", "png"])
@pytest.mark.parametrize("exif", [b"rubbish!", b"II*\0\x08\0\0\0\x09\0\x12\x01", b"II*\0"])
def test_damaged_exif_is_ignored(tmp_path, suffix, exif):
    Image.fromarray(RGB).save(tmp_path / f"a.{suffix}", exif=b"Exif\0\0" + exif)
    assert read_image(tmp_path / f"a.{suffix}").pixels.shape == RGB.shape


@pytest.mark.parametrize("suffix", ["png", "jpg", "tif", "npy", "bmp", "gif", "pgm", "webp"])
@pytest.mark.parametrize("kept", [0, 0.005, 0.5, 0.95])
def test_truncated_files_are_refused(tmp_path, suffix, kept):
    path = tmp_path / f"a.{suffix}"
    noise = np.random.default_rng(0).integers(0, 256, (64, 64), dtype=np.uint8)
    np.save(path, noise) if suffix == "npy" else Image.fromarray(noise).save(path)
    path.write_bytes(path.read_bytes()[: int(kept * path.stat().st_size)])
    with pytest.raises(InputError, match=rf"a\.{suffix}.*damaged"):
        read_image(path)


@pytest.mark.parametrize("suffix", ["png", "tif", "gif", "webp"])
def test_stacks_and_animations_are_refused(tmp_path, suffix):
    first, *rest = (Image.fromarray(RGB[..., channel]) for channel in range(3))
    first.save(tmp_path / f"a.{suffix}", save_all=True, append_images=rest)
    with pytest.raises(InputError, match=r"(stack|animation) of 3"):
        read_image(tmp_path / f"a.{suffix}")


@pytest.mark.parametrize("options", [{"imagej": True, "truncate": True}, {"volumetric": True}])
def test_stacks_with_one_listed_page_are_refused(tmp_path, options):
    tifffile.imwrite(tmp_path / "a.tif", np.zeros((6, 5, 7), np.uint8), **options)
    with pytest.raises(InputError, match="stack of 6"):
        read_image(tmp_path / "a.tif")


def test_a_stack_cut_after_its_first_page_is_not_one_image(tmp_path):
    path = tmp_path / "a.tif"
    tifffile.imwrite(path, np.zeros((6, 50, 70), np.uint8), metadata=None)
    path.write_bytes(path.read_bytes()[:10_000])
    with pytest.raises(InputError, match="truncated"):
        read_image(path)


@pytest.mark.parametrize("side", [12_300, 60_000])
def test_huge_images_are_refused_from_their_header(tmp_path, side):
    (tmp_path / "a.png").write_bytes(png(side, side, 8, 0, []))
    tifffile.imwrite(tmp_path / "a.tif", GREY, metadata=None)
    with tifffile.TiffFile(tmp_path / "a.tif", mode="r+") as tiff:
        tiff.pages.first.tags["ImageWidth"].overwrite(side)
        tiff.pages.first.tags["ImageLength"].overwrite(side)
    for name in ("a.png", "a.tif"):
        with pytest.raises(InputError, match="150 megapixels"):
            read_image(tmp_path / name)


@pytest.mark.parametrize(
    ("name", "save", "cause"),
    [
        ("a.jpg", lambda path: Image.new("CMYK", (4, 4)).save(path), "CMYK"),
        ("a.tif", lambda path: Image.new("CMYK", (4, 4)).save(path), "CMYK"),
        ("a.pgm", lambda path: path.write_bytes(b"P5 1 1 255 a" * 2), "several images"),
        ("a.pgm", lambda path: path.write_bytes(b"P2 1 1 1000 1001"), "stated limit"),
        ("a.npy", lambda path: np.save(path, np.zeros((3, 8, 8))), r"shape is \(3, 8, 8\)"),
        ("a.npy", lambda path: np.save(path, np.zeros((0, 8))), "no pixels"),
        ("a.npy", lambda path: np.save(path, np.zeros((2, 2), complex)), "not real numbers"),
        ("a.npy", lambda path: np.save(path, np.zeros((2, 2), object)), "objects"),
        ("a.png", lambda path: None, "No such file"),
    ],
)
def test_what_cannot_be_read_faithfully_is_refused(tmp_path, name, save, cause):
    save(tmp_path / name)
    with pytest.raises(InputError, match=cause):
        read_image(tmp_path / name)


def test_folders_list_only_their_images(tmp_path):
    for name in ("._b.png", ".DS_Store", "Thumbs.db", "notes.txt"):
        (tmp_path / name).touch()
    (tmp_path / "folder.png").mkdir()
    with pytest.raises(InputError, match="no images"):
        list_images(tmp_path)
    for name in ("é 1.tiff", "b.PNG", "a.jpg"):
        (tmp_path / name).touch()
    assert [path.name for path in list_images(tmp_path)] == ["a.jpg", "b.PNG", "é 1.tiff"]
