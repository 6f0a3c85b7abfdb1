"""The stage that goes beyond the paper."""

import numpy as np
import pandas as pd
import pytest
import yaml

import mrf
from mrf.errors import InputError
from mrf_workflow.priors.plan import find_beyond
from mrf_workflow.priors.tables import tabulate_denoising
from mrf_workflow.shared.data.archives import read_images
from mrf_workflow.shared.planning.config import checked
from mrf_workflow.shared.planning.layout import Layout
from mrf_workflow.shared.reporting.sheets import read_csv, write_csv

MINIMAL = "{images: {test: {source: scikit-image}}, denoising: {methods: [bls-gsm]}}"


def plan(changes):
    return find_beyond(
        checked(yaml.safe_load(MINIMAL) | yaml.safe_load(changes)), Layout("results")
    )


def test_a_candidate_inherits_what_it_does_not_change():
    chain = "a: {set: {size: 3, states: 4}}, b: {from: a, set: {count: 9}}"
    found = plan(
        f"beyond: {{best: {{}}, candidates: {{{chain}, c: {{from: b, set: {{seed: 2}}}}}}}}"
    )
    assert found.candidates["c"].training.given == {"size": 3, "count": 9, "seed": 2, "states": 4}


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ("{beyond: {best: {}}, models: {best: {}}}", "rename the one in `models`"),
        ("beyond: {best: {stride: 2}}", "beyond.best: stride"),
        ("beyond: {best: {}, beside: [bm4d]}", "beyond.beside names 'bm4d'"),
        ("beyond: {best: {}, candidates: {a: {from: b, set: {}}}}", "no earlier candidate"),
    ],
)
def test_a_faulty_section_is_refused(changes, message):
    with pytest.raises(InputError, match=message):
        plan(changes)


def test_candidates_never_train_on_the_photographs_that_score_them(smoke):
    train, held, every = (
        read_images(smoke.results / f"{name}.npz").keys()
        for name in ("beyond/train", "beyond/held-back", "data/train")
    )
    assert held and not held & train
    assert held | train == every


def test_gains_are_from_each_candidates_parent(smoke):
    table = read_csv(smoke.results / "tables/candidates.csv").set_index("candidate")
    assert table.gain["dithered"] == pytest.approx(table.psnr.diff()["dithered"], abs=1e-4)
    assert table.gain["dithered"] != 0


def test_the_best_model_joins_the_result_files_but_not_table_1(smoke):
    assert isinstance(mrf.load(smoke.results / "models/best.json"), mrf.GatedField)
    scores = read_csv(smoke.results / "denoising.csv")
    assert not scores.duplicated(["protocol", "sigma", "method", "image"]).any()
    psnr = scores.groupby(["protocol", "method"]).psnr.mean()
    assert np.isfinite(psnr["float"][["best", "pcd-3x3-8", "bls-gsm"]]).all()
    assert psnr["8bit", "best"] != psnr["8bit", "best-saturation"]
    assert "best" in set(read_csv(smoke.results / "statistics.csv").model)
    assert "best" not in set(read_csv(smoke.results / "tables/table1.csv").method)


@pytest.mark.parametrize("note", ["", "Other images."])
def test_published_scores_are_labelled_and_only_beside_the_papers_images(tmp_path, note):
    rows = [
        {"protocol": protocol, "sigma": 25, "method": method, "image": image, "psnr": psnr}
        for protocol in ("float", "8bit")
        for method, values in {"best": (30.5, 20.3), "bm3d": (30, 20)}.items()
        for image, psnr in enumerate(values)
    ]
    frame = pd.DataFrame(rows).assign(ssim=0.5, seconds=1, cpu_seconds=1)
    # Half of each squared error, which is 3.01 dB.
    frame["mc_error"] = (255 * 10 ** (-frame.psnr / 20) / 2**0.5).where(frame.method == "best")
    write_csv(frame, tmp_path / "scores")
    files = [tmp_path / name for name in ("csv", "md", "tex")]
    tabulate_denoising([tmp_path / "scores"], *files, "fast", {}, note)
    text = files[1].read_text("utf-8")
    assert "| best | 25.40 | +0.40 (+0.30, +0.50) |" in text
    assert "| best (limit) | 28.41 |" in text
    assert ("| WNNM (published) | 28.83 |" in text) == (not note)
