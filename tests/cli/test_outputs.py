import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from mrf.cli import restorer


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
        ("denoise noisy.png mask.png", "mask.png exists"),
        ("denoise noisy.png out.png --std float.npy", "float.npy exists"),
        ("denoise noisy.png a.png --samples 1", "a-sample-1.png exists"),
        ("denoise stack.npy out.png --axis 0", "cannot hold a stack"),
        ("denoise stack.npy out.tif --axis 0 --std std.png", "cannot hold a stack"),
        ("denoise noisy.png out.gif", "extension"),
        ("denoise noisy.png out.png --std std.jpg", "extension"),
        ("denoise float.npy out.png --data-range 1", "cannot hold float64"),
        ("denoise . out.png", "must name a folder"),
        ("denoise . prior.json", "not a folder"),
    ],
)
def test_unsafe_outputs_are_refused_before_the_work(restore, snapshot, monkeypatch, line, cause):
    monkeypatch.setattr(
        "mrf.cli.restorer.restore_planes", lambda *a, **k: pytest.fail("the work began")
    )
    Path("soft.png").symlink_to("noisy.png")
    Path("hard.png").hardlink_to("noisy.png")
    Path("here").symlink_to(".")
    shutil.copy("noisy.png", "a-sample-1.png")
    Image.new("1", (40, 32), 1).save("mask.png")
    np.save("float.npy", np.eye(4))
    np.save("stack.npy", np.zeros((5, 8, 8), np.uint8))
    before = snapshot()
    done = restore(line)
    assert done.status == 1
    assert cause in done.err
    assert snapshot() == before


def test_overwrite_replaces_the_input(restore):
    restore("denoise noisy.png out.png --sigma 20")
    Path("noisy.png").chmod(0o600)
    assert restore("denoise noisy.png noisy.png --sigma 20 --overwrite").status == 0
    assert Path("noisy.png").stat().st_mode & 0o777 == 0o600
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


def test_an_output_that_appears_during_the_work_is_not_replaced(restore, monkeypatch):
    real = restorer.restore_planes

    def meanwhile(*arguments, **keywords):
        Path("out.png").write_text("another program's")
        return real(*arguments, **keywords)

    monkeypatch.setattr(restorer, "restore_planes", meanwhile)
    assert "out.png exists" in restore("denoise noisy.png out.png").err
    assert Path("out.png").read_text() == "another program's"


def test_a_folder_run_resumes_and_gives_what_an_unbroken_one_does(restore, noisy, snapshot):
    Path("in").mkdir()
    for name, gain in (("a", 30), ("b", 5), ("c", 9)):
        np.save(f"in/{name}.npy", gain * noisy.astype(np.uint16))
    line = "denoise in out --std out"
    assert restore(line).status == 0
    unbroken = snapshot()
    for name in ("b.npy", "c.npy", "c-std.tif"):
        Path("out", name).unlink()
    Path("out/a.npy").write_text("retouched")
    done = restore(line)
    assert done.status == 0
    assert "a.npy: skipped" in done.out
    assert "skipped 3 existing outputs" in done.err
    assert snapshot() == unbroken | {Path("out/a.npy").resolve(): b"retouched"}
    assert "skipped" not in restore(line, "--overwrite").out
    assert snapshot() == unbroken


@pytest.mark.parametrize(
    ("line", "name"),
    [
        ("denoise noisy.png old.jpg --std std.tif", "std.tif"),
        ("denoise large.npy out.npy --axis 0 --sigma 0", "out.npy"),
        ("sample prior.json out.npy --sweeps 1 --quiet", "out.npy"),
    ],
)
def test_without_room_no_output_changes_and_the_file_is_named(run, restore, snapshot, line, name):
    resource = pytest.importorskip("resource", reason="needs POSIX's limit on a file's size")
    command = restore if line.startswith("denoise") else run
    np.save("large.npy", np.zeros((5, 600, 600), np.uint8))
    command(line)  # compiles, which writes too
    Path(name).unlink()
    Path("old.jpg").write_text("the original")
    before, limits = snapshot(), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (4000, limits[1]))
    try:
        done = command(line, "--overwrite")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert (done.status, done.err) == (1, f"mrf: error: {name}: File too large\n")
    assert snapshot() == before


def test_ctrl_c_leaves_nothing_behind(restore, snapshot, monkeypatch):
    def interrupt(file, *_):
        file.write(b"half a file")
        raise KeyboardInterrupt

    monkeypatch.setattr("mrf.images.formats.npy.write", interrupt)
    before = snapshot()
    assert restore("denoise noisy.png out.npy --sigma 20").status == 130
    assert snapshot() == before
