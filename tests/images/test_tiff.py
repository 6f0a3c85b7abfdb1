import struct

import numpy as np
import pytest
import tifffile
from PIL import Image
from skimage import data

from mrf.errors import InputError
from mrf.images import open_stack, read_image, write_stack

PHOTO = data.camera()[::8, ::8]
COLOUR = data.astronaut()[::16, ::16]
COUNTS = np.random.default_rng(0).integers(0, 4096, (2, 5, 2, 6, 7), dtype=np.uint16)
GREEN = np.outer([0, 257, 0], np.arange(256)).astype(np.uint16)


@pytest.fixture(autouse=True)
def _in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def assert_same(actual, expected):
    np.testing.assert_array_equal(actual, expected, strict=True)


def copy(source="in.tif", target="out.tif", axis=None):
    """Copy a file plane by plane, and return the numbers of each channel's planes."""
    with open_stack(source, axis) as stack:
        write_stack(target, stack)
        return stack.by_channel()


def plain_tiff(path, order, width, height, bits, strip, more=None):
    """A TIFF of one strip, assembled from its specification."""
    tags = {256: [width], 257: [height], 258: [bits], 262: [1], 273: [8], 279: [len(strip)]}
    entries = [
        struct.pack(order + "HHI2H", code, 3, len(values), *[*values, 0][:2])
        for code, values in sorted((tags | (more or {})).items())
    ]
    header = (b"II" if order == "<" else b"MM") + struct.pack(order + "HI", 42, 8 + len(strip))
    count = struct.pack(order + "H", len(entries))
    path.write_bytes(header + strip + count + b"".join(entries) + bytes(4))


@pytest.mark.parametrize(
    "options",
    [
        {"imagej": True},
        {"imagej": True, "truncate": True},
        {"imagej": True, "byteorder": ">"},
        {"ome": True},
        {},
        {"compression": "zlib"},
    ],
)
def test_a_hyperstack_keeps_its_axes_and_knows_its_channels(options):
    tifffile.imwrite("in.tif", COUNTS, metadata={"axes": "TZCYX"}, **options)
    assert copy() == [list(range(0, 20, 2)), list(range(1, 20, 2))]
    with tifffile.TiffFile("in.tif") as before, tifffile.TiffFile("out.tif") as after:
        assert (after.series[0].kind, after.series[0].axes) == (before.series[0].kind, "TZCYX")
        assert after.series[0].dataoffset is not None
        assert_same(after.asarray(), COUNTS)
    copy(target="out.npy")
    assert_same(np.load("out.npy"), COUNTS)


@pytest.mark.parametrize(
    ("shape", "options", "channels"),
    [
        ((5, 6, 7), {"metadata": None}, 1),
        ((5, 6, 7, 3), {"metadata": None}, 1),
        ((5, 6, 7, 3), {"imagej": True}, 5),
        ((5, 6, 7, 3), {"ome": True, "metadata": {"axes": "TYXS"}}, 1),
        ((5, 6, 7, 4), {}, 1),
        ((5, 3, 6, 7), {"photometric": "rgb", "planarconfig": "separate"}, 1),
        ((3, 6, 7), {"photometric": "rgb", "metadata": {"axes": "ZYX"}}, 1),
        ((4, 6, 7), {"photometric": "rgb", "metadata": {"axes": "CYX"}}, 4),
        ((6, 7, 5), {"photometric": "minisblack", "planarconfig": "contig"}, 5),
        ((2, 6, 7), {"planarconfig": "separate", "metadata": None}, 2),
        ((5, 6, 7), {"volumetric": True}, 1),
        ((1, 6, 7, 1), {}, 1),
        ((5, 1, 1), {"metadata": None}, 1),
    ],
)
def test_an_array_comes_back_in_its_own_shape(shape, options, channels):
    values = np.random.default_rng(0).integers(0, 256, shape, np.uint8)
    tifffile.imwrite("in.tif", values, **options)
    assert len(copy()) == channels
    assert_same(tifffile.imread("out.tif"), tifffile.imread("in.tif"))


@pytest.mark.parametrize(("axes", "axis"), [({"axes": "ZYX"}, None), ({}, 0)])
def test_planes_that_were_labelled_as_colour_are_planes_if_their_axis_is_stated(axes, axis):
    tifffile.imwrite("in.tif", COUNTS[0, :4, 0], photometric="rgb", metadata=axes)
    assert copy(axis=axis) == [[0, 1, 2, 3]]
    assert_same(tifffile.imread("out.tif"), COUNTS[0, :4, 0])


