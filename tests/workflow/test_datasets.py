"""A user's folder, as people lay it out and save it, and the public sets."""

from pathlib import Path

import numpy as np
import pytest
import tifffile

from mrf.errors import InputError
from mrf_workflow.leaderboard.collecting import collect_folder
from mrf_workflow.leaderboard.datasets import find_dataset
from mrf_workflow.leaderboard.pairs import find_files
from mrf_workflow.shared.data.archives import read_extras, read_images
from mrf_workflow.shared.data.sources import FILES
from mrf_workflow.shared.planning.layout import Layout


def found(names):
    return find_files([Path("root", name) for name in names.split()], Path("root"))


@pytest.mark.parametrize(
    ("clean", "capture", "name"),
    [
        ("clean/a.png", "noisy/a.tif", "a"),
        ("x/GT/a.png", "x/Noisy/a.png", "x/a"),
        ("a_mean.JPG", "a_real.JPG", "a"),
        ("gt/target_1.tif", "noisy/input_1.tif", "1"),
        ("gt/real_estate.png", "noisy/real_estate.png", "real_estate"),
        ("ground_truth/a.png", "blurred/a.png", "a"),
        ("scene/clean.png", "scene/noisy.png", "scene"),
    ],
)
def test_pairs_are_recognised(clean, capture, name):
    expected = {name: {"clean": f"root/{clean}", "capture": f"root/{capture}"}}
    assert found(f"{clean} {capture}") == expected


def test_other_folders_hold_clean_images():
    assert list(found("real_estate.jpg mean_dog.jpg x/a.png")) == ["real_estate", "mean_dog", "x/a"]
    assert list(found("a.jpg a.png")) == ["a.jpg", "a.png"]


@pytest.mark.parametrize(
    ("names", "message"),
    [
        ("clean/a.png noisy/a.png noisy/b.png", "noisy/b.png has no partner"),
        ("clean/a.png noisy/b.png", "clean/a.png has no partner"),
        ("clean/a.png noisy/a.png noisy/a.tif", "have one partner"),
    ],
)
def test_a_broken_pair_is_named(names, message):
    with pytest.raises(InputError, match=message):
        found(names)


def collected(folder, clean, capture):
    files = {"clean": str(folder / "clean.tif"), "capture": str(folder / "noisy.tif")}
    for path, pixels in zip(files.values(), (clean, capture), strict=True):
        tifffile.imwrite(path, pixels, photometric="rgb" if pixels.ndim == 3 else None)
    collect_folder(folder / "set.npz", {"a": files}, None, True, None)
    return read_images(folder / "set.npz")["a"], read_extras(folder / "set.npz", "a")["a"][
        "capture"
    ]


@pytest.mark.parametrize("shape", [(32, 32), (32, 32, 3)])
@pytest.mark.parametrize(("dtype", "unit"), [(np.uint8, 1), (np.uint16, 12)])
def test_a_pair_shares_one_scale_even_if_its_mean_is_of_floats(tmp_path, shape, dtype, unit):
    rng = np.random.default_rng(0)
    mean = rng.uniform(40 * unit, 200 * unit, shape).astype(np.float32)
    shot = rng.normal(mean, 5 * unit).round().astype(dtype)
    clean, capture = collected(tmp_path, mean, shot)
    assert np.std(capture - clean) / clean.std() == pytest.approx(
        np.std(shot - mean) / mean.std(), 0.01
    )
    assert abs(np.mean(capture - clean)) < 0.5
    assert 150 < clean.max() <= 255


def test_a_pair_in_two_units_is_refused(tmp_path):
    image = np.random.default_rng(0).integers(256, size=(32, 32), dtype=np.uint8)
    with pytest.raises(InputError, match="give them in one unit"):
        collected(tmp_path, image.astype(np.uint16) * 257, image)


@pytest.mark.parametrize(
    ("name", "count"),
    {
        "set12": 12,
        "set5": 5,
        "kodak": 24,
        "cc15": 15,
        "fmd": 5,
        "levin": 32,
        "polyu": 20,
        "w2s": 12,
    }.items(),
)
def test_public_sets_have_all_their_images(name, count):
    dataset = find_dataset(name, {"source": name}, Layout("results"))
    files = dataset.settings["files"].values()
    assert len(files) == count
    assert {parts[role] for parts in files for role in parts.keys() - {"kernel"}} <= FILES.keys()
    assert dataset.for_tuning == (name in ("polyu", "w2s"))
