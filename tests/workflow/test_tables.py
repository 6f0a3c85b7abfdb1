"""The protocol, the scores and their tables."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from mrf.evaluation import noisy_image, psnr
from mrf.learning import DivergedError
from mrf_workflow.paper import table1
from mrf_workflow.paper.ablation import denoising as denoise_variant
from mrf_workflow.paper.ablation import tables as ablation
from mrf_workflow.paper.ablation import variants
from mrf_workflow.paper.ablation.measures import measure
from mrf_workflow.shared.data.archives import write_images
from mrf_workflow.shared.reporting import typeset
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
    ours["mc_error"] = 255 * 10 ** (-ours.psnr / 20) / 10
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
    assert row.psnr_limit == pytest.approx(row.psnr - 10 * np.log10(0.99), abs=1e-4)
    normal_interval = gaps.mean() + np.array([-1.96, 1.96]) * gaps.std() / 68**0.5
    assert [row.gap_low, row.gap_high] == pytest.approx(normal_interval, abs=0.002)
    assert table.loc["float"].published_psnr.isna().all()
    assert "| nlsc | skipped |  | 28.28 |" in md.read_text("utf-8")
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
    psnr = {"base": [[20, 30], [22, 32], [None, None]], "brief": [[19, 29], [19, 29], [19, 29]]}
    scores = pd.DataFrame(
        {"variant": variant, "seed": seed, "image": image, "psnr": value, "kl": kl, "ssim": 0.5}
        for (variant, seeds), kl in zip(psnr.items(), (0.01, 0.04), strict=True)
        for seed, values in enumerate(seeds)
        for image, value in enumerate(values)
    )
    controls = dict.fromkeys(psnr, "brief")
    row = ablation.summarise(scores.assign(diverged=scores.psnr.isna()), controls).iloc[0]
    assert (row.psnr, row.psnr_range, row.diverged, row.seeds) == (26, 2, 1, 3)
    assert (row.psnr_std, row.kl_ratio) == pytest.approx((2**0.5, 0.25))
    interval = stats.ttest_1samp([1, 3], 0).confidence_interval()
    assert (row.psnr_change_low, row.psnr_change_high) == pytest.approx(interval)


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
    measure(model, None, None, None, measures := tmp_path / "m", {}, 0, 1)
    files = (clean, [restored], [record], [measures], scores, *outputs(tmp_path))
    ablation.score_variants(*files, [("wild", 0)], {"wild": "wild"}, [["a"]], 25, "fast", 48, "")

    assert read_csv(scores).diverged.all()
    assert "| wild |  | diverged |" in (tmp_path / "table.md").read_text("utf-8")
