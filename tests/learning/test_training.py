import logging
import shutil
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

import mrf
from mrf.learning import DivergedError, Settings, initial_model, quick_settings, training
from mrf.learning.data import TrainingSet
from mrf.learning.expert_trainer import ExpertTrainer
from mrf.learning.gate_trainer import GateTrainer
from mrf.model import STANDARD_VARIANCES
from mrf.sampling import sample_chains
from mrf.statistics import feature_kl

QUICK = {"size": 3, "count": 4, "updates": 30, "chains": 4, "patch_size": 12}
CD = {"persistent": False, "boundary": "fixed"}


def draw(model, seed):
    chains = sample_chains(
        model, (24, 24), 32, burn_in=100, draws=12, spacing=10, seed=seed, threads=1
    )
    return chains.images.reshape(-1, 24, 24)


@pytest.fixture(scope="module")
def truth():
    """Two filters with heavy-tailed potentials, which differ, and samples of them."""
    filters = np.array([[[-1, 1], [0, 0]], [[-1, 0], [1, 0]]]) / np.sqrt(2)
    weights = np.zeros((2, 15))
    weights[0, [6, 9]], weights[1, [5, 8]] = (0.7, 0.3), (0.6, 0.4)
    model = mrf.FieldOfExperts(filters, STANDARD_VARIANCES, weights)
    return model, draw(model, 1), draw(model, 2)


@pytest.mark.parametrize("settings", [{}, CD | {"sweeps": 2}], ids=["PCD", "CD-2"])
def test_learning_from_random_filters_recovers_a_known_model(truth, settings):
    model, images, fresh = truth
    plan = {"size": 2, "count": 2, "chains": 16, "patch_size": 24} | settings
    before = feature_kl(model, fresh, draw(initial_model(images, Settings(**plan)), 3))
    learned = mrf.train(images, updates=1500, threads=1, **plan)
    after, floor = feature_kl(model, fresh, draw(learned, 3)), feature_kl(model, fresh, images)
    assert before.min() > 0.1
    assert after.max() < 4 * floor.max()
    # Each true filter is found, up to its sign and its place in the clique.
    places = np.array([model.filters, model.filters[:, ::-1, ::-1]])
    assert np.abs(np.einsum("pfyx,gyx->fpg", places, learned.filters)).max(axis=(1, 2)).min() > 0.98


def test_calibration_fits_the_weights_that_a_short_run_left_wrong(truth):
    model, images, fresh = truth
    plan = {"start": model, "learn_filters": False, "chains": 16, "patch_size": 24, "threads": 1}
    short = mrf.train(images, updates=30, **plan)
    calibrated = mrf.train(images, updates=330, calibration=300, **plan)
    before, after = (feature_kl(model, fresh, draw(each, 3)).max() for each in (short, calibrated))
    assert before > 1
    assert after < 0.01
    np.testing.assert_array_equal(calibrated.filters, short.filters)


@pytest.mark.parametrize(
    "settings",
    [
        {},
        CD | {"optimiser": "momentum"},
        {"calibration": 12, "settling_size": 9},
        {"states": 5, "stride": 3, "dither": 2.0, "settling_size": 9},
    ],
    ids=["PCD", "CD", "calibrated", "gated"],
)
def test_an_interrupted_run_resumes_bit_for_bit(photograph, tmp_path, monkeypatch, settings):
    plan = QUICK | settings
    whole = mrf.train([photograph], history=tmp_path / "whole.csv", threads=2, **plan)
    kind = GateTrainer if "states" in plan else ExpertTrainer
    update, calls = kind.update, []

    def interrupted(trainer):
        calls.append(trainer.updates)
        if len(calls) == 25:
            raise KeyboardInterrupt
        return update(trainer)

    monkeypatch.setattr(training, "_SECONDS_A_CHECKPOINT", -1)
    monkeypatch.setattr(kind, "update", interrupted)
    plan |= {"checkpoint": tmp_path / "state", "history": tmp_path / "resumed.csv", "threads": 1}
    with pytest.raises(KeyboardInterrupt):
        mrf.train([photograph], **plan)
    resumed = mrf.train([photograph], **plan)
    assert calls[25:] == list(range(24, 30))
    np.testing.assert_equal(vars(resumed), vars(whole))
    assert (tmp_path / "resumed.csv").read_text() == (tmp_path / "whole.csv").read_text()

    calls.clear()
    mrf.train([photograph], **plan | {"updates": 13})
    assert calls == list(range(13))
    (tmp_path / "state").write_bytes(b"PK\x03\x04 cut short")
    with pytest.raises(mrf.InputError, match="delete it"):
        mrf.train([photograph], **plan)


@pytest.mark.parametrize(
    "change",
    [
        CD,
        {"boundary": "fixed"},
        {"normalise_filters": False},
        {"initialisation": "uniform"},
        {"whiten": False},
        {"dither": 3},
        {"ridge": 0.1},
        {"damping": False},
        {"optimiser": "adam"},
        {"rescaling": False},
        {"averaging": False},
        {"calibration": 5},
        {"scales": "narrow"},
        {"sweeps": 2},
        {"seed": 1},
    ],
    ids=str,
)
def test_each_setting_takes_effect_and_is_recorded(photograph, change):
    base, changed = mrf.train([photograph], **QUICK), mrf.train([photograph], **QUICK | change)
    assert not np.allclose(base.weights, changed.weights, rtol=1e-4)
    assert change.items() <= changed.settings.items()
    norms = np.linalg.norm(changed.filters, axis=(1, 2))
    assert np.allclose(norms, 1) == changed.settings["normalise_filters"]
    np.testing.assert_allclose(changed.filters.sum(axis=(1, 2)), 0, atol=1e-12)


