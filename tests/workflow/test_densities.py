"""From images to the ranking of densities, on data whose answers are known."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from mrf import InputError
from mrf_workflow.chapter.densities import claims
from mrf_workflow.chapter.densities.fit import fit
from mrf_workflow.chapter.densities.images import prepare_van_hateren
from mrf_workflow.chapter.densities.marginals import describe
from mrf_workflow.chapter.densities.plan import epll_mixture, find_datasets
from mrf_workflow.chapter.densities.ranking import rank
from mrf_workflow.chapter.densities.results import Result, patch_results
from mrf_workflow.chapter.densities.score import score
from mrf_workflow.shared.data.archives import read_images, write_images
from mrf_workflow.shared.planning.config import checked
from mrf_workflow.shared.planning.layout import Layout
from mrf_workflow.shared.reporting.sheets import read_csv, write_csv

GAUSSIAN = "baselines.densities.gaussian:Gaussian"


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def ranked_gaussian(folder, images, rates):
    """Run every stage on 2×2 patches, beside a `rates` table on the same test images."""
    train, test, model = (folder / f"{name}.npz" for name in ("train", "test", "model"))
    write_images(train, dict(zip("ab", images[:2], strict=True)))
    write_images(test, dict(zip("cd", images[2:], strict=True)))
    write_csv(pd.DataFrame(rates | {"image": ["c", "d"], "pixels": 9}), folder / "rates.csv")
    fit(train, train, model, GAUSSIAN, 2, 50_000, 0, {})
    score(model, test, folder / "scores.npz", GAUSSIAN, 2, 100_000, 100_000, 0)
    describe(train, test, folder / "marginals.json", 2, 100_000, 0)
    inputs = [[folder / name] for name in ("scores.npz", "marginals.json", "rates.csv", "test.npz")]
    outputs = [folder / name for name in ("densities.csv", "claims.csv", "a.csv", "a.md", "a.tex")]
    rank(*inputs, *outputs, {"set": ["pca"]}, {"set": {}}, ["set"])
    return read_csv(outputs[0]).set_index("model")


@pytest.mark.parametrize("unit", [1 / 256, 40])
def test_multi_information_of_a_gaussian_field_is_the_true_one_in_any_unit(rng, tmp_path, unit):
    """The entropy, the whitening's and the mean's Jacobians, and the mean's density all count."""
    noise = rng.standard_normal((4, 500, 501))
    images = unit * (3 + (noise[..., 1:] + noise[..., :-1]) / 2**0.5)
    # Neighbours in a row have a correlation of 1/2, and the rows are independent.
    expected = -np.log2(1 - 0.5**2) / 4
    independent = stats.norm(3 * unit, unit).logpdf(images[2:]).mean(axis=(1, 2))
    table = ranked_gaussian(tmp_path, images, {"model": "white", "nats": independent})
    assert table.multi_information.to_dict() == pytest.approx(
        {"pca": expected, "white": 0}, abs=0.01
    )
    assert table.unit.to_dict() == {"pca": "patch", "white": "pixel"}
    assert table.next.isna().all()  # A rate is never ranked against a patch model.


def test_two_results_cannot_share_a_name(rng, tmp_path):
    with pytest.raises(InputError, match="2 densities of set are named 'pca'"):
        ranked_gaussian(tmp_path, rng.random((4, 20, 20)), {"model": "pca", "nats": 0})


def results_of(folder, nats, ensembles=None, images=10):
    about = json.dumps({"exactness": "exact", "error": 0})
    for name, values in nats.items():
        np.savez(folder / f"{name}.npz", nats=values, about=about)
    description = {"images": list(range(images)), "pixels": 4, "entropy": 0, "mean_term": 0}
    (folder / "marginals.json").write_text(json.dumps(description))
    scores = {name: folder / f"{name}.npz" for name in nats}
    results = patch_results(scores, folder / "marginals.json", ensembles or {})
    return {result.model: result for result in results}


def test_interval_is_that_of_a_paired_t_test_over_images(rng, tmp_path):
    worse = rng.normal(50 * np.arange(10), 9, (30, 10))
    better = worse + rng.normal(rng.normal(2, 1, 10), 1, (30, 10))
    results = results_of(tmp_path, {"better": better.ravel(), "worse": worse.ravel()})
    expected = stats.ttest_rel(better.mean(axis=0), worse.mean(axis=0)).confidence_interval()
    lead = results["better"].minus(results["worse"])
    np.testing.assert_allclose(np.array(lead[1:]) * 4 * np.log(2), expected)


@pytest.mark.parametrize("scored", [7, 25])
def test_a_model_that_scored_few_patches_is_paired_with_the_most_similar(rng, tmp_path, scored):
    similar, other = rng.normal(0, 30, (2, 1000))
    results = results_of(
        tmp_path, {"other": other, "similar": similar, "few": similar[:scored] + 2}
    )
    assert results["few"].nats.mean() == pytest.approx(similar.mean() + 2)
    assert results["few"].scored == scored


