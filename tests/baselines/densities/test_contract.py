"""What every density promises, on 2×2 patches, whose points have three dimensions."""

import numpy as np
import pytest

from baselines import densities
from mrf.errors import InputError

#: Keywords that make a fit brief. A name is a kind, and may go on after a space.
SETTINGS = {
    "mog": {"components": 3, "updates": 5},
    "mogsm": {"components": 3, "scales": 3, "updates": 5},
    "mogsm symmetric": {"components": 2, "scales": 3, "updates": 5, "symmetric": True},
    "gsm": {"scales": 6, "updates": 5},
    "oica": {"chains": 2000, "steps": 800},
    "mcgsm": {"components": 2, "scales": 2, "features": 4, "iterations": 30},
}

# Far from a rotation, so that a missing Jacobian shows.
MIXING = np.array([[0.5, 0.1, -0.2], [0.2, 0.3, 0.1], [-0.1, 0.2, 0.4]])
SAMPLES = 4000


@pytest.fixture(scope="module")
def points():
    """Sparse sources that share a contrast, as in patches of photographs."""
    rng = np.random.default_rng(0)
    return rng.laplace(size=(3000, 3)) * rng.lognormal(0, 0.3, (3000, 1)) @ MIXING


@pytest.fixture(scope="module", params=dict.fromkeys([*densities.MODELS, *SETTINGS]))
def model(request, points):
    cls = densities.model_class(request.param.split()[0])
    return cls.fit(points, np.random.default_rng(1), **SETTINGS.get(request.param, {}))


@pytest.fixture(scope="module")
def quadrature(model):
    """Nodes that reach far into the tails, the model's mass at each, and the error to allow."""
    bound = model.exactness == "lower bound"  # Such a model's points are costly, and noisy.
    steps, spacing = np.linspace(-5, 5, 18 if bound else 44, retstep=True)
    grid = np.stack(np.meshgrid(steps, steps, steps), axis=-1).reshape(-1, 3)
    # The rotation keeps the grid's planes off the ridges along which sparse models have cusps.
    axes = 0.5 * np.linalg.qr(np.random.default_rng(2).standard_normal((3, 3)))[0] @ MIXING
    volumes = np.cosh(grid).prod(axis=1) * spacing**3 * abs(np.linalg.det(axes))
    nodes = np.sinh(grid) @ axes
    tolerance = (0.03 if bound else 0.003) + 4 * model.error()
    return nodes, np.exp(model.log_density(nodes)) * volumes, tolerance


def test_density_integrates_to_one(quadrature):
    _, masses, tolerance = quadrature
    assert masses.sum() == pytest.approx(1, abs=tolerance)


def test_sampler_agrees_with_the_density(model, quadrature):
    nodes, masses, tolerance = quadrature
    rng = np.random.default_rng(3)
    centres, widths = rng.standard_normal((24, 3)), np.geomspace(0.7, 4, 24)

    def bumps(points):
        offsets = (points @ np.linalg.inv(MIXING))[:, None] - centres
        return np.exp(-np.sum(offsets**2, axis=2) / widths**2 / 2)

    values = bumps(model.sample(SAMPLES, rng))
    assert len(values) == SAMPLES
    expected = masses @ bumps(nodes) / masses.sum()
    allowed = 4 * values.std(axis=0) / SAMPLES**0.5 + tolerance * expected
    np.testing.assert_array_less(np.abs(values.mean(axis=0) - expected), allowed)


def test_saved_model_is_the_same_model(model, points, tmp_path):
    model.save(tmp_path / "model.npz")
    copy = densities.load(tmp_path / "model.npz")
    assert type(copy) is type(model)
    assert copy.log_density(points[:20]).dtype == np.float64
    np.testing.assert_array_equal(copy.log_density(points[:20]), model.log_density(points[:20]))
    assert (copy.error(), copy.summary()) == (model.error(), model.summary())


@pytest.mark.parametrize("bad", [np.zeros((5, 4)), np.zeros(3), np.full((5, 3), np.nan)])
def test_bad_points_are_refused(model, bad):
    with pytest.raises(InputError, match="points"):
        model.log_density(bad)
