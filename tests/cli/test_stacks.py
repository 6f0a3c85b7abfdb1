import tracemalloc
from pathlib import Path

import numpy as np
import pytest
import tifffile

import mrf
from mrf.levels import find_levels


@pytest.fixture
def planes(noisy):
    return np.stack([noisy, noisy[::-1] // 2, noisy[:, ::-1]]).astype(np.uint16)


@pytest.mark.parametrize("kind", ["imagej", "ome", "shaped"])
def test_each_channel_is_restored_as_python_restores_it(restore, prior, planes, kind):
    stack = np.stack([planes + 100, 50 * planes], axis=1)
    tifffile.imwrite("in.tif", stack, kind=kind, resolution=(8, 4), metadata={"axes": "ZCYX"})
    done = restore("denoise in.tif out.tif --std std.tif --samples 1")
    assert "channel 2, 3 planes" in done.out
    for name in ("out.tif", "std.tif", "out-sample-1.tif"):
        with tifffile.TiffFile(name) as tiff:
            series = tiff.series[0]
            assert (series.kind, series.axes, series.keyframe.resolution) == (kind, "ZCYX", (8, 4))
    for channel in range(2):
        expected = mrf.posterior(stack[:, channel], axis=0, model=prior, quality="fast", samples=1)
        restored = tifffile.imread("out.tif")[:, channel]
        np.testing.assert_array_equal(restored, expected.image, strict=True)
        np.testing.assert_array_equal(tifffile.imread("std.tif")[:, channel], expected.std)


def test_the_std_does_not_inherit_what_the_values_mean(restore, planes):
    metadata = {"axes": "ZYX", "spacing": 2, "min": 90, "max": 200, "cf": 0, "c0": -32768, "c1": 1}
    tifffile.imwrite("in.tif", planes, imagej=True, metadata=metadata)
    restore("denoise in.tif out.tif --std std.tif --sigma 0")
    with tifffile.TiffFile("std.tif") as tiff:
        assert tiff.imagej_metadata.keys() & metadata.keys() == {"spacing"}


@pytest.mark.parametrize("axis", [0, -1])
def test_an_array_is_inpainted_along_its_stated_axis(restore, prior, planes, axis):
    stack, mask = np.moveaxis(planes, 0, axis), np.eye(*planes.shape[1:], dtype=bool)
    np.save("in.npy", stack)
    np.save("mask.npy", mask)
    assert restore(f"inpaint in.npy mask.npy out.npy --axis {axis}").status == 0
    expected = mrf.inpaint(stack, mask, axis=axis, model=prior, quality="fast")
    np.testing.assert_array_equal(np.load("out.npy"), expected, strict=True)


def test_a_folders_frames_share_one_scale(restore, prior, planes, noisy):
    Path("in").mkdir()
    frames = {"dim": planes[0], "bright": 20 * planes[0, :20]}
    for name, frame in (frames | {"bytes": noisy, "floats": noisy / 255}).items():
        np.save(f"in/{name}.npy", frame)
    Path("in/bad.png").write_text("not an image")
    assert "1 of 5 images failed" in restore("denoise in out").err
    options = {"model": prior, "quality": "fast"}
    for name, frame in frames.items():
        expected = mrf.denoise(frame, levels=find_levels(frames.values()), **options)
        np.testing.assert_array_equal(np.load(f"out/{name}.npy"), expected)
    np.testing.assert_array_equal(np.load("out/bytes.npy"), mrf.denoise(noisy, **options))
    np.testing.assert_array_equal(np.load("out/floats.npy"), mrf.denoise(noisy / 255, **options))


@pytest.mark.parametrize("suffix", ["tif", "npy"])
def test_memory_does_not_grow_with_the_planes(restore, suffix):
    plane = np.random.default_rng(0).integers(0, 999, (256, 256), np.uint16)
    save = np.save if suffix == "npy" else tifffile.imwrite
    peaks = []
    for count in (6, 6, 46):
        save(f"in.{suffix}", np.broadcast_to(plane, (count, *plane.shape)))
        tracemalloc.start()
        done = restore(
            f"denoise in.{suffix} out.{suffix} --axis 0 --sigma 0 --std std.tif --overwrite"
        )
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
        assert done.status == 0
    assert peaks[2] - peaks[1] < 4 * plane.nbytes
