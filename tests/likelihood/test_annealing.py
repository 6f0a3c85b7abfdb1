from collections import Counter

import numpy as np
import pytest

from mrf.errors import InputError
from mrf.likelihood.annealing import Run, anneal, bracket

DIMENSION, PRECISION = 10, 9.0
TRUTH = -DIMENSION / 2 * np.log(PRECISION)


class Narrowing:
    """Gaussians of precision PRECISION^β, under a step that mixes only partly."""

    def __init__(self):
        self.rng, self.calls = np.random.default_rng(0), Counter()

    def draw(self, beta, *shape):
        return self.rng.standard_normal((*shape, DIMENSION)) * PRECISION ** (-beta / 2)

    def log_density(self, states, beta):
        self.calls["density"] += 1
        return -0.5 * PRECISION**beta * np.square(states).sum(axis=-1)

    def transition(self, states, beta):
        self.calls["transition"] += 1
        return 0.6 * states + 0.8 * self.draw(beta, *states.shape[:-1])


def run(steps, *shape, reverse=False):
    path = Narrowing()
    return anneal(path, np.linspace(0, 1, steps + 1), path.draw(reverse, *shape), reverse=reverse)


@pytest.mark.parametrize("reverse", [False, True])
def test_estimates_scatter_about_the_truth_by_their_standard_error(reverse):
    repeats = run(100, 200, 32, reverse=reverse)
    scatter = repeats.log_ratio.std()
    assert repeats.log_ratio.mean() == pytest.approx(TRUTH, abs=4 * scatter / np.sqrt(200))
    assert np.sqrt(np.mean(repeats.stderr**2)) == pytest.approx(scatter, rel=4 / np.sqrt(400))


def test_weighted_states_are_a_sample_of_the_far_end():
    result = run(20, 20_000)
    variance = np.average(np.mean(result.states**2, axis=1), weights=np.exp(result.log_weights))
    error = np.sqrt(2 / DIMENSION / result.effective_size)
    assert variance * PRECISION == pytest.approx(1, abs=4 * error)


def test_the_bracket_holds_the_truth_and_closes():
    widths = []
    for steps in (2, 8, 32):
        bounds = bracket(run(steps, 1000, 2), run(steps, 1000, 2, reverse=True))
        assert bounds.lower.mean() < TRUTH < bounds.upper.mean()
        widths.append(bounds.width.mean())
    assert widths[0] > 2 * widths[1] > 4 * widths[2]


def test_no_call_is_wasted():
    path = Narrowing()
    anneal(path, np.linspace(0, 1, 6), path.draw(0, 3))
    assert path.calls == {"density": 10, "transition": 4}


def test_summaries_of_even_and_of_degenerate_weights():
    result = Run(np.array([[900.0, 900, 900, 900], [0, -800, -800, -800]]), None)
    np.testing.assert_allclose(result.log_ratio, [900, -np.log(4)])
    np.testing.assert_allclose(result.effective_size, [4, 1])
    np.testing.assert_allclose(result.stderr, [0, 0.75 * (800 - np.log(3))], atol=1e-9)
    assert np.isnan(Run(np.zeros(1), None).stderr)


@pytest.mark.parametrize("betas", [[], [1], [0, np.nan], [[0, 1], [0, 1]]])
def test_a_bad_schedule_is_refused(betas):
    with pytest.raises(InputError, match="schedule"):
        anneal(Narrowing(), betas, np.zeros((2, DIMENSION)))


def test_a_broken_chain_stops_the_run():
    with pytest.raises(FloatingPointError, match=r"β = 0\.5"):
        anneal(Narrowing(), [0, 0.5, 1], np.full((2, DIMENSION), np.nan))


def test_a_bracket_needs_opposite_runs():
    with pytest.raises(InputError, match="forward"):
        bracket(run(2, 2), run(2, 2))
