from dataclasses import replace

import numpy as np
import pytest
from scipy import integrate, optimize, special, stats

from baselines.densities.mcgsm.conditional import (
    Conditional,
    Parameters,
    log_density,
    mean_and_gradient,
    packed,
    unflattened,
)
from baselines.densities.mcgsm.kernel import CHUNK
from baselines.densities.mcgsm.training import Settings, Whitening, fit_conditional
from mrf import InputError

# (inputs, components, scales, features)
SIZES = [(0, 2, 3, 1), (1, 1, 1, 1), (6, 5, 3, 7), (7, 4, 2, 8)]


def by_definition(model, points):
    eta, alpha, beta, features, predictors = model.parameters
    centred = points - model.mean[:, None]
    x, y = centred[:-1], centred[-1]
    gates = (
        eta[..., None] - np.einsum("cs,ci,in->csn", np.exp(alpha), beta**2, (features @ x) ** 2) / 2
    )
    experts = stats.norm.logpdf(y, (predictors @ x)[:, None], np.exp(-alpha / 2)[..., None])
    return special.logsumexp(special.log_softmax(gates, axis=(0, 1)) + experts, axis=(0, 1))


def draw(model, count, rng):
    neighbours = rng.standard_t(5, (len(model.mean) - 1, count))
    return np.vstack([neighbours, model.sample(neighbours, rng)])


@pytest.mark.parametrize("size", [*SIZES, (24, 8, 4, 32)])
@pytest.mark.parametrize("count", [1, 2 * CHUNK + 5])
def test_the_kernel_follows_the_definition(random_conditional, size, count):
    model = random_conditional(*size)
    points = np.random.default_rng(0).standard_t(3, (size[0] + 1, count))
    np.testing.assert_allclose(model.log_density(points), by_definition(model, points), 1e-4, 1e-4)


@pytest.mark.parametrize("size", SIZES)
def test_the_gradient_passes_finite_differences(random_conditional, size):
    model, start, stop = random_conditional(*size), CHUNK, 2 * CHUNK + 21
    points = np.random.default_rng(0).normal(size=(size[0] + 1, 3 * CHUNK))

    def mean(vector):
        moved = replace(model, parameters=Parameters(*unflattened(vector, model.parameters)))
        return by_definition(moved, points[:, start:stop]).mean()

    vector = np.concatenate([*model.parameters], axis=None)
    value, gradient = mean_and_gradient(model.parameters, packed(points, model.mean), start, stop)
    assert value == pytest.approx(mean(vector), abs=1e-5)
    expected = optimize.approx_fprime(vector, mean)
    np.testing.assert_allclose(np.concatenate([*gradient], axis=None), expected, atol=1e-5)


@pytest.mark.parametrize("size", SIZES)
def test_the_slopes_in_the_pixels_pass_finite_differences(random_conditional, size):
    model = random_conditional(*size)
    points = np.random.default_rng(0).normal(size=(size[0] + 1, CHUNK + 3))
    expected = [
        (by_definition(model, points + step) - by_definition(model, points - step)) / 2e-6
        for step in 1e-6 * np.eye(len(points))[..., None]
    ]
    np.testing.assert_allclose(model.log_density_and_slopes(points)[1], expected, atol=2e-4)


def test_points_of_another_size_never_reach_the_kernel(random_conditional):
    with pytest.raises(ValueError, match="not packed"):
        log_density(random_conditional(3).parameters, np.zeros((4, 5), np.float32), 5)


@pytest.mark.parametrize("contrast", [0.3, 2, 30])
def test_it_integrates_to_one_and_the_sampler_agrees(random_conditional, contrast):
    model, rng = random_conditional(4), np.random.default_rng(0)
    x = contrast * rng.normal(size=(4, 1))
    y = np.linspace(-60, 60, 24_001)
    density = np.exp(model.log_density(np.vstack([x.repeat(len(y), axis=1), y])))
    cumulative = integrate.cumulative_trapezoid(density, y, initial=0)
    assert cumulative[-1] == pytest.approx(1, abs=2e-5)
    samples = model.sample(x.repeat(50_000, axis=1), rng)
    assert stats.kstest(samples, lambda at: np.interp(at, y, cumulative)).pvalue > 1e-3


def test_undoing_the_whitening_counts_its_jacobian(random_conditional):
    rng, white = np.random.default_rng(0), random_conditional(4).parameters
    points = 30 * rng.normal(size=(5, 5)) @ rng.normal(size=(5, 1000)) + 100
    whitening = Whitening.of(points)
    whitened = whitening.apply(points)[:, :1000]
    np.testing.assert_allclose(np.cov(whitened, bias=True), np.eye(5), atol=1e-4)
    log_jacobian = np.log(np.linalg.inv(np.cov(points, bias=True))[-1, -1]) / 2
    expected = by_definition(Conditional(white, np.zeros(5)), whitened) + log_jacobian
    np.testing.assert_allclose(whitening.undo(white).log_density(points), expected, atol=1e-3)


@pytest.mark.parametrize(("epochs", "iterations"), [(60, 0), (0, 150)])
def test_either_optimiser_nearly_reaches_the_true_model(random_conditional, epochs, iterations):
    truth, rng = random_conditional(3), np.random.default_rng(0)
    truth.parameters.predictors[:] *= 5
    truth.mean[:] = 0  # A fitted model is centred on the data.
    train, held_back, test = (draw(truth, 20_000, rng) for _ in range(3))
    settings = Settings(components=6, scales=2, epochs=epochs, iterations=iterations)
    best = truth.log_density(test).mean()
    assert -np.log(Whitening.of(test).spread * np.sqrt(2 * np.pi * np.e)) < best - 0.15
    fitted = fit_conditional(train, held_back, settings, rng).log_density(test).mean()
    assert best - 0.02 < fitted < best + 0.002


def test_the_held_back_points_stop_overfitting(random_conditional):
    truth, rng = random_conditional(6), np.random.default_rng(0)
    train, held_back, test = (draw(truth, count, rng) for count in (300, 3000, 3000))
    settings = Settings(epochs=0, iterations=200)
    stopped, overfitted = (
        fit_conditional(train, checks, settings, rng).log_density(test).mean()
        for checks in (held_back, train)
    )
    assert stopped > overfitted + 1


def test_pixels_that_their_neighbours_determine_are_refused():
    points = np.tile(np.arange(100.0), (3, 1))
    with pytest.raises(InputError, match="exact functions"):
        fit_conditional(points, points, Settings(), np.random.default_rng(0))


@pytest.mark.parametrize("setting", [{"components": 0}, {"epochs": -1}, {"reach": 1.5}])
def test_bad_settings_are_named(setting):
    with pytest.raises(InputError, match=next(iter(setting))):
        Settings(**setting)
