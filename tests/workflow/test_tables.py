"""The protocol, the scores and their tables."""

import numpy as np
import pandas as pd
import pytest

from mrf.learning import DivergedError
from mrf_workflow.paper.ablation import tables as ablation
from mrf_workflow.paper.ablation import denoising as denoise_variant
from mrf_workflow.paper import table1
from mrf_workflow.shared.reporting import typeset
from mrf_workflow.paper.ablation import variants
from mrf_workflow.shared.data.archives import write_images
from mrf_workflow.shared.denoising.noise import noisy_image
from mrf_workflow.shared.denoising.scores import psnr
from mrf_workflow.shared.reporting.sheets import read_csv, write_csv


def outputs(folder):
    return [folder / f"table.{suffix}" for suffix in ("csv", "md", "tex")]


def test_noise_is_seeded_by_the_number_of_the_image():
    clean = np.full((8, 9), 250, np.uint8)
    expected = 250 + 25 * np.random.default_rng(102061).standard_normal((8, 9))
    assert np.array_equal(noisy_image(clean, "102061", 25, "float"), expected)
    assert np.array_equal(noisy_image(clean, "102061", 25, "8bit"), np.rint(expected).clip(0, 255))


def test_psnr_clips_the_estimate():
    assert psnr(np.full((2, 2), 250, np.uint8), np.full((2, 2), 300.0)) == pytest.approx(34.1514)


def test_table_pairs_images_and_keeps_protocols_apart(tmp_path):
    rng = np.random.default_rng(0)
    bm3d = pd.DataFrame({"image": range(68), "psnr": rng.normal(28, 3, 68), "method": "bm3d"})
    gaps = rng.normal(-0.2, 0.1, 68)
    ours = bm3d.assign(method="pcd-3x3-8", psnr=bm3d.psnr + gaps)[::-1]
    scores = pd.concat([ours, bm3d]).assign(sigma=25, ssim=0.8, seconds=1, cpu_seconds=1)
    both = pd.concat([scores.assign(protocol="8bit"), scores.assign(protocol="float", psnr=1.0)])
    write_csv(both, tmp_path / "scores.csv")
    csv, md, tex = outputs(tmp_path)

    methods = ["pcd-3x3-8", "nlsc", "bm3d"]
    skipped, qualities = {"nlsc": "no time"}, {"a": "paper", "b": "precise", "c": "paper"}
    table1.tabulate(tmp_path / "scores.csv", csv, md, tex, methods, skipped, qualities, "")

    table = read_csv(csv).set_index(["protocol", "method"])
    row = table.loc["8bit", "pcd-3x3-8"]
    assert row.psnr_difference == pytest.approx(ours.psnr.mean() - 28.18, abs=1e-4)
    normal_interval = gaps.mean() + np.array([-1.96, 1.96]) * gaps.std() / 68**0.5
    assert [row.gap_low, row.gap_high] == pytest.approx(normal_interval, abs=0.002)
    assert table.loc["float"].published_psnr.isna().all()
    assert "| nlsc | skipped | 28.28 |" in md.read_text("utf-8")
    assert "sampled at quality paper, but b at precise." in md.read_text("utf-8")
    assert "Skipped nlsc: no time." in tex.read_text("utf-8")
    assert tex.read_text("utf-8").count(r"\begin{table}") == 2


def test_text_stays_text():
    table = (["Name", "dB"], [["[a]_b $1 <i>|&%\\", "1.0"]], "")
    assert r"| \[a\]\_b \$1 \<i\>\|\&%\\ | 1.0 |" in typeset.markdown(*table)
    escaped = r"{[}a]\_b \$1 \textless{}i\textgreater{}\textbar{}\&\%\textbackslash{} & 1.0 \\"
    assert escaped in typeset.latex(*table)


def test_csv_gives_back_what_was_written(tmp_path):
    names = ["=1", "+1", "-1", "@a", "'a", "007", "NA", 'a,"b"\nc', "é"]
    frame = pd.DataFrame({"image": names, "gain": -0.5})
    write_csv(frame, tmp_path / "names.csv")
    assert read_csv(tmp_path / "names.csv").equals(frame)
    assert "'=1,-0.5" in (tmp_path / "names.csv").read_text("utf-8")


def test_spread_is_over_the_seeds_that_did_not_diverge():
    scores = pd.DataFrame(
        [("base", 0, 20), ("base", 0, 30), ("base", 1, 22), ("base", 1, 32), ("base", 2, None)],
        columns=["variant", "seed", "psnr"],
    )
    scores.loc[len(scores)] = ("brief", 0, 24)
    row = ablation.summarise(scores.assign(ssim=0.5, diverged=scores.psnr.isna()), "brief").iloc[0]
    assert row.psnr_change == 2
    assert (row.psnr, row.psnr_range, row.diverged, row.seeds) == (26, 2, 1, 3)
    assert row.psnr_std == pytest.approx(2**0.5)


def test_variant_that_diverges_is_reported(tmp_path, monkeypatch):
    def diverge(**arguments):
        raise DivergedError("the chains overflowed")

    monkeypatch.setattr(variants, "train_model", diverge)
    model, history, clean, restored, record, scores = (
        tmp_path / name for name in ("m.json", "h.csv", "c.npz", "r.npz", "r.json", "s.csv")
    )
    write_images(clean, {"a": np.zeros((16, 16))})
    variants.train_variant(model, history, threads=1)
    denoise_variant.denoise(model, restored, record, threads=1)
    files = (clean, [restored], [record], scores, *outputs(tmp_path))
    ablation.score_ablation(*files, [("wild", 0)], "wild", [["a"]], 25, "fast", "")

    assert read_csv(scores).diverged.all()
    assert "| wild | diverged |" in (tmp_path / "table.md").read_text("utf-8")
