import json

import numpy as np
import pytest

import mrf

MODEL = mrf.load("pcd-3x3-8")
GREY = np.zeros((16, 16))


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: MODEL.energy(np.zeros((16, 16, 3))), "colour"),
        (lambda: MODEL.responses(np.zeros((2, 16, 16, 4))), "colour"),
        (lambda: MODEL.energy_gradient(GREY[None]), r"shape \(H, W\)"),
        (lambda: MODEL.energy(GREY[:2]), "as large as"),
        (lambda: MODEL.energy(GREY + np.nan), "NaN"),
        (lambda: MODEL.energy(np.ma.masked_array(GREY, np.eye(16))), "masked"),
        (lambda: MODEL.energy(GREY, "wrap"), "boundary must be"),
        (lambda: MODEL.log_clique_potentials(np.zeros(5)), "responses must have"),
        (lambda: MODEL.save(None), "must be a path"),
        (lambda: mrf.FieldOfExperts("filters", [1], [[1]]), "filters must hold"),
        (lambda: mrf.GatedField(MODEL.filters, [[1], [1, 2]], [0, 0]), "rectangular"),
        (lambda: mrf.load(None), "model must be"),
        (lambda: mrf.sample(MODEL, 16), "shape must be"),
        (lambda: mrf.sample(MODEL, (16, 16.5)), "whole number"),
        (lambda: mrf.sample(MODEL, (16, 16), seed=-1), "seed must be"),
        (lambda: mrf.train(None), "sequence of grey images"),
    ],
)
def test_bad_arguments_are_input_errors(call, cause):
    with pytest.raises(mrf.InputError, match=cause):
        call()


def test_a_stack_of_patches_is_not_taken_for_colour():
    assert MODEL.energy(np.zeros((50, 3, 3))).shape == (50,)


@pytest.mark.parametrize(
    "change",
    [
        {"format": []},
        {"format_version": None},
        {"format_version": 0},
        {"settings": [1]},
        {"settings": {"settling_size": "wide"}},
        {"filters": {"a": 1}},
        {"weights": None},
        {"variances": [10**400]},
    ],
)
def test_damaged_model_files_are_input_errors(tmp_path, change):
    MODEL.save(path := tmp_path / "model.json")
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    with pytest.raises(mrf.InputError, match="damaged"):
        mrf.load(path)


def test_numpy_settings_are_saved(tmp_path):
    model = mrf.FieldOfExperts(MODEL.filters, MODEL.variances, MODEL.weights, {"n": np.int64(3)})
    model.save(tmp_path / "model.json")
    assert mrf.load(tmp_path / "model.json").settings == {"n": 3}
