import numpy as np
import pytest

from baselines.densities.mcgsm.conditional import Conditional, Parameters


@pytest.fixture(scope="session")
def random_conditional():
    """Makes a stable conditional, whose experts have standard deviations from 0.7 to 1.3."""

    def make(inputs, components=3, scales=2, features=5, seed=0):
        rng = np.random.default_rng(seed)
        parameters = Parameters(
            rng.normal(size=(components, scales)),
            rng.uniform(-0.5, 0.7, (components, scales)),
            rng.normal(size=(components, features)),
            rng.normal(size=(features, inputs)) / np.sqrt(inputs + 1),
            rng.normal(size=(components, inputs)) * 0.5 / np.sqrt(inputs + 1),
        )
        return Conditional(parameters, rng.normal(0, 0.3, inputs + 1))

    return make
