"""The stages from samples to statistics.csv."""

import numpy as np
import pytest

from mrf import FieldOfExperts, InputError
from mrf.statistics import feature_kl, random_filters
from mrf_workflow.shared.data.archives import write_images
from mrf_workflow.shared.planning.fingerprint import used_modules
from mrf_workflow.shared.reporting.sheets import read_csv
from mrf_workflow.shared.statistics.convergence import drift
from mrf_workflow.shared.statistics.divergences import tabulate
from mrf_workflow.shared.statistics.histograms import TEST, TRAIN, measure_model, measure_natural
from mrf_workflow.shared.statistics.pooling import pool_samples
from mrf_workflow.shared.statistics.prior_samples import sample_model

NAME = "=my $model"


def white_noise(std, shape, seed=0):
    return np.random.default_rng(seed).normal(128, std, shape)


class Stages:
    """Photographs of white noise, of std 10 for training and 20 for testing, and a model."""

    def __init__(self, folder):
        self.folder = folder
        for name, std in (("train.npz", 10), ("test.npz", 20)):
            write_images(folder / name, {"a": white_noise(std, (600, 600), std).round()})
        self.save_model(100.0, "toroidal")
        natural = self.paths("train.npz", "test.npz", "patches.npy", "natural.npz")
        measure_natural(*natural, count=200, size=24, seed=0)

    def paths(self, *names):
        return [self.folder / name for name in names]

    def save_model(self, variance, boundary):
        self.boundary = boundary
        self.model = FieldOfExperts(random_filters(3), [variance], np.ones((8, 1)))
        self.model.save(self.folder / "model.json")

    def sample(self, discard=0):
        paths = self.paths("model.json", "train.npz")
        groups = self.paths("0.npz", "1.npz")
        for seed, group in enumerate(groups):
            schedule = {"burn_in": 10, "draws": 4, "spacing": 2}
            sample_model(*paths, group, self.boundary, 24, seed, 1, 2, discard, **schedule)
        pool_samples(groups, self.folder / "samples.npz")

    def pretend(self, images, rhat=1.0):
        energies = images.std(axis=(2, 3))
        chains = {"boundary": "toroidal", "rhat": rhat, "effective_size": 1, "size": 24}
        np.savez(self.folder / "samples.npz", images=images, energies=energies, **chains)

    def tables(self):
        measure_model(*self.paths("model.json", "samples.npz", "patches.npy", "counts.npz"))
        counts, statistics, natural = self.paths("counts.npz", "statistics.csv", "natural.npz")
        summary, chains = (self.paths(f"{n}.csv", f"{n}.md", f"{n}.tex") for n in "ab")
        tabulate([counts], statistics, summary, chains, [NAME], 200, 24, "", natural)
        return read_csv(statistics), read_csv(chains[0]).iloc[0]


@pytest.fixture
def stages(tmp_path):
    return Stages(tmp_path)


def test_a_perfect_model_reaches_the_floor(stages):
    samples = white_noise(10, (10, 20, 24, 24)) - 3000
    stages.pretend(samples)
    table, chains = stages.tables()
    assert set(table.model) == {NAME, "natural-floor"}
    assert set(table.statistic) == {"features", "random-filters", "derivatives", "conditional"}
    assert table.groupby(["model", "patches"]).size().tolist() == [16] * 4

    features = table[table.statistic == "features"].groupby(["model", "patches"]).kl
    patches = np.load(stages.folder / "patches.npy")
    for name, index in (("train-images", TRAIN), ("test-images", TEST)):
        expected = feature_kl(stages.model, patches[index], samples)
        np.testing.assert_allclose(features.get_group((NAME, name)), expected, rtol=1e-5)
        floor = features.get_group(("natural-floor", name)).mean()
        assert floor == pytest.approx(expected.mean(), rel=0.5)
    assert 0 < features.max()[NAME, "train-images"] < 0.002
    assert features.min()[NAME, "test-images"] > 0.5
    assert chains.status == "converged"
    assert chains.contrast == pytest.approx(1, abs=0.02)


@pytest.mark.parametrize(
    ("part", "rhat", "large", "small"),
    [
        (np.s_[:2], 1.0, "kl_early_late", "kl_between_chains"),
        (np.s_[:, :12], 2.0, "kl_between_chains", "kl_early_late"),
    ],
)
def test_chains_that_drift_or_disagree_have_not_converged(stages, part, rhat, large, small):
    samples = white_noise(10, (4, 20, 24, 24))
    samples[part] *= 2
    stages.pretend(samples, rhat)
    chains = stages.tables()[1]
    assert chains.status == "not converged"
    assert chains[small] < 0.02 < 0.2 < chains[large]


def test_drift_is_a_standard_normal_for_stationary_chains_with_different_targets():
    rng = np.random.default_rng(0)
    drifts = [drift(rng.normal(10 * np.arange(100), 1, (6, 100))) for _ in range(400)]
    assert np.mean(drifts) == pytest.approx(0, abs=0.2)
    assert np.std(drifts) == pytest.approx(1, abs=0.15)


def test_samples_that_are_not_finite_are_reported(stages):
    samples = white_noise(10, (4, 2, 24, 24))
    samples[3, 1, 5, 5] = np.nan
    stages.pretend(samples)
    table, chains = stages.tables()
    assert table.kl.isna().eq(table.model == NAME).all()
    assert (chains.converged, chains.status) == (False, "ran off: samples are not finite")


@pytest.mark.parametrize(("variance", "word"), [(0.06, "tiny"), (4e6, "huge")])
def test_a_model_that_runs_off_on_a_torus_is_reported(stages, variance, word):
    stages.save_model(variance, "toroidal")
    stages.sample()
    assert stages.tables()[1].status == f"ran off to {word} contrast"


def test_a_model_trained_with_fixed_borders_is_sampled_with_them(stages):
    stages.save_model(100.0, "fixed")
    stages.sample(discard=1)
    with np.load(stages.folder / "samples.npz") as samples:
        images, rhat = samples["images"], samples["rhat"]
    assert images.shape == (4, 4, 22, 22)
    whole = (images == images.round()).all(axis=(0, 1))
    assert whole[[0, -1]].all()
    assert not whole[1:-1, 1:-1].any()
    assert np.isnan(rhat)


def test_small_photographs_get_a_remedy(stages):
    with pytest.raises(InputError, match=r"lower statistics\.size"):
        measure_natural(*stages.paths("train.npz", "test.npz", "a.npy", "b.npz"), 1, 700, 0)


def test_editing_a_statistic_or_a_plot_draws_no_new_samples():
    modules = used_modules("mrf_workflow.shared.statistics.prior_samples")
    assert "mrf.sampling.prior" in modules
    assert not [name for name in modules if name.startswith(("mrf.statistics", "mrf.plots"))]
