from pathlib import Path

import numpy as np
import pytest
import tifffile
from PIL import Image
from skimage import data

import mrf
from mrf.cli import training_images

SETTINGS = {"size": 3, "count": 2, "updates": 6, "chains": 2, "patch_size": 12, "seed": 4}
TRAIN = "train photos new.json --quiet " + " ".join(
    f"--{name.replace('_', '-')} {value}" for name, value in SETTINGS.items()
)


@pytest.fixture
def photo(run):
    Path("photos").mkdir()
    photo = data.camera()[::8, ::8]
    Image.fromarray(photo).save("photos/a.png")
    return photo


def test_train_saves_the_librarys_model_and_reports_a_bad_file(run, photo):
    Path("photos/b.png").write_text("not an image")
    done = run(TRAIN)
    assert done.status == 1
    assert "b.png" in done.err
    expected = mrf.train([photo.astype(np.float32)], **SETTINGS)
    np.testing.assert_array_equal(mrf.load("new.json").filters, expected.filters)
    assert not Path("new.json.checkpoint").exists()


def test_another_trainings_checkpoint_needs_overwrite(run, photo):
    other = (Path(__file__).parents[1] / "learning/stored/checkpoint-v1.npz").read_bytes()
    (checkpoint := Path("new.json.checkpoint")).write_bytes(other)
    done = run(TRAIN)
    assert done.status != 0
    assert "unfinished training of other settings" in done.err
    assert checkpoint.read_bytes() == other
    assert run(f"{TRAIN} --overwrite").status == 0


def test_an_interrupted_training_keeps_its_checkpoint_for_the_next_run(
    run, photo, monkeypatch, prior
):
    def train(images, checkpoint, **settings):
        if checkpoint.exists():
            return prior
        checkpoint.touch()
        raise KeyboardInterrupt

    monkeypatch.setattr(mrf, "train", train)
    done = run(TRAIN)
    assert done.status == 130
    assert "continues from new.json.checkpoint" in done.err
    assert not Path("new.json").exists()
    assert run(TRAIN).status == 0
    assert [path.name for path in Path().glob("new.*")] == ["new.json"]


def test_large_training_images_are_cropped_to_their_share(tmp_path, monkeypatch):
    monkeypatch.setattr(training_images, "MAX_TRAINING_PIXELS", 100_000)
    paths = [tmp_path / "small.npy", tmp_path / "large.npy"]
    np.save(paths[0], data.camera()[:200, :250])
    np.save(paths[1], data.camera())
    images, failed = training_images.read_training_images(paths, None, None, 48, 0, False)
    assert not failed
    assert [image.shape for image in images] == [(200, 250), *[(128, 128)] * 3]


def test_a_long_stack_gives_its_share_from_evenly_spread_planes(tmp_path, monkeypatch):
    monkeypatch.setattr(training_images, "MAX_TRAINING_PIXELS", 400)
    np.save(tmp_path / "a.npy", np.arange(12, dtype=np.uint8).repeat(100).reshape(12, 10, 10))
    images, _ = training_images.read_training_images([tmp_path / "a.npy"], 0, None, 8, 0, False)
    assert [image.mean() for image in images] == [0, 3, 6, 9]


@pytest.mark.parametrize("data_range", [None, 16383])
def test_deep_frames_are_trained_on_under_one_scale_as_in_python(run, photo, data_range):
    Path("photos/a.png").unlink()
    frames = [900 + gain * photo.astype(np.uint16) for gain in (1, 40, 7)]
    np.save("photos/a.npy", frames[0])
    tifffile.imwrite("photos/b.tif", np.stack(frames[1:]), metadata=None)
    assert run(TRAIN + f" --data-range {data_range}" * bool(data_range)).status == 0
    expected = mrf.train(frames, data_range=data_range, **SETTINGS)
    np.testing.assert_array_equal(mrf.load("new.json").filters, expected.filters)


@pytest.mark.parametrize(
    ("line", "name"),
    [
        (TRAIN, "new.json"),
        ("sample prior.json a.npy --sweeps 1", "a.npy"),
        ("show prior.json a.svg", "a.svg"),
    ],
    ids=["train", "sample", "show"],
)
def test_only_overwrite_replaces_a_file(run, photo, line, name):
    Path(name).write_bytes(b"precious")
    done = run(line)
    assert (done.status, Path(name).read_bytes()) == (1, b"precious")
    assert "--overwrite" in done.err
    assert run(line, "--overwrite").status == 0
    assert Path(name).read_bytes() != b"precious"


def test_sample_writes_values_or_a_grid(run, prior):
    for name in ("out.npy", "out.png"):
        assert run("sample prior.json --size 10 --count 5 --sweeps 3 --seed 1", name).status == 0
    expected = mrf.sample(prior, (10, 10), 5, sweeps=3, seed=1)
    np.testing.assert_array_equal(np.load("out.npy"), expected)
    with Image.open("out.png") as grid:
        assert grid.size == (3 * 12 + 2, 2 * 12 + 2)
        second = np.array(grid)[2:12, 14:24]
    stretched = 255 * (expected[1] - expected[1].min()) / np.ptp(expected[1])
    np.testing.assert_allclose(second, stretched, atol=0.51)


def test_show_draws_the_model(run):
    assert "2 filters of 2x2" in run("show prior.json prior.PNG").out
    with Image.open("prior.PNG") as figure:
        assert np.array(figure.convert("L")).std() > 0


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("train photos absent/new.json", "cannot write"),
        ("train photos noisy.png", "extension"),
        ("train absent new.json", "cannot read the folder"),
        ("sample prior.json out.gif", "extension"),
        ("sample prior.json out.png --size 20000", "150 megapixels"),
        ("sample absent out.png", "neither a model file nor a shipped model"),
        ("show prior.json prior.json", "extension"),
        ("show noisy.png out.png", "not a model file"),
    ],
)
def test_mistakes_are_refused(run, photo, snapshot, line, cause):
    before = snapshot()
    done = run(line)
    assert done.status == 1
    assert cause in done.err
    assert snapshot() == before


def test_a_gated_field_is_trained_shown_and_sampled(run, photo):
    assert "gated by 3 states" in run(f"{TRAIN} --states 3 --stride 3").out
    assert run("show new.json new.png").status == 0
    assert run("sample new.json new.npy --size 9 --sweeps 3 --quiet").status == 0
    assert np.load("new.npy").shape == (1, 9, 9)
    assert "multiples of 3" in run("sample new.json other.npy --size 10 --quiet").err


def test_the_default_prior_is_gated_and_can_be_adapted(run, photo):
    brief = "--updates 2 --chains 2 --quiet"
    assert "gated by 64 states" in run(f"train photos first.json {brief}").out
    assert run(f"train photos second.json --start first.json {brief} --seed 1").status == 0
    first, second = (mrf.load(f"{name}.json") for name in ("first", "second"))
    assert np.abs(np.log(second.precisions / first.precisions)).max() < 0.3
    assert "starting filters" in run("train photos third.json --start first.json --count 9").err
