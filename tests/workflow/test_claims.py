"""The verdicts, on made-up runs whose results are known."""

import numpy as np
import pandas as pd
import pytest

from mrf.evaluation.intervals import Estimate
from mrf.statistics import BINS
from mrf_workflow.paper.claims.evidence import FIGURE_6, Evidence
from mrf_workflow.paper.claims.listing import CLAIMS, LARGE, MEDIUM, OLD
from mrf_workflow.paper.claims.verdicts import judge_claims
from mrf_workflow.paper.published import TABLE_1
from mrf_workflow.shared.reporting.sheets import read_csv, write_csv
from mrf_workflow.shared.reporting.verdicts import verdict

IMAGES = 68
MORE_FILTERS = f"Gain from more filters: {LARGE} minus {MEDIUM} (dB)"


@pytest.fixture
def scores():
    """Scores just like the paper's, on images that differ widely."""
    return pd.DataFrame(
        {"protocol": "8bit", "sigma": 25, "method": method, "image": image}
        | {"psnr": psnr + offset, "ssim": ssim}
        for method, (psnr, ssim) in TABLE_1.items()
        for image, offset in enumerate(np.linspace(-5, 5, IMAGES))
    )


@pytest.fixture
def judged(scores, tmp_path):
    def judge(comparable=True, **histograms):
        write_csv(scores, tmp_path / "scores.csv")
        natural = tmp_path / "natural.npz" if histograms else None
        files = tmp_path / "scores.csv", list(histograms.values()), tmp_path / "claims.csv"
        judge_claims(*files, list(histograms), comparable, True, natural)
        return read_csv(tmp_path / "claims.csv").set_index("claim")

    return judge


def gaussian(std):
    counts = np.exp(-(BINS**2) / (2 * std**2))
    return 1e9 * counts / counts.sum()


def histograms(stds):
    """Every histogram of Gaussian responses, with `stds` as their leading axes."""
    counts = np.apply_along_axis(gaussian, -1, np.asarray(stds, float)[..., None])[..., None, :]
    centre = counts[..., 205:306]
    return {
        "features": counts,
        "random_filters": counts.repeat(4, axis=-2),
        "derivatives": counts.repeat(3, axis=-2),
        "conditional": centre * centre.mT / 1e9,
    }


def sampled(folder, name, stds, rhat=1.0):
    """Write natural histograms of std 10, and a model's whose blocks of chains have `stds`."""
    np.savez(folder / "natural.npz", **(natural := histograms([10, 10, 10])))
    chains = {"boundary": "toroidal", "size": 48, "rhat": rhat, "effective_size": 100}
    energies = np.tile(stds, (4, 1))
    own = {"natural_features": natural["features"], "activity": [1.0], "energies": energies}
    np.savez(folder / f"{name}.npz", **histograms([stds, stds]), **own, **chains)
    return folder / f"{name}.npz"


def gaussian_kl(std):
    return np.log(std / 10) + (100 / std**2 - 1) / 2


@pytest.mark.parametrize(
    ("relation", "low", "high", "expected"),
    [
        ("at least", 0.9, 1.5, "holds"),
        ("at least", 0.8, 1.5, "inconclusive"),
        ("at least", 0.5, 0.8, "fails"),
        ("within", 0.9, 1.1, "holds"),
        ("within", 1.0, 1.2, "inconclusive"),
        ("within", 1.2, 1.3, "fails"),
        ("below", 0.5, 1.0, "holds"),
        ("below", 1.1, 2.0, "fails"),
        ("above", 0.9, 0.9, "fails"),
        ("above", 0.5, 2.0, "inconclusive"),
        ("above", np.nan, np.nan, "inconclusive"),
    ],
)
def test_the_whole_interval_decides(relation, low, high, expected):
    assert verdict(Estimate((low + high) / 2, low, high), relation, 1, 0.1) == expected


def test_the_papers_own_scores_bear_out_its_claims_on_them(judged):
    claims = judged().dropna(subset="measured")
    assert set(claims.verdict) == {"holds"}
    assert set(claims.section) == {"4.2", "Table 1"}
    assert claims.measured.to_list() == pytest.approx(claims.published.to_list(), abs=0.021)


def test_a_gain_that_the_images_do_not_agree_on_is_inconclusive(scores, judged):
    scores.loc[scores.method == LARGE, "psnr"] += np.resize([0.5, -0.5], IMAGES)
    claim = judged().loc[MORE_FILTERS]
    assert claim.measured == pytest.approx(0.04)
    assert claim.high - claim.measured == pytest.approx(1.96 * 0.5 / IMAGES**0.5, rel=0.1)
    assert claim.verdict == "inconclusive"


def test_a_lost_gain_fails(scores, judged):
    scores.loc[scores.method == LARGE, "psnr"] -= 0.04
    assert judged().verdict[MORE_FILTERS] == "fails"


def test_no_mean_is_counted_twice(scores, judged):
    """As functions of the methods' mean PSNRs, the counted claims are linearly independent."""
    before, slopes = judged(), []
    counted = before.counted & before.measured.notna()
    for method in TABLE_1:
        scores.loc[scores.method == method, "psnr"] += 1
        after = judged()
        slopes.append((after.measured - before.measured)[counted].round(3))
        before = after
    assert np.linalg.matrix_rank(np.array(slopes)) == counted.sum() == 10


def test_other_images_or_missing_methods_give_no_verdict(scores, judged):
    scores.loc[scores.method == MEDIUM, "method"] = "another"
    claims = judged(comparable=False)
    assert len(claims) == len(CLAIMS)
    assert set(claims.verdict) == {"not comparable", "not measured"}
    assert MEDIUM in claims.note[MORE_FILTERS]


def test_divergences_are_those_of_gaussians(scores, tmp_path):
    write_csv(scores, tmp_path / "scores.csv")
    models = {"far": sampled(tmp_path, "a", [13] * 4), "near": sampled(tmp_path, "b", [11] * 4)}
    run = Evidence(tmp_path / "scores.csv", tmp_path / "natural.npz", models, {})
    assert run.largest_kl("far") == pytest.approx([gaussian_kl(13)] * 3, rel=1e-3)
    expected = gaussian_kl(13) / gaussian_kl(11)
    assert run.kl_ratio("far", "near", FIGURE_6).value == pytest.approx(expected, rel=0.01)


@pytest.mark.parametrize(
    ("stds", "rhat", "expected"),
    [
        ([10.1] * 8, 1.0, "holds"),
        ([11] * 8, 1.0, "fails"),
        ([8, 13] * 4, 1.0, "inconclusive"),
        ([10.1] * 8, 1.5, "inconclusive"),
    ],
)
def test_a_bound_on_kl_needs_chains_that_agree(judged, tmp_path, stds, rhat, expected):
    claims = judged(**{LARGE: sampled(tmp_path, "model", stds, rhat)})
    assert claims.verdict[f"Largest marginal KL of {LARGE}"] == expected
    assert claims.verdict[f"Inactive filters of {OLD}"] == "not measured"
