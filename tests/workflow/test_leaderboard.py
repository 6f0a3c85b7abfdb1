"""The leaderboard: its plan, its tables, and a user's own entries from an installed package."""

import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest
import tifffile
import yaml
from PIL import Image
from skimage import data

from mrf.errors import InputError
from mrf_workflow.plan import make_plan
from mrf_workflow.shared.reporting.sheets import read_csv

ROOT = Path(__file__).parents[2]
MINE = """
from scipy import ndimage

def sharpen(observed, kernel, sigma):
    return 2 * observed - ndimage.convolve(observed, kernel, axes=(0, 1)), 3 * sigma

def smooth(observed):
    return ndimage.uniform_filter(observed, 3, axes=(0, 1))
"""


def board(grid, **more):
    return make_plan({"leaderboard": {"grid": yaml.safe_load(grid)} | more}, "test").leaderboard


@pytest.mark.parametrize(
    ("grid", "message"),
    [
        ("datasets: [set13], tasks: [gaussian-25]", "not a data set. Did you mean 'set12'"),
        ("datasets: [set12], tasks: [debluring]", "not a task. Did you mean 'deblurring'"),
        ("datasets: [set12], tasks: [real-noise]", "needs real pairs, and set12 has only clean"),
        ("datasets: [set12], tasks: [demosaicing]", "needs colour, and set12 is grey"),
        ("datasets: [set12], tasks: [gaussian-30], methods: [dncnn]", "dncnn was trained for"),
        ("datasets: [set12], tasks: [deblurring], methods: [epll]", "removes white Gaussian"),
        ("datasets: [set12], tasks: [correlated], methods: [{name: a}]", "either `use` or"),
        (
            "datasets: [set12], tasks: [correlated], methods: [mrf, {name: mrf, use: unchanged}]",
            "two different methods named 'mrf'",
        ),
    ],
)
def test_a_faulty_grid_is_refused(grid, message):
    with pytest.raises(InputError, match=message):
        board(f"[{{{grid}}}]")


def test_nothing_in_the_study_is_tuned_on_a_test_set():
    config = yaml.safe_load((ROOT / "config/leaderboard.yaml").read_bytes())
    found = make_plan(config, "leaderboard").leaderboard
    tuning_sets = {name for name, dataset in found.datasets.items() if dataset.for_tuning}
    assert {cell.tuning.problem.labels["dataset"] for cell in found.cells} == tuning_sets
    assert not {cell.problem.labels["dataset"] for cell in found.cells} & tuning_sets
    assert not set(found.datasets["tuning-held-back"].images) & set(found.datasets["bsd68"].images)


def test_a_point_estimator_gets_the_constant_of_its_tuning_set(smoke):
    scores = read_csv(smoke.results / "leaderboard.csv").set_index(["method", "image"])
    assert np.isfinite(scores[["psnr", "ssim", "cpu_seconds", "coverage", "nll"]]).all(axis=None)
    peer, ours = scores.loc["total-variation", "camera"], scores.loc["mrf-fast", "camera"]
    variance, error = peer.constant_std**2 + 1 / 12, 255**2 * 10 ** (-peer.psnr / 10)
    assert peer.nll == pytest.approx((error / variance + np.log(2 * np.pi * variance)) / 2, 1e-4)
    assert ours.nll != ours.constant_nll
    table = read_csv(smoke.results / "tables/leaderboard.csv").set_index("method")
    assert table.gap["total-variation"] == pytest.approx(table.psnr.diff().iloc[1], abs=1e-4)


def test_adding_a_method_computes_only_its_own_cells(clone):
    clone.edit("config/smoke.yaml", "total-variation]", "total-variation, unchanged]")
    jobs = ("data", "noisy", "truth", "tuning", "denoised", "scores")
    pending = [path for path in clone.pending() if path.startswith(jobs)]
    assert len(pending) == 4
    assert all("/unchanged" in path for path in pending)


def test_own_methods_and_pairs_by_config_alone_from_an_installed_package(tmp_path):
    site, results = tmp_path / "site", tmp_path / "results/mine"
    install = ["pip", "install", "--no-deps", "--no-index", "--no-build-isolation", "--no-compile"]
    subprocess.run([sys.executable, "-m", *install, "--target", site, ROOT], check=True)

    def reproduce(*arguments):
        command = [sys.executable, "-m", "mrf", "reproduce", "mine.yaml", *arguments]
        environment = os.environ | {"PYTHONPATH": str(site)}
        subprocess.run(command, cwd=tmp_path, env=environment, check=True)

    for folder in "clean", "noisy":
        (tmp_path / "camera" / folder).mkdir(parents=True)
    for seed, name in enumerate(["a", "=b é"]):
        clean = data.astronaut()[100 * seed :, 200:][:40, :48]
        noisy = np.random.default_rng(seed).normal(clean, 8).round().clip(0, 255)
        Image.fromarray(clean).save(tmp_path / f"camera/clean/{name}.png")
        Image.fromarray(noisy.astype(np.uint8)).save(tmp_path / f"camera/noisy/{name}.png")
    (tmp_path / "my_methods.py").write_text(MINE)
    (tmp_path / "mine.yaml").write_text("""
        download: false
        leaderboard:
          datasets: {camera: {source: camera}}
          tasks: {motion: {kernel: motion, sigma: 2}}
          tuning: {images: 1, crop: 40}
          grid:
            - {datasets: [camera], tasks: [motion], methods: ["my_methods:sharpen"]}
            - datasets: [camera]
              tasks: [real-noise]
              methods: ["my_methods:smooth", {name: elsewhere, outputs: out}]
    """)

    reproduce("export")
    with zipfile.ZipFile(results / "exports/camera+real-noise.zip") as bundle:
        bundle.extractall(tmp_path / "in")
    (outputs := tmp_path / "out/camera+real-noise").mkdir(parents=True)
    for name, facts in json.loads(
        (tmp_path / "in/camera+real-noise/facts.json").read_bytes()
    ).items():
        observed = tifffile.imread(tmp_path / f"in/camera+real-noise/{name}.tif")
        np.save(outputs / f"{name}.npy", observed)
        np.save(outputs / f"{name}.std.npy", np.full(observed.shape, facts["sigma"]))
    reproduce()

    assert str(site) in next((tmp_path / ".snakemake/log").glob("*.mine.log")).read_text("utf-8")
    scores = read_csv(results / "leaderboard.csv").set_index(["method", "image"])
    assert len(scores) == 6
    assert scores.psnr["elsewhere", "a"] == pytest.approx(20 * np.log10(255 / 8), abs=0.2)
    assert scores.coverage["elsewhere", "a"] == pytest.approx(0.9, abs=0.02)
    assert scores.told["my_methods:sharpen", "=b é"] == "kernel sigma"
    assert scores.mean_std["my_methods:sharpen", "a"] == pytest.approx(6)
    assert read_csv(results / "claims.csv").empty
    assert "my_methods:smooth" in (results / "report.html").read_text("utf-8")
