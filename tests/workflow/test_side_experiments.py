"""The published models, the calibration of the baselines, and the measures of section 3."""

import json

import numpy as np
import pandas as pd
import pytest

from mrf.evaluation.intervals import gap_over_seeds
from mrf_workflow.paper.ablation.measures import distinct_filters
from mrf_workflow.paper.border import memory
from mrf_workflow.paper.calibration import calibrate
from mrf_workflow.shared.data.published_models import read_gao_roth, read_schmidt
from mrf_workflow.shared.reporting.sheets import read_csv, write_csv


def test_the_model_of_2010_is_read_as_its_own_code_applies_it(data_folder):
    model = read_schmidt((data_folder / "published/cvpr_3x3_foe.m").read_text())
    expected = json.loads((data_folder / "published/schmidt-2010-3x3.json").read_text())
    for name in ("filters", "variances", "weights"):
        np.testing.assert_allclose(getattr(model, name), expected[name], rtol=1e-6, atol=1e-9)


def test_the_papers_filters_have_unit_norm(data_folder):
    filters = read_gao_roth((data_folder / "published/QiDAGM12Filterbank.cpp").read_text()).filters
    np.testing.assert_allclose(np.linalg.norm(filters, axis=(1, 2)), np.ones(16), atol=1e-3)


def test_calibration_takes_the_gap_nearest_to_the_published_one(tmp_path):
    trials = {("nlsc", 4): 27.8, ("nlsc", 8): 27.95, ("nlsc", 16): 28.1, ("bm3d", 0): 28}
    paths = [tmp_path / f"{index}.csv" for index in range(len(trials))]
    for path, ((method, radius), psnr) in zip(paths, trials.items(), strict=True):
        rows = {"image": ["a", "b"], "psnr": [psnr, psnr + 3], "method": method}
        write_csv(pd.DataFrame(rows | {"options": json.dumps({"radius": radius})}), path)
    choice, *table = (tmp_path / name for name in ("nlsc.json", "t.csv", "t.md", "t.tex"))
    calibrate(paths, [choice], *table, note="")
    assert json.loads(choice.read_text()) == {"radius": 8}
    assert read_csv(table[0]).gap.to_list() == pytest.approx([-0.2, -0.05, 0.1])


def test_distinct_filters_counts_patterns_whatever_their_sign_and_norm():
    patterns = np.eye(9).reshape(9, 3, 3)
    assert distinct_filters(patterns) == pytest.approx(9)
    assert distinct_filters(np.array([*patterns[:2], *(-5 * patterns[:2])])) == pytest.approx(2)


def test_memory_tells_samples_that_keep_their_contrast_from_those_that_forget_it():
    rng = np.random.default_rng(0)
    contrasts = np.exp(rng.normal(1, 1, (2, 200, 1, 1)))
    starts, kept, lost = contrasts[[0, 0, 1]] * rng.standard_normal((3, 200, 24, 24))
    first, second, difference = memory(starts, [kept, lost], margin=4)
    assert first.low > 0.99
    assert second.low < 0 < second.high
    assert difference.high - difference.low == pytest.approx(2 * 1.96 / 200**0.5, rel=0.25)


def test_intervals_over_seeds_and_images_cover_the_truth():
    rng = np.random.default_rng(0)
    tables = rng.normal(0, 0.03, (1000, 3, 1)) + rng.normal(0, 0.1, (1000, 1, 68))
    covered = np.mean([low < 0 < high for _, low, high in map(gap_over_seeds, tables)])
    assert 0.94 < covered < 0.995