def test_pages_that_cut_across_the_pictures_are_refused():
    tifffile.imwrite("in.tif", np.zeros((6, 7, 5), np.uint8), metadata={"axes": "YXZ"})
    with pytest.raises(InputError, match="Y and X last"):
        copy()


@pytest.mark.parametrize("kind", ["generic", "shaped", "ome"])
def test_pages_of_different_content_and_size_are_all_kept(kind):
    pages = [PHOTO, COLOUR, PHOTO[:50], PHOTO]
    with tifffile.TiffWriter("in.tif", kind=kind) as tiff:
        for page in pages:
            tiff.write(page)
    copy()
    with tifffile.TiffFile("out.tif") as tiff:
        for page, expected in zip(tiff.pages, pages, strict=True):
            assert_same(page.asarray(), expected)
    with pytest.raises(InputError, match="several arrays"):
        copy(target="out.npy")


@pytest.mark.parametrize("kind", ["generic", "shaped", "ome"])
@pytest.mark.parametrize("flag", [0, 1])
@pytest.mark.parametrize("first", [False, True])
@pytest.mark.parametrize("thumbnail", [PHOTO[::2, ::2], COLOUR[:12, :16]], ids=["half", "tiny"])
def test_a_thumbnail_is_left_out(kind, flag, first, thumbnail):
    pages = [(PHOTO, 0), (thumbnail, flag)]
    with tifffile.TiffWriter("in.tif", kind=kind) as tiff:
        for page, subfiletype in pages[::-1] if first else pages:
            tiff.write(page, subfiletype=subfiletype)
    assert_same(read_image("in.tif").pixels, PHOTO)
    copy()
    assert_same(tifffile.imread("out.tif"), PHOTO)


@pytest.mark.parametrize("channels", [1, 2])
def test_imagejs_planes_are_found_beside_a_thumbnail(channels):
    planes = np.stack([PHOTO, PHOTO.T])[:channels].squeeze()
    tifffile.imwrite("in.tif", planes, imagej=True)
    tifffile.imwrite("in.tif", PHOTO[::4, ::4], append="force", metadata=None)
    assert len(copy()) == channels
    assert_same(tifffile.imread("out.tif"), planes)


def test_frames_that_were_appended_one_by_one_are_one_channel():
    for frame in COUNTS[0, :, 0]:
        tifffile.imwrite("in.tif", frame, append=True)
    assert copy(target="out.npy") == [[0, 1, 2, 3, 4]]
    assert_same(np.load("out.npy"), COUNTS[0, :, 0])


def test_colour_with_a_further_channel_stays_colour():
    values = np.dstack([COLOUR, PHOTO[:32, :32]])
    tifffile.imwrite("in.tif", values, photometric="rgb", extrasamples=["unspecified"])
    copy()
    with tifffile.TiffFile("out.tif") as tiff:
        assert (tiff.pages.first.photometric.name, tiff.pages.first.extrasamples) == ("RGB", (0,))
        assert_same(tiff.asarray(), values)


@pytest.mark.parametrize(
    "description", ["ImageJ=1.54f\nimages=5\nslices=5\n", "<OME><broken></OME>"]
)
def test_a_description_that_does_not_fit_leaves_the_image_readable(description):
    tifffile.imwrite("in.tif", PHOTO, description=description, metadata=None)
    assert_same(read_image("in.tif").pixels, PHOTO)


@pytest.mark.parametrize(
    "block", ["", '<TiffData><UUID FileName="old.tif">urn:uuid:1</UUID></TiffData>']
)
def test_ome_that_does_not_point_at_its_file_keeps_its_calibration(block):
    sizes = 'SizeX="64" SizeY="64" SizeC="1" SizeZ="1" SizeT="1" PhysicalSizeX="0.2"'
    xml = f'<OME><Image><Pixels DimensionOrder="XYCZT" {sizes}>{block}</Pixels></Image></OME>'
    tifffile.imwrite("in.tif", PHOTO, description=xml, metadata=None)
    copy()
    assert sizes in tifffile.tiffcomment("out.tif")