def test_frozen_filters_stay_and_the_pairwise_model_shares_its_potential(photograph, random_model):
    start = random_model(3, 4)
    frozen = mrf.train([photograph], start=start, learn_filters=False, **QUICK)
    np.testing.assert_allclose(frozen.filters, start.filters)
    pairwise = mrf.train([photograph], pairwise=True, **QUICK)
    np.testing.assert_array_equal(*pairwise.weights)
    assert np.sign(pairwise.filters).tolist() == [[[-1, 1], [0, 0]], [[-1, 0], [1, 0]]]


def test_cliques_are_drawn_evenly_from_images_of_any_size():
    images = [np.arange(12).reshape(3, 4), np.full((1, 9), 99), np.arange(20, 35).reshape(5, 3)]
    patches = TrainingSet(images).patches(2, 14_000, np.random.default_rng(0))
    found, counts = np.unique(patches, axis=0, return_counts=True)
    windows = [image[y : y + 2, x : x + 2] for image in images for y, x in np.ndindex(image.shape)]
    np.testing.assert_array_equal(found, [window for window in windows if window.size == 4])
    assert stats.chisquare(counts).pvalue > 1e-3


def test_a_runaway_is_an_error(photograph):
    with pytest.raises(DivergedError):
        mrf.train([photograph], **QUICK, normalise_filters=False, filter_rate=1000)


@pytest.mark.parametrize(
    ("scale", "settings", "cause"),
    [
        (0, {}, "all but flat"),
        (257, {"data_range": 255}, "data_range is 255"),
        (1, {"checkpoint": 3}, "must be a path"),
        (np.nan, {}, "9216 NaN"),
        (1, {"patch_size": 100}, "at least 100×100"),
        (1, {"persistent": False}, "boundary"),
        (1, {"filters": 8}, "no setting filters"),
        (1, {"size": "3"}, "type int"),
        (1, {"count": 0}, "between 1 and"),
    ],
)
def test_bad_input_is_refused(photograph, scale, settings, cause):
    with pytest.raises(mrf.InputError, match=cause):
        mrf.train([photograph * scale], **QUICK | settings)


def test_a_checkpoint_of_format_1_resumes(photograph, tmp_path, caplog):
    """The stored file names none of the settings of gated fields."""
    plan = {"size": 2, "count": 2, "updates": 30, "chains": 4, "patch_size": 12}
    path = shutil.copy(Path(__file__).parent / "stored/checkpoint-v1.npz", tmp_path)
    with caplog.at_level(logging.INFO, "mrf.learning"):
        resumed = mrf.train([photograph], checkpoint=path, **plan)
    assert "resuming after update 20" in caplog.text
    assert np.isfinite(resumed.energy(photograph))


def test_learning_recovers_the_statistics_of_a_known_gated_field():
    """Each clique of the truth is smooth one way or the other, which independent experts miss."""
    filters = [[[-1, 1], [0, 0]], [[-1, 0], [1, 0]], [[0, 0], [-1, 1]], [[0, -1], [0, 1]]]
    truth = mrf.GatedField(filters, [[0.05, 0.001] * 2, [0.001, 0.05] * 2], [0, 0])
    images, fresh = draw(truth, 1), draw(truth, 2)
    plan = {"size": 2, "count": 4, "states": 4, "chains": 16, "patch_size": 12, "threads": 1}

    def mismatch(samples):
        scores = truth.responsibilities(truth.responses(samples))[..., 0]
        natural = truth.responsibilities(truth.responses(fresh))[..., 0]
        return stats.ks_2samp(scores.ravel()[::7], natural.ravel()[::7]).statistic

    untrained, learned = (
        draw(mrf.train(images, updates=n, settling=0.1, **plan), 3) for n in (2, 900)
    )
    assert mismatch(learned) < mismatch(untrained) / 4
    assert feature_kl(truth, fresh, learned).max() < 0.005


def test_mirroring_adds_each_image_reversed():
    ramp = np.arange(36.0).reshape(6, 6)
    patches = TrainingSet([ramp], mirror=True).patches(6, 40, np.random.default_rng(0))
    np.testing.assert_equal(np.unique(patches, axis=0), [ramp, ramp[:, ::-1]])


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"stride": 2}, "needs states"),
        ({"states": 4, "settling_size": 12}, "between 3"),
        ({"count": 65}, "needs states"),
        ({"settling_size": 24}, "needs states or calibration"),
        ({"calibration": 6000}, "must be below 6000"),
        ({"calibration": 10, "boundary": "fixed"}, "toroidal"),
        ({"states": 4, "calibration": 10}, "calibration does not apply"),
        ({"states": 4, "stride": 2}, "must divide"),
        ({"states": 4, "optimiser": "adam"}, "optimiser does not apply"),
    ],
)
def test_settings_that_do_not_suit_the_kind_of_model_are_refused(settings, message):
    with pytest.raises(mrf.InputError, match=message):
        Settings(**settings)


def test_kept_states_give_the_same_energy_on_other_images(photograph, random_gated):
    start, still = (
        random_gated(4, 6, 5, 2),
        {"filter_rate": 0, "precision_rate": 0, "weight_rate": 0},
    )
    start.precisions /= 100
    settings = quick_settings(start) | still | {"updates": 1, "chains": 2, "settling": 0.0}
    model = mrf.train([photograph / 2], start=start, **settings | {"damping": False})
    assert model.energy(photograph) == pytest.approx(start.energy(photograph), rel=1e-3)
