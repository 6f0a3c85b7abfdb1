import json
from itertools import product

import numpy as np
import pytest

import mrf
from mrf.model import EPSILON, load_experts
from mrf.model.batches import all_cliques


def slopes(function, point, step=1e-6):
    steps = step * np.eye(point.size).reshape(-1, *point.shape)
    changes = [function(point + d) - function(point - d) for d in steps]
    return np.reshape(changes, point.shape) / (2 * step)


def test_energy_is_the_sum_over_cliques_written_out(random_gated, photograph):
    model, image = random_gated(4, 5, 3, 2), photograph[:6, :8]
    wrapped, total = np.tile(image, (2, 2)), EPSILON / 2 * (image**2).sum()
    for row, column in product(range(0, 6, 2), range(0, 8, 2)):
        responses = (model.filters * wrapped[row : row + 4, column : column + 4]).sum(axis=(1, 2))
        total -= np.log(np.exp(model.log_weights - model.precisions @ responses**2 / 2).sum())
    assert model.energy(image, "toroidal") == pytest.approx(total)


def test_a_field_of_experts_is_a_gated_field_with_a_state_for_each_choice_of_scales(photograph):
    filters, variances = [[[-1, 1], [0, 0]], [[-1, 0], [1, 0]]], np.array([4.0, 900.0])
    experts = mrf.FieldOfExperts(filters, variances, [[0.3, 0.7], [0.6, 0.4]])
    choices = np.array(list(product(range(2), repeat=2)))
    heights = experts.weights[[0, 1], choices] / np.sqrt(2 * np.pi * variances[choices])
    gated = mrf.GatedField(filters, 1 / variances[choices], np.log(heights).sum(axis=1))
    assert gated.energy(photograph) == pytest.approx(experts.energy(photograph))


@pytest.mark.parametrize("boundary", ["free", "toroidal"])
def test_energy_gradient_passes_finite_differences(random_gated, photograph, boundary):
    model, image = random_gated(4, 6, 5, 2), photograph[40:48, 40:46]
    expected = slopes(lambda x: model.energy(x, boundary), image, 1e-4)
    np.testing.assert_allclose(model.energy_gradient(image, boundary), expected, atol=1e-6)


@pytest.mark.parametrize(("shape", "stride"), [((2, 48, 96), 1), ((9, 8, 12), 2), ((3, 32, 32), 4)])
def test_compiled_energy_is_the_models(random_gated, photograph, shape, stride):
    model, images = random_gated(4, 18, 70, stride), np.resize(photograph, shape)
    np.testing.assert_allclose(
        model.quick_energies(images, "toroidal", 2), model.energy(images, "toroidal"), rtol=2e-6
    )


def test_parameter_gradients_pass_finite_differences(random_gated, photograph):
    model, images = random_gated(4, 5, 3, 2), photograph[:48, :24].reshape(2, 24, 24)
    cliques = all_cliques(images, 4, "free", 2)
    averages = model.average(cliques)

    def by(name, step):
        def mean_log_potential(values):
            changed = mrf.GatedField(**vars(model) | {name: values})
            return -changed.energy(images).sum() / cliques.corners.size

        return slopes(mean_log_potential, getattr(model, name), step)

    shares = averages.responsibilities.mean(axis=(0, 1))
    np.testing.assert_allclose(shares, by("log_weights", 1e-5), atol=1e-6)
    np.testing.assert_allclose(averages.squares / -2, by("precisions", 1e-8), rtol=1e-3)
    np.testing.assert_allclose(averages.filter_gradients[0], by("filters", 1e-6), atol=2e-3)


def test_a_saved_model_loads_bit_for_bit(random_gated, tmp_path):
    model, path = random_gated(4, 5, 3, 2), tmp_path / "gated.json"
    model.settings = {"seed": 3}
    model.save(path)
    np.testing.assert_equal(vars(mrf.load(path)), vars(model))
    with pytest.raises(mrf.InputError, match="is a gated field"):
        load_experts(path)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"stride": 3}, "must divide"),
        ({"stride": "2"}, "must divide"),
        ({"log_weights": [0.0]}, "one row a log-weight"),
        ({"precisions": [[0.0] * 5] * 3}, "positive"),
        ({"log_weights": [0, 0, float("nan")]}, "finite"),
    ],
)
def test_a_damaged_file_is_refused(random_gated, tmp_path, change, message):
    path = tmp_path / "gated.json"
    random_gated(4, 5, 3, 2).save(path)
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    with pytest.raises(mrf.InputError, match=message):
        mrf.load(path)