def test_imagej_calibration_and_display_survive_but_a_location_does_not():
    tables = [(GREEN >> 8).astype(np.uint8)] * 2
    metadata = {
        "axes": "TZCYX",
        "unit": "µm",
        "spacing": 0.3,
        "finterval": 2.5,
        "cf": 0,
        "c0": -9.0,
    }
    metadata |= {"LUTs": tables, "Ranges": (0.0, 9.0, 1.0, 8.0), "Labels": list("ab" * 10)}
    info = {"Info": "Exposure: 3\n[GPS] GPS Latitude: 5\nGain: 2"}
    tifffile.imwrite(
        "in.tif", COUNTS, imagej=True, resolution=(1 / 0.325, 2), metadata=metadata | info
    )
    copy()
    with tifffile.TiffFile("in.tif") as before, tifffile.TiffFile("out.tif") as after:
        expected = before.imagej_metadata | {"Info": "Exposure: 3\nGain: 2"}
        np.testing.assert_equal(after.imagej_metadata, expected)
        assert after.pages.first.resolution == before.pages.first.resolution
        assert after.pages.first.resolutionunit == before.pages.first.resolutionunit


@pytest.mark.parametrize(
    ("values", "options"),
    [
        (PHOTO, {"imagej": True, "colormap": GREEN}),
        (np.stack([PHOTO, PHOTO.T]), {"imagej": True, "colormap": GREEN}),
        (COUNTS[0, 0, 0], {"imagej": True, "colormap": GREEN}),
        (PHOTO.astype(np.float32), {"imagej": True, "colormap": GREEN}),
        (PHOTO, {"ome": True, "colormap": GREEN}),
        (COUNTS[0, 0, 0], {"colormap": GREEN.repeat(256, axis=1)}),
    ],
)
def test_a_display_table_is_kept_apart_from_the_values(values, options):
    tifffile.imwrite("in.tif", values, **options)
    copy()
    with tifffile.TiffFile("out.tif") as tiff:
        assert_same(tiff.asarray(), values)
        assert_same(tiff.pages.first.colormap, options["colormap"])


def test_an_inverting_table_leaves_imagejs_values_alone():
    tifffile.imwrite(
        "in.tif", PHOTO, photometric="miniswhite", description="ImageJ=1.54f\n", metadata=None
    )
    assert_same(read_image("in.tif").pixels, PHOTO)
    copy()
    with tifffile.TiffFile("out.tif") as tiff:
        assert tiff.pages.first.photometric == tifffile.PHOTOMETRIC.MINISWHITE


def test_a_photographs_palette_is_colour_in_imagej_too():
    indexed = Image.fromarray(COLOUR).quantize(256, Image.Quantize.FASTOCTREE)
    indexed.save("in.tif", description="ImageJ=1.54f\n")
    assert_same(read_image("in.tif").pixels, np.array(indexed.convert("RGB")))


def test_ome_calibration_survives():
    metadata = {"axes": "TZCYX", "PhysicalSizeX": 0.1, "PhysicalSizeZ": 2, "TimeIncrement": 5}
    metadata |= {"Channel": {"Name": ["DAPI", "α"]}, "Plane": {"DeltaT": list(range(20))}}
    tifffile.imwrite("in.tif", COUNTS, ome=True, metadata=metadata)
    copy()
    described = []
    for name in ("in.tif", "out.tif"):
        pixels = tifffile.xml2dict(tifffile.tiffcomment(name))["OME"]["Image"]["Pixels"]
        described.append(pixels | {"TiffData": None})
    assert described[0] == described[1]


def series_xml(own):
    """The XML of two channels at two times, with a file for each."""
    blocks = "".join(
        f'<TiffData FirstC="{n % 2}" FirstT="{n // 2}" IFD="0" PlaneCount="1">'
        f'<UUID FileName="{n}.ome.tif">urn:uuid:{n}</UUID></TiffData>'
        for n in range(4)
    )
    planes = "".join(
        f'<Plane TheC="{n % 2}" TheT="{n // 2}" TheZ="0" DeltaT="{n}"/>' for n in range(4)
    )
    return (
        f'<OME xmlns="http://www.openmicroscopy.org/Schemas/OME/2016-06" UUID="urn:uuid:{own}">'
        '<Image ID="Image:0"><Pixels DimensionOrder="XYCZT" Type="uint16" SizeX="7" SizeY="6" '
        'SizeC="2" SizeZ="1" SizeT="2" PhysicalSizeX="0.2"><Channel Name="red"/>'
        f'<Channel Name="blue"/>{blocks}{planes}</Pixels></Image></OME>'
    )