def test_ensemble_is_the_mean_of_the_densities(rng, tmp_path):
    a, b = rng.random((2, 100))
    results = results_of(tmp_path, {"a": np.log(a), "b": np.log(b)}, {"both": ["a", "b"]})
    assert results["both"].nats.mean() == pytest.approx(np.log((a + b) / 2).mean())


def result(name, nats, **options):
    return Result(name, "patch", pd.Series(nats, dtype=float), 100, 4, 0, **options)


@pytest.mark.parametrize(
    ("ica", "options", "verdict"),
    [
        ([1, 1.1, 0.9], {}, "holds"),
        ([-1, -1.1, -0.9], {}, "fails"),
        ([1, 3, -1], {}, "inconclusive"),
        ([1, 1.1, 0.9], {"error": 0.6}, "inconclusive"),
        ([1, 1.1, 0.9], {"exactness": "lower bound"}, "holds"),
        ([-1, -1.1, -0.9], {"exactness": "lower bound"}, "inconclusive"),
    ],
)
def test_verdicts_on_an_ordering(ica, options, verdict):
    results = {"pca": result("pca", [0, 0, 0]), "ica": result("ica", ica, **options)}
    first, *others = claims.judge(results, "vanhateren")
    assert first["verdict"] == verdict
    assert first["measured"] == pytest.approx(np.mean(ica) / 4 / np.log(2))
    assert {claim["verdict"] for claim in others} == {"not measured"}
    assert claims.judge(results, "bsds300")[0]["verdict"] == "not comparable"


@pytest.mark.parametrize(("p", "verdict"), [(1.35, "holds"), (1.1, "fails"), (2, "fails")])
def test_verdict_on_the_exponent(p, verdict):
    results = {"lp": result("lp", [0, 0], summary={"p": p})}
    assert claims.judge(results, "vanhateren")[-1]["verdict"] == verdict


def config_with(**densities):
    return checked(
        {"images": {"test": {"source": "."}}, "denoising": {"methods": ["epll"]}}
        | {"densities": densities}
    )


def test_van_hateren_is_skipped_with_directions_when_its_folder_is_absent(monkeypatch, tmp_path):
    monkeypatch.setenv("MRF_DATA", str(tmp_path))
    datasets, (note,) = find_datasets(config_with(vanhateren={"models": {"pca": {}}}))
    assert not datasets
    assert "skipped" in note and "MRF_DATA" in note


def test_van_hateren_is_split_by_scene(rng, tmp_path):
    content = rng.integers(1, 99, (1024, 1536)).astype(">u2").tobytes()
    for name in ("a.iml", "a.imc", "b.IMC", "c.iml", "notes.txt"):
        (tmp_path / name).write_bytes(content)
    section = {"folder": str(tmp_path), "models": {"pca": {}}}
    files = find_datasets(config_with(vanhateren=section))[0]["vanhateren"].files
    splits = [tmp_path / f"{split}.npz" for split in ("train", "validation", "test")]
    prepare_van_hateren(*splits, files, seed=0)
    assert [list(read_images(path)) for path in splits] == [["a"], ["b"], ["c"]]


@pytest.mark.parametrize(
    ("section", "message"),
    [
        ({"models": {"mogs": {}}}, "Did you mean 'mogsm'"),
        ({"models": {"pca": {"scored": 10}}}, "one model without `scored`"),
        ({"models": {"pca": {"patches": 10**8}}}, "can hold at most"),
        ({"epll": "gsm"}, "kind mog"),
        ({"ensembles": {"pca": ["pca", "gsm"]}}, "the name of a model"),
        ({"ensembles": {"both": ["pca", "gms"]}}, "no model 'gms'"),
        ({"ensembles": {"both": ["pca", "gsm"]}}, "gsm must score all"),
    ],
)
def test_bad_sections_are_refused(section, message):
    config = config_with(bsds300={"models": {"pca": {}, "gsm": {"scored": 10}}} | section)
    with pytest.raises(InputError, match=message):
        epll_mixture(config, Layout("results"))
        find_datasets(config)


def test_smoke_run_reports_the_ranking(smoke):
    table = read_csv(smoke.results / "densities.csv").set_index("model")
    assert {"pca", "mog", "ensemble", "mcgsm-rate"} <= set(table.index)
    assert np.isfinite(table[["nats", "stderr", "multi_information"]]).all(axis=None)
    assert "The exponent p of lp" in set(read_csv(smoke.results / "claims.csv").claim)
    report = (smoke.results / "report.html").read_text("utf-8")
    for text in ("Figure 1.6", "Figure 1.7", "van Hateren part was skipped", "not patch figures"):
        assert text in report
