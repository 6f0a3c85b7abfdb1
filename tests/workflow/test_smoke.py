"""The smoke workflow, from photographs to tables."""

import json

import numpy as np
import pytest
from skimage import data
from skimage.metrics import peak_signal_noise_ratio

import mrf
from mrf.images import to_grey
from mrf_workflow.shared.data.archives import read_images
from mrf_workflow.shared.reporting.sheets import read_csv


def test_scores_are_those_of_the_kept_images(smoke):
    scores = read_csv(smoke.results / "denoising.csv")
    assert {"protocol", "sigma", "method", "image", "psnr", "ssim", "seconds"} <= set(scores)
    clean = to_grey(data.astronaut())[236:276, 236:276]
    rows = scores[scores.image == "astronaut"]
    assert {"cd-3x3-8", "pcd-3x3-8", "bls-gsm"} <= set(rows.method)
    for row in rows.itertuples():
        archive = smoke.results / f"denoised/{row.protocol}-25/{row.method}/0.npz"
        restored = read_images(archive)["astronaut"]
        expected = peak_signal_noise_ratio(clean, restored.clip(0, 255), data_range=255)
        assert row.psnr == pytest.approx(expected, abs=1e-3)


def test_fixed_model_keeps_the_filters_of_its_source(smoke):
    source, fixed = (
        mrf.load(smoke.results / f"models/{name}.json").filters.reshape(8, 9)
        for name in ("cd-3x3-8", "pcd-3x3-fixed")
    )
    cosines = (source * fixed).sum(1) / np.sqrt((source**2).sum(1) * (fixed**2).sum(1))
    np.testing.assert_allclose(cosines, 1, atol=1e-6)


@pytest.mark.parametrize("table", ["table1", "ablation", "controlled", "border", "restoration"])
@pytest.mark.parametrize("suffix", ["csv", "md", "tex"])
def test_tables_say_that_they_are_not_the_papers(smoke, table, suffix):
    assert "Not the paper" in (smoke.results / f"tables/{table}.{suffix}").read_text("utf-8")


def test_ablation_takes_its_base_from_the_main_models(smoke):
    assert "pcd-3x3-8" in set(read_csv(smoke.results / "ablation.csv").variant)
    assert not list(smoke.results.glob("ablation/models/pcd-3x3-8*"))


def test_every_restoration_experiment_is_measured(smoke):
    results = read_csv(smoke.results / "restoration.csv")
    experiments = {"coverage", "sigma", "saturation", "colour", "inpainting", "deblurring"}
    assert set(results.experiment) == experiments
    assert np.isfinite(results.value).all()


def test_run_records_what_made_it(smoke):
    record = json.loads((smoke.results / "run.json").read_text())
    assert record["packages"]["numpy"] == np.__version__
    assert record["config"]["denoising"]["sigmas"] == [25]


def test_manifest_has_the_cpu_time_of_each_rule(smoke):
    (study,) = json.loads((smoke.results / "manifest.json").read_text())["studies"].values()
    logs = {path.stem for path in (smoke.results / "logs").iterdir()}
    assert study["cpu_seconds"].keys() == logs
    assert min(study["cpu_seconds"].values()) > 0
