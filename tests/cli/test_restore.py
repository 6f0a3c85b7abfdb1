from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import tifffile
from PIL import Image, ImageCms
from scipy import ndimage
from skimage import data

import mrf
from mrf.cli import restorer
from mrf.images import Picture, read_image, write_image


def pixels(path):
    return read_image(path).pixels


def error(image, clean):
    return np.sqrt(np.mean((image - clean.astype(float)) ** 2))


def test_denoise_writes_what_the_library_returns(restore, prior, noisy, clean):
    done = restore("denoise noisy.png out.png --sigma 20 --std std.tif --samples 2 --seed 3")
    expected = mrf.posterior(noisy, 20, model=prior, quality="fast", samples=2, seed=3)
    assert done.status == 0
    assert "sigma 20, range 0-255" in done.out
    np.testing.assert_array_equal(pixels("out.png"), expected.image, strict=True)
    np.testing.assert_array_equal(pixels("std.tif"), expected.std, strict=True)
    np.testing.assert_allclose(
        pixels("out-sample-2.png"), expected.samples[1].clip(0, 255), atol=0.5
    )
    assert error(pixels("out.png"), clean) < 0.8 * error(noisy, clean)


def test_the_estimated_sigma_is_reported(restore, noisy):
    done = restore("denoise noisy.png out.png")
    assert f"sigma {mrf.estimate_sigma(noisy):.4g} (estimated)" in done.out


def test_std_as_png_has_the_images_white(restore):
    for name in ("std.png", "std.npy"):
        restore("denoise noisy.png out.png --sigma 20 --overwrite --std", name)
    np.testing.assert_allclose(pixels("std.png"), 257 * pixels("std.npy"), atol=0.51)


@pytest.mark.parametrize(
    ("name", "dtype", "white", "options"),
    [
        ("16.png", "u2", 65535, "--data-range 65535"),
        ("16.TIF", "u2", 65535, "--data-range 65535"),
        ("float.tif", "f4", 255, "--data-range 255 --clipped"),
        ("float.npy", "f8", 1, "--data-range 1 --clipped"),
    ],
)
def test_depth_is_kept_and_does_not_change_the_result(restore, noisy, name, dtype, white, options):
    scale = white / 255
    write_image(name, Picture((noisy * scale).astype(dtype)))
    restore("denoise noisy.png out.png --sigma 20")
    assert restore(f"denoise {name} out-{name} --sigma {20 * scale} {options}").status == 0
    result = pixels(f"out-{name}")
    assert result.dtype == dtype
    np.testing.assert_allclose(result.clip(0, white) / scale, pixels("out.png"), atol=0.51)


@pytest.mark.parametrize(
    ("dtype", "gain", "offset"),
    [("u2", 1, 30000), ("i2", 8, -1000), ("f4", 1e-6, -1), ("u4", 999, 0)],
)
def test_any_units_need_no_option_and_give_pythons_pixels(
    restore, prior, noisy, dtype, gain, offset
):
    values = (noisy * float(gain) + offset).astype(dtype)
    tifffile.imwrite("in.tif", values)
    assert restore("denoise in.tif out.tif").status == 0
    expected = mrf.denoise(values, model=prior, quality="fast")
    np.testing.assert_array_equal(pixels("out.tif"), expected, strict=True)
    assert (expected != values).mean() > 0.5


def test_results_stay_within_a_declared_depth(restore, clean):
    bright = np.minimum(ndimage.uniform_filter(25.0 * clean, 3), 4095).astype(np.uint16)
    tifffile.imwrite("in.tif", bright, bitspersample=12)
    np.save("kernel.npy", np.ones((3, 3)))
    restore("deblur in.tif kernel.npy out.tif --sigma 20 --no-clipped")
    restore("deblur in.tif kernel.npy out.npy --sigma 20 --no-clipped")
    assert pixels("out.npy").max() == 4095
    np.testing.assert_array_equal(pixels("out.tif"), pixels("out.npy"))


def test_colour_keeps_its_alpha_and_profile_and_comes_out_upright(restore, noisy):
    colour = data.astronaut()[100:164:2, 180:260:2]
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    exif = Image.Exif()
    exif[274] = 6
    name = "[bold]é $1 <a>.PNG"
    Image.fromarray(np.dstack([colour, noisy])).save(name, icc_profile=profile, exif=exif)
    assert name in restore("denoise --sigma 2", name, "out.png").out
    with Image.open("out.png") as saved:
        assert saved.info["icc_profile"] == profile
        assert 274 not in saved.getexif()
        result = np.rot90(np.array(saved))
    np.testing.assert_array_equal(result[..., 3], noisy)
    assert error(result[..., :3], colour) < 3


def test_grey_stored_as_rgb_is_restored_as_grey(restore, noisy):
    Image.fromarray(noisy).convert("RGB").save("rgb.png")
    restore("denoise noisy.png grey-out.png --sigma 20")
    restore("denoise rgb.png rgb-out.png --sigma 20")
    np.testing.assert_array_equal(pixels("rgb-out.png"), np.dstack([pixels("grey-out.png")] * 3))


@pytest.mark.parametrize("shape", [(1, 1), (1, 9), (9, 1), (2, 3), (7, 5), (1, 4, 3)])
@pytest.mark.parametrize("level", [0, 90, 255])
def test_tiny_constant_images_stay_as_they_are(restore, shape, level):
    write_image("flat.png", Picture(np.full(shape, level, np.uint8)))
    assert restore("denoise flat.png out.png").status == 0
    np.testing.assert_array_equal(pixels("out.png"), pixels("flat.png"), strict=True)


