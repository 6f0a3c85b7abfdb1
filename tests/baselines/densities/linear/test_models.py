import numpy as np
import pytest
from scipy import stats

from baselines.densities.linear.hierarchical import HierarchicalICA
from baselines.densities.linear.models import ICA, ISA, Elliptical, LpNested, LpSpherical
from mrf.errors import InputError

COUNT = 20_000
MIXING = np.eye(4) + 0.5 * np.random.default_rng(0).standard_normal((4, 4))


def fitted(cls, sources, **settings):
    return cls.fit(sources @ MIXING.T, np.random.default_rng(1), steps=600, **settings)


def divergence(model, sources, log_densities):
    truth = log_densities - np.linalg.slogdet(MIXING)[1]
    return np.mean(truth - model.log_density(sources @ MIXING.T))


def students(dimension, seed):
    """Spherical points and their log-densities, twice: for fitting and for scoring."""
    law = stats.multivariate_t(np.zeros(dimension), df=3, seed=seed)
    points = law.rvs((2, COUNT))
    return points.reshape(2, COUNT, dimension), law.logpdf(points.reshape(2, COUNT, dimension))


@pytest.mark.parametrize(
    ("cls", "size", "settings"),
    [
        (ICA, 1, {}),
        (ISA, 2, {"subspace": 2}),
        (Elliptical, 4, {}),
        (LpSpherical, 4, {}),
        (LpNested, 4, {"branching": 2}),
    ],
)
def test_a_model_recovers_a_density_of_its_own_class(cls, size, settings):
    groups, logs = zip(*(students(size, seed) for seed in range(4 // size)), strict=True)
    train, test = np.concatenate(groups, axis=2)
    # Some 170 parameters cost 170 / (2 COUNT) = 0.004 nats.
    assert divergence(fitted(cls, train, **settings), test, sum(logs)[1]) == pytest.approx(
        0, abs=0.01
    )


@pytest.mark.parametrize("p", [0.8, 1.3, 2.0])
def test_p_is_recovered(p):
    rng = np.random.default_rng(2)
    sources = stats.gennorm.rvs(p, size=(COUNT, 4), random_state=rng) * rng.lognormal(
        size=(COUNT, 1)
    )
    assert fitted(LpSpherical, sources).summary()["p"] == pytest.approx(p, rel=0.05)


def test_impostors_are_other_points_of_the_same_density():
    sources = students(4, 0)[0][0]
    model, points = fitted(LpSpherical, sources), sources[:500] @ MIXING.T
    impostors = model.impostors(points, np.random.default_rng(3))
    np.testing.assert_allclose(model.log_density(impostors), model.log_density(points))
    assert np.mean(np.sign(impostors) == np.sign(points)) == pytest.approx(0.5, abs=0.08)


def test_layers_gaussianise_invert_count_their_jacobian_and_help():
    (train, test), logs = students(4, 0)
    model = fitted(HierarchicalICA, train, layers=3, later_steps=200)
    layer, white = model.layers[0], model.whitening.apply(test @ MIXING.T).T
    warped, log_jacobians = layer.apply(white)
    assert max(stats.kstest(row, "norm").statistic for row in warped) < 3 / COUNT**0.5
    np.testing.assert_allclose(layer.invert(warped), white, atol=1e-8)

    jacobian = (layer.apply(white[:, :1] + 1e-7 * np.eye(4))[0] - warped[:, :1]) / 1e-7
    counted = log_jacobians[0] + np.linalg.slogdet(layer.filters)[1]
    assert np.linalg.slogdet(jacobian)[1] == pytest.approx(counted, abs=1e-4)
    assert divergence(model, test, logs[1]) < 0.8 * divergence(fitted(ICA, train), test, logs[1])


@pytest.mark.parametrize(
    ("cls", "setting"),
    [
        (ICA, {"steps": 0}),
        (ICA, {"batch": 2.5}),
        (Elliptical, {"rate": "fast"}),
        (ISA, {"subspace": 0}),
        (LpNested, {"branching": 1}),
        (HierarchicalICA, {"layers": 0}),
    ],
)
def test_a_bad_setting_is_named(cls, setting):
    rng = np.random.default_rng(0)
    with pytest.raises(InputError, match=next(iter(setting))):
        cls.fit(rng.standard_normal((50, 3)), rng, **setting)
