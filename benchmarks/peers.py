"""The time of one sweep of each peer, on one core, from a sample of the posterior."""

from typing import Any

import torch
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

import mrf
from benchmarks.matrix_free import MatrixFreeSampler
from benchmarks.mixing import SIGMAS
from benchmarks.subjects import (
    MEDIUM,
    MODELS,
    SMALL,
    Rows,
    add_noise,
    describe,
    scene,
    timed,
)
from benchmarks.textbook import TextbookSampler
from mrf.model.base import Field


def _problem(
    name: str, shape: tuple[int, int], sigma: int
) -> tuple[Field, NDArray[Any], NDArray[Any], int]:
    field = mrf.load(name)
    noisy = add_noise(scene(shape), sigma)[*(slice(side - side % field.stride) for side in shape)]
    start = mrf.posterior(noisy, sigma, model=field, quality="fast", samples=1).samples[0]
    return field, start, noisy, sigma


def measure() -> Rows:
    """Time the peers. Neither pads the image, and their set-up is not counted."""
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    rows = []
    with threadpool_limits(1):
        for name in MODELS:
            for shape, sigmas in (SMALL, [25]), (MEDIUM, SIGMAS):
                textbook = None
                for sigma in sigmas:
                    field, start, noisy, _ = problem = _problem(name, shape, sigma)
                    # A direct solver's time does not depend on σ.
                    textbook = textbook or timed(TextbookSampler(*problem).sweep, at_least=3)[0]
                    chain = MatrixFreeSampler(*problem)
                    corner = MatrixFreeSampler(field, start[:128, :128], noisy[:128, :128], sigma)
                    chain.tolerance = corner.loosest_tolerance()
                    seconds, _ = timed(chain.sweep, at_least=2)
                    rows.append(
                        {
                            "model": name,
                            "size": describe(shape),
                            "sigma": sigma,
                            "textbook": textbook,
                        }
                        | {
                            "pytorch": seconds,
                            "cg_tolerance": chain.tolerance,
                            "cg_steps": chain.steps,
                        }
                    )
    torch.set_flush_denormal(False)
    return rows
