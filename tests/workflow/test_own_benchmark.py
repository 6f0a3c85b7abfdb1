"""A user's folder, noise level and denoiser, by config alone, and all with awkward names."""

import csv

import numpy as np
import pytest
import yaml
from PIL import Image

from mrf_workflow.shared.reporting.sheets import read_csv

METHOD = '=1+1 "it\'s" $(touch ran) <b>_{x}/é'
IMAGES = {"=cmd's $HOME {a} é": 60, "007": 128, "NA": 200}


def test_own_benchmark(project):
    folder = project.folder / "my $photos; {1}"
    folder.mkdir()
    for name, level in IMAGES.items():
        Image.new("L", (40, 30), level).save(folder / f"{name}.PNG")
    (folder / "notes.txt").write_text("not an image")
    (project.folder / "mine.py").write_text("def shift(noisy, sigma):\n    return noisy + sigma\n")
    (project.folder / "bm3d.py").write_text("raise ImportError('no binary')\n")
    project.environment["PYTHONPATH"] += f":{project.folder}"
    methods = [{"name": METHOD, "use": "mine:shift"}, "bm3d"]
    config = {
        "images": {"test": {"source": folder.name}},
        "denoising": {"methods": methods, "sigmas": [7.5], "protocols": ["float"]},
        "download": False,
    }
    project.config = project.folder / "own.yaml"
    project.config.write_text(yaml.safe_dump(config, allow_unicode=True), encoding="utf-8")

    project.run()

    results = project.folder / "results/own"
    scores = read_csv(results / "denoising.csv")
    assert set(scores.image) == set(IMAGES)
    assert set(scores.method) == {METHOD}
    errors = 7.5 * np.random.default_rng(7).standard_normal((30, 40)) + 7.5
    expected = 10 * np.log10(255**2 / np.mean(errors**2))
    assert scores.set_index("image").psnr["007"] == pytest.approx(expected, abs=1e-3)
    assert not list(project.folder.rglob("ran"))
    for path in (results / "denoising.csv", results / "tables/table1.csv"):
        rows = csv.reader(path.read_text(encoding="utf-8").splitlines())
        assert not [cell for row in rows for cell in row if cell.startswith("=")]
    table = (results / "tables/table1.md").read_text(encoding="utf-8")
    assert "| bm3d | skipped |" in table
    assert "no binary" in table
    assert read_csv(results / "claims.csv").empty

    (project.folder / "mine.py").write_text("def shift(noisy, sigma):\n    return noisy\n")
    plan = project.run("--dry-run")
    assert "restore_batch" in plan
    assert "rule degrade" not in plan
