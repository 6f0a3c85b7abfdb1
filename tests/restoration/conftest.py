import numpy as np
import pytest


@pytest.fixture(scope="session")
def gain():
    """Gives the decibels by which an estimate is closer to the truth than the observation is."""

    def measure(estimate, observed, truth):
        before, after = (np.mean((np.asarray(x, float) - truth) ** 2) for x in (observed, estimate))
        return 10 * np.log10(before / after)

    return measure


@pytest.fixture(scope="session")
def clean(photograph):
    """40 × 44 grey levels with sky, an edge and detail."""
    return photograph[10:50, 20:64]


@pytest.fixture(scope="session")
def noisy(clean):
    """The same under noise of σ = 10, as whole numbers that nothing clipped."""
    return np.random.default_rng(0).normal(clean, 10).round()