def test_inpaint_changes_only_the_missing_pixels(restore, prior, clean):
    missing = np.zeros(clean.shape, bool)
    missing[10:12] = True
    Image.fromarray(missing).save("mask.png")
    write_image("in.png", Picture(np.where(missing, 65535, 16 * clean.astype("u2"))))
    done = restore("inpaint in.png mask.png out.png")
    assert "6.2% of pixels missing" in done.out
    expected = mrf.inpaint(pixels("in.png"), missing, model=prior, quality="fast")
    np.testing.assert_array_equal(pixels("out.png"), expected)
    np.testing.assert_array_equal(pixels("out.png")[~missing] / 16, clean[~missing])


@pytest.mark.parametrize("mask", ["mask.png", "in.png", "copy.png"])
def test_a_hole_erased_to_transparency_is_filled_and_visible(restore, mask):
    hole = np.zeros((20, 20), bool)
    hole[8:12, 8:12] = True
    ramp = np.tile(np.arange(100, 140, 2), (20, 1))
    for name in ("in.png", "copy.png"):
        Image.fromarray(np.dstack([ramp * ~hole, 255 * ~hole]).astype(np.uint8)).save(name)
    Image.fromarray(hole).save("mask.png")
    if mask == "copy.png":
        Image.fromarray(np.dstack([data.brick()[:20, :20], 255 * ~hole]).astype("u1")).save(mask)
    assert restore(f"inpaint in.png {mask} out.png").status == 0
    assert read_image("out.png").alpha.min() == 255
    np.testing.assert_allclose(pixels("out.png"), ramp, atol=12)


def test_a_transparent_background_stays_and_does_not_darken_a_hole(restore):
    shown = np.tile(np.arange(20) >= 4, (20, 1))
    hole = np.zeros_like(shown)
    hole[6:12, 4:6] = True
    Image.fromarray(np.dstack([200 * shown, 255 * shown]).astype(np.uint8)).save("in.png")
    Image.fromarray(hole).save("mask.png")
    restore("inpaint in.png mask.png out.png")
    np.testing.assert_array_equal(read_image("out.png").alpha, 255 * shown)
    np.testing.assert_allclose(pixels("out.png"), 200 * shown, atol=15)


def test_deblur_takes_its_kernel_as_a_convolution(restore, clean):
    kernel = np.array([[5, 3, 0], [0, 2, 0], [0, 0, 0]])
    np.savetxt("kernel.csv", kernel, "%d", ";", "\r\n")
    blurred = ndimage.convolve(clean.astype(float), kernel / 10).round().astype(np.uint8)
    Image.fromarray(blurred).save("in.png")
    assert restore("deblur in.png kernel.csv out.png --sigma 1").status == 0
    assert error(pixels("out.png"), clean) < error(blurred, clean) / 2


@pytest.mark.parametrize("converged", [True, False])
def test_a_chain_that_has_not_converged_is_reported(restore, monkeypatch, converged):
    real = restorer.restore_planes
    monkeypatch.setattr(
        restorer,
        "restore_planes",
        lambda *a, **k: (replace(result, converged=converged) for result in real(*a, **k)),
    )
    done = restore("denoise noisy.png out.png --sigma 20")
    assert ("has not converged" in done.err) != converged


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("denoise nan.npy out.npy --data-range 1", "3 "),
        ("denoise float.npy out.npy --data-range 0.01", "--data-range"),
        ("denoise cut.png out.png", "truncated"),
        ("denoise stack.tif out.png", "stack of 5"),
        ("inpaint noisy.png noisy.png out.png", "the image itself"),
        ("deblur noisy.png edges.csv out.png", "edges.csv: the kernel is not a blur"),
        ("denoise absent.png out.png", "No such file"),
        ("denoise noisy.png out.png --sigma -1", "sigma"),
        ("denoise noisy.png out.png --sigma nan", "sigma"),
        ("denoise noisy.png out.png --sigma 6425", "sigma"),
        ("denoise noisy.png out.png --model cut.json", "damaged"),
        ("denoise noisy.png out.png --model newer.json", "upgrade"),
        ("inpaint noisy.png small.png out.png", "mask"),
        ("deblur noisy.png absent.csv out.png", "No such file"),
    ],
)
def test_bad_input_gets_one_line_and_no_output(restore, snapshot, line, cause):
    np.save("nan.npy", [[0, 1, np.nan], [np.inf, -np.inf, 1]])
    np.save("float.npy", np.eye(4))
    tifffile.imwrite("stack.tif", np.zeros((5, 8, 8), np.uint8))
    Image.fromarray(np.eye(4, dtype=bool)).save("small.png")
    Path("edges.csv").write_text("1,-2,1")
    Path("cut.png").write_bytes(Path("noisy.png").read_bytes()[:500])
    model = Path("prior.json").read_text()
    Path("cut.json").write_text(model[:100])
    Path("newer.json").write_text(model.replace('"format_version": 1', '"format_version": 99'))
    before = snapshot()
    done = restore(f"{line} --std std.tif")
    assert done.status == 1
    assert cause in done.err
    assert len(done.err.splitlines()) == 1
    assert snapshot() == before
