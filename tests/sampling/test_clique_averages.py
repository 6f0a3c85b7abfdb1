import numpy as np
import pytest

from mrf import FieldOfExperts
from mrf.model.batches import all_cliques


@pytest.fixture
def images(photograph):
    return photograph[:42, :57].reshape(2, 21, 57)


@pytest.mark.parametrize("boundary", ["free", "toroidal"])
@pytest.mark.parametrize(("size", "count"), [(2, 2), (3, 8), (5, 7)])
def test_compiled_energy_is_the_models(random_model, images, size, count, boundary):
    model = random_model(size, count)
    np.testing.assert_allclose(
        model.quick_energies(images, boundary), model.energy(images, boundary), rtol=2e-6
    )


def test_huge_responses_and_unused_scales_do_not_underflow():
    model = FieldOfExperts([[[-1, 1], [0, 0]]], [1e4, 1.0, 0.1], [[0, 0.5, 0.5]])
    images = np.float32([[[0, 3000], [0, 0]]])
    np.testing.assert_allclose(
        model.quick_energies(images, "free"), model.energy(images), rtol=1e-6
    )


def test_parameter_gradients_pass_finite_differences(random_model, images):
    model = random_model(3, 5)
    cliques = all_cliques(images, 3, "free")
    averages = model.average(cliques)

    def slopes(make, parameters):
        steps = 1e-6 * np.eye(parameters.size).reshape(-1, *parameters.shape)
        changes = [
            (make(parameters - d).energy(images) - make(parameters + d).energy(images)).sum()
            for d in steps
        ]
        return np.reshape(changes, parameters.shape) / 2e-6 / cliques.corners.size

    by_weights = slopes(
        lambda w: FieldOfExperts(model.filters, model.variances, np.exp(w)), np.log(model.weights)
    )
    by_filters = slopes(lambda f: FieldOfExperts(f, model.variances, model.weights), model.filters)
    np.testing.assert_allclose(
        averages.responsibilities.mean(axis=0) - model.weights, by_weights, atol=2e-6
    )
    np.testing.assert_allclose(averages.filter_gradients.mean(axis=0), by_filters, atol=1e-3)
