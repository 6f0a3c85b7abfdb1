"""The parts of training, and the kernel's share of this core's matrix-product rate."""

from dataclasses import fields, replace
from functools import partial

import numpy as np
from threadpoolctl import threadpool_limits

import mrf
from benchmarks.subjects import MODELS, Rows, add_noise, photographs, scene, timed
from benchmarks.textbook import TextbookSampler
from mrf.learning import Settings
from mrf.learning.data import TrainingSet
from mrf.learning.expert_trainer import ExpertTrainer
from mrf.learning.gate_trainer import GateTrainer
from mrf.model.base import Field
from mrf.sampling import GibbsSampler, TileSolver
from mrf.sampling.observations import Pixelwise
from mrf.sampling.prior import prior_solver

_CHAINS = 64
_SETTINGS = {setting.name for setting in fields(Settings)}


def _sgemm_rate() -> float:
    matrix = np.ones((1536, 1536), np.float32)
    return 2 * len(matrix) ** 3 / timed(lambda: matrix @ matrix, at_least=1)[0]


def _kernel_rate(field: Field) -> float:
    """Return the flops a second of the linear algebra alone, without padding or exponentials."""
    noisy, solver = add_noise(scene((320, 480)), 25).astype(np.float32), TileSolver(1, field.TILE)
    start = np.tile(noisy, (2, 1, 1))
    sampler = GibbsSampler(
        field, start, np.random.default_rng(0), Pixelwise(noisy, 25**-2), "toroidal", solver
    )
    drift = np.zeros_like(sampler.images)
    sampler.sweep(drift)
    area, share = field.size**2, field.stride**-2
    bandwidth = field.overlap * (solver.tile[1] + field.stride)
    # Products for each pixel, and for each that moves.
    everywhere, moving = field.count * area * share, bandwidth**2 / 2 + 3 * bandwidth
    moving += everywhere
    if isinstance(field, mrf.GatedField):
        everywhere += field.count * field.states * share
    else:
        moving += field.count * area * (area + 1) / 2
    products = everywhere * drift.size + moving * np.count_nonzero(drift)
    return 2 * products / timed(sampler.sweep, at_least=1)[0]


def measure() -> Rows:
    """Time a sweep of a 48×48 torus, and a training update of 64 such chains."""
    rows = []
    with threadpool_limits(1):
        sgemm = _sgemm_rate()
        for name in MODELS:
            field = mrf.load(name)
            images = mrf.sample(field, (48, 48), _CHAINS, sweeps=20)
            gradient = partial(field.energy_gradient, scene((96, 96)))
            sampler = GibbsSampler(
                field, images, np.random.default_rng(0), boundary="toroidal", solver=prior_solver(1)
            )
            textbook = TextbookSampler(field, images[0], images[0], np.inf, "toroidal")
            row = {
                "model": name,
                "textbook_ms": 1000 * timed(textbook.sweep, at_least=1)[0],
                "sweep_ms": 1000 * timed(sampler.sweep, at_least=1)[0] / _CHAINS,
                "sample_s": timed(partial(mrf.sample, field, (48, 48), threads=1))[0],
                "gradient_ms": 1000 * timed(gradient, at_least=1)[0],
            }
            recipe = {key: value for key, value in field.settings.items() if key in _SETTINGS}
            settings = replace(Settings(**recipe), chains=_CHAINS)
            for threads in (1, 2):
                kind = GateTrainer if settings.states else ExpertTrainer
                trainer = kind(TrainingSet(photographs()), settings, None, threads)
                row[f"update_ms_{threads}"] = 1000 * timed(trainer.update, at_least=2)[0]
            rows.append(
                row | {"kernel_gflops": _kernel_rate(field) / 1e9, "sgemm_gflops": sgemm / 1e9}
            )
    return rows
