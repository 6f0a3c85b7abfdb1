"""Publishing a run as the reference, and comparing a run with it."""

import hashlib
import json
import shutil

import numpy as np
import pytest

import reference
from baselines import densities
from mrf.errors import InputError
from mrf_workflow.shared.reporting.sheets import read_csv, write_csv


@pytest.fixture
def run(smoke, tmp_path):
    """The smoke run, passed off as one on the paper's images."""
    folder = shutil.copytree(smoke.results, tmp_path / "run")
    write_csv(read_csv(folder / "denoising.csv").drop(columns="note"), folder / "denoising.csv")
    return folder


def test_published_run_has_its_small_files_and_their_hashes(run, tmp_path):
    target = tmp_path / "reference"
    target.mkdir()
    (target / "stale.csv").touch()
    reference.publish(run, target, tmp_path / "shipped")

    manifest = json.loads((target / "manifest.json").read_text())
    assert manifest["sha256"] == {
        path.relative_to(target).as_posix(): hashlib.sha256(path.read_bytes()).hexdigest()
        for path in target.rglob("*.*")
        if path.name != "manifest.json"
    }
    assert {"report.html", "tables/table1.md", "models/pcd-3x3-8.json"} <= set(manifest["sha256"])
    assert manifest["cpu_seconds"]["train_model"] > 0
    assert not list(target.rglob("*.npz"))
    shipped = {path.stem for path in (tmp_path / "shipped").iterdir()}
    assert shipped == {*manifest["config"]["models"], "best"}


def test_shipped_mixture_is_the_one_that_the_run_trained(smoke, tmp_path):
    reference.ship_mixture(smoke.results, tmp_path / "mixture.npz")
    files = tmp_path / "mixture.npz", smoke.results / "densities/photographs/models/mog.npz"
    np.testing.assert_array_equal(*(densities.load(path).components.roots for path in files))


def test_unfinished_or_other_runs_are_not_published(smoke, run, tmp_path):
    with pytest.raises(InputError, match="68 test images"):
        reference.publish(smoke.results, tmp_path / "reference", tmp_path / "shipped")
    (run / "claims.csv").unlink()
    with pytest.raises(InputError, match=r"lacks claims\.csv"):
        reference.publish(run, tmp_path / "reference", tmp_path / "shipped")


def test_comparison_finds_what_differs_or_is_missing(run, tmp_path):
    target = shutil.copytree(run, tmp_path / "reference")
    assert set(reference.compare(run, target).status) == {"agrees"}

    scores = read_csv(run / "denoising.csv")
    scores.loc[scores.method == "bls-gsm", "psnr"] += 0.06
    write_csv(scores[scores.method != "cd-3x3-8"], run / "denoising.csv")
    table = reference.compare(run, target).set_index("result")
    assert table.status[table.status != "agrees"].to_dict() == {
        "denoising 8bit 25 bls-gsm psnr": "differs",
        "denoising float 25 bls-gsm psnr": "differs",
        "denoising 8bit 25 cd-3x3-8 psnr": "missing",
        "denoising 8bit 25 cd-3x3-8 ssim": "missing",
    }
