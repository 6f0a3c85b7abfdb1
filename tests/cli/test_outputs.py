import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import mrf


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("denoise noisy.png noisy.png", "add --overwrite"),
        ("denoise noisy.png soft.png", "overwrite the input"),
        ("denoise soft.png noisy.png", "overwrite the input"),
        ("denoise noisy.png hard.png", "overwrite the input"),
        ("denoise noisy.png here/noisy.png", "overwrite the input"),
        ("denoise noisy.png .", "overwrite the input"),
        ("denoise . here", "overwrite the input"),
        ("denoise noisy.png out.png --std soft.png --overwrite", "overwrite the input"),
        ("denoise a-sample-1.png a.png --samples 1", "overwrite the input"),
        ("inpaint noisy.png mask.png mask.png --overwrite", "overwrite the input"),
        ("deblur noisy.png mask.png out.png --std mask.png", "overwrite the input"),
        ("denoise noisy.png out.tif --std here/out.tif", "two outputs"),
        ("denoise noisy.png absent/out.png", "cannot write absent"),
        ("denoise noisy.png out.png --std absent/std.tif", "cannot write absent"),
        ("denoise noisy.png mask.png/out.png", "cannot write mask.png"),
        pytest.param(f"denoise noisy.png {'x' * 300}.png", "too long", id="long name"),
        ("denoise noisy.png out.gif", "extension"),
        ("denoise noisy.png out.png --std std.jpg", "extension"),
        ("denoise float.npy out.png --data-range 1", "cannot hold float64"),
        ("denoise . out.png", "must name a folder"),
        ("denoise . prior.json", "not a folder"),
    ],
)
def test_unsafe_outputs_are_refused_before_the_work(restore, snapshot, monkeypatch, line, cause):
    monkeypatch.setattr(mrf, "posterior", lambda *a, **k: pytest.fail("the work began"))
    Path("soft.png").symlink_to("noisy.png")
    Path("hard.png").hardlink_to("noisy.png")
    Path("here").symlink_to(".")
    shutil.copy("noisy.png", "a-sample-1.png")
    Image.new("1", (40, 32), 1).save("mask.png")
    np.save("float.npy", np.eye(4))
    before = snapshot()
    done = restore(line)
    assert done.status == 1
    assert cause in done.err
    assert snapshot() == before


def test_overwrite_replaces_the_input(restore):
    restore("denoise noisy.png out.png --sigma 20")
    assert restore("denoise noisy.png noisy.png --sigma 20 --overwrite").status == 0
    assert Path("noisy.png").read_bytes() == Path("out.png").read_bytes()


def test_a_folder_goes_on_past_a_bad_file_and_keeps_names_apart(restore, noisy):
    folder = Path("my phötos")
    folder.mkdir()
    for name in ("a.jpg", "a.png", "a.tif", "c.JPG"):
        Image.fromarray(noisy).save(folder / name)
    for name in ("b [red].png", "._a.png", "notes.txt"):
        (folder / name).write_text("not an image")
    # A second run must not take the first one's results for input.
    for _ in range(2):
        out = str(folder / "out")
        done = restore("denoise --sigma 20", str(folder), out, "--std", out)
        assert done.status == 1
        assert "b [red].png" in done.err
        assert "1 of 5 images failed" in done.err
        assert {path.name for path in Path(out).iterdir()} == {
            *("a.jpg.png", "a.png", "a.tif", "c.png"),
            *("a.jpg-std.tif", "a.png-std.tif", "a.tif-std.tif", "c-std.tif"),
        }


def test_ctrl_c_leaves_nothing_behind(restore, snapshot, monkeypatch):
    def interrupt(file, *_):
        file.write(b"half a file")
        raise KeyboardInterrupt

    monkeypatch.setattr("mrf.images.formats.npy.write", interrupt)
    before = snapshot()
    assert restore("denoise noisy.png out.npy --sigma 20").status == 130
    assert snapshot() == before