@pytest.mark.parametrize("shared", [False, True])
def test_one_file_of_an_ome_series_stands_alone(shared):
    pointer = '<OME UUID="urn:uuid:3"><BinaryOnly MetadataFile="0.ome.tif"/></OME>'
    for n in range(4):
        xml = pointer if shared and n == 3 else series_xml(n)
        tifffile.imwrite(f"{n}.ome.tif", COUNTS[0, n, 0], description=xml, metadata=None)
    copy("3.ome.tif")
    assert_same(tifffile.imread("out.tif"), COUNTS[0, 3, 0])
    pixels = tifffile.xml2dict(tifffile.tiffcomment("out.tif"))["OME"]["Image"]["Pixels"]
    assert (pixels["PhysicalSizeX"], pixels["Channel"]) == (0.2, {"Name": "blue"})
    assert pixels["Plane"] == {"TheC": 0, "TheT": 0, "TheZ": 0, "DeltaT": 3}


@pytest.mark.parametrize(
    "options",
    [{"imagej": True, "truncate": True}, {"imagej": True}, {"ome": True}, {"truncate": True}, {}],
)
def test_a_stack_that_was_cut_short_is_refused(tmp_path, options):
    tifffile.imwrite("in.tif", np.stack([PHOTO] * 6), **options)
    (tmp_path / "in.tif").write_bytes((tmp_path / "in.tif").read_bytes()[:20_000])
    with pytest.raises(InputError, match="truncated"):
        copy()


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("compression", [None, "tiff_lzw"])
def test_ycbcr_becomes_rgb(orientation, compression):
    image = Image.fromarray(COLOUR[:20])
    image.save("rgb.tif", tiffinfo={274: orientation})
    image.convert("YCbCr").save("in.tif", tiffinfo={274: orientation}, compression=compression)
    expected = read_image("rgb.tif").pixels.astype(int)
    np.testing.assert_allclose(read_image("in.tif").pixels, expected, atol=3)


def test_subsampled_ycbcr(tmp_path):
    block = bytes([10, 20, 30, 40, 128, 128])
    plain_tiff(tmp_path / "in.tif", "<", 2, 2, 8, block, {262: [6], 277: [3], 530: [2, 2]})
    assert read_image("in.tif").pixels.tolist() == [[[10] * 3, [20] * 3], [[30] * 3, [40] * 3]]


@pytest.mark.parametrize(("order", "name"), [("<", "little"), (">", "big")])
def test_24_bits_follow_the_files_byte_order(tmp_path, order, name):
    values = [0x010203, 0xFEDCBA]
    plain_tiff(tmp_path / "in.tif", order, 2, 1, 24, b"".join(v.to_bytes(3, name) for v in values))
    tifffile.imwrite("own.tif", np.array([values], np.uint32), bitspersample=24, byteorder=order)
    copy()
    for path in ("in.tif", "own.tif", "out.tif"):
        assert read_image(path).pixels.tolist() == [values]
    assert tifffile.imread("out.tif").tolist() == [values]


def test_a_packed_depth_is_kept():
    tifffile.imwrite("in.tif", COUNTS // 8, bitspersample=12)
    copy()
    with tifffile.TiffFile("out.tif") as tiff:
        assert tiff.pages.first.bitspersample == 12
        assert_same(tiff.asarray(), COUNTS // 8)


@pytest.mark.parametrize(
    ("options", "ceiling"),
    [
        ({"bitspersample": 14}, 16383),
        ({"ome": True, "metadata": {"SignificantBits": 12}}, 4095),
        ({"ome": True, "metadata": {"SignificantBits": 10}}, None),
        ({"extratags": [(281, "H", 1, 4095)]}, 4095),
        ({"extratags": [(281, "H", 1, 4094)]}, None),
        ({}, None),
    ],
)
def test_a_declared_depth_counts_if_the_values_respect_it(options, ceiling):
    tifffile.imwrite("in.tif", COUNTS[0, 0, 0], **options)
    assert read_image("in.tif").ceiling == ceiling
