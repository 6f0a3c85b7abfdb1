"""The verdicts, on made-up runs whose results are known."""

import pandas as pd
import pytest

from mrf_workflow.paper.claims.listing import CLAIMS, MRFS, judge_claims
from mrf_workflow.paper.published import TABLE_1
from mrf_workflow.shared.reporting.sheets import read_csv, write_csv

KL = dict(zip(MRFS, (0.05, 0.005, 0.004, 0.003, 0.0015), strict=True))


@pytest.fixture
def run():
    """Results just like the paper's."""
    scores = [
        {"protocol": "8bit", "sigma": 25, "method": method, "image": image, "ssim": ssim}
        | {"psnr": psnr + offset, "cpu_seconds": 1, "mc_error": 1}
        | ({"cpu_seconds": 16, "mc_error": 0.5} if method == "pcd-5x5-16" else {})
        for method, (psnr, ssim) in TABLE_1.items()
        for image, offset in (("a", -2), ("b", 2))
    ]
    statistics = [
        {"model": model, "statistic": statistic, "patches": patches, "kl": kl * factor}
        | {"active": model != "cd-3x3-8" or index > 2 if statistic == "features" else None}
        for model, kl in KL.items()
        for patches, factor in (("train-images", 1), ("test-images", 50))
        for index, statistic in enumerate(["features"] * 8 + ["random-filters", "derivatives"])
    ]
    convergence = {"model": MRFS, "converged": True}
    tables = {"denoising": scores, "statistics": statistics, "convergence": convergence}
    return {name: pd.DataFrame(rows) for name, rows in tables.items()}


@pytest.fixture
def judged(run, tmp_path):
    def judge(comparable=True):
        for name, frame in run.items():
            write_csv(frame, tmp_path / name)
        judge_claims(*(tmp_path / name for name in (*run, "claims")), comparable)
        return read_csv(tmp_path / "claims").set_index("claim")

    return judge


def named(claims, verdict):
    return set(claims.index[claims.verdict == verdict])


def test_the_papers_own_numbers_bear_out_every_claim(judged):
    claims = judged()
    assert len(named(claims, "holds")) == len(CLAIMS)
    gains = claims[claims.index.str.contains("minus")]
    assert gains.measured.to_list() == pytest.approx(gains.published.to_list(), abs=0.021)
    assert claims.filter(like="Figure 6", axis=0).measured.to_list() == pytest.approx(
        [12.5, 100 / 3]
    )


@pytest.mark.parametrize(
    ("method", "change", "verdict"),
    [
        ("pcd-3x3-8", -0.03, "holds"),
        ("pcd-3x3-8", -0.031, "fails"),
        ("pcd-3x3-8", 1, "holds"),
        ("bm3d", 0.06, "fails"),
        ("cd-3x3-8", -0.16, "fails"),
    ],
)
def test_table_values_are_held_to_their_tolerances(run, judged, method, change, verdict):
    run["denoising"].loc[run["denoising"].method == method, "psnr"] += change
    assert judged().verdict[f"PSNR (dB) of {method}"] == verdict


def test_one_bad_filter_fails_the_bound(run, judged):
    table = run["statistics"]
    table.loc[table.index[table.model == "pcd-5x5-16"][3], ["kl", "active"]] = 0.002, False
    assert named(judged(), "fails") == {
        "Largest marginal KL of pcd-5x5-16",
        "Inactive filters of pcd-5x5-16",
    }


def test_claims_on_calibrated_baselines_say_so(judged):
    notes = judged().note.dropna()
    assert notes.str.startswith("not independent").all()
    assert len(notes) == 7
    assert {"PSNR (dB) of nlsc", "SSIM of roth-black"} <= set(notes.index)


def test_unconverged_chains_prove_nothing(run, judged):
    run["convergence"].loc[1, "converged"] = False
    assert named(judged(), "inconclusive") == {"Largest marginal KL of pcd-3x3-fixed"}


def test_missing_methods_and_other_protocols_are_not_measured(run, judged):
    run["denoising"].loc[run["denoising"].method == "nlsc", "protocol"] = "float"
    missing = judged().query("verdict == 'not measured'")
    assert len(missing) == 4
    assert missing.measured.isna().all()
    assert missing.note.str.contains("nlsc").all()


def test_a_run_on_other_images_gets_no_verdict(judged):
    assert set(judged(comparable=False).verdict) == {"not comparable"}
