"""The parts of training, and the kernel's share of this core's matrix-product rate."""

from functools import partial

import numpy as np
from threadpoolctl import threadpool_limits

import mrf
from benchmarks.subjects import MEDIUM, MODELS, Rows, add_noise, model, photographs, scene, timed
from benchmarks.textbook import TextbookSampler
from mrf.learning import Settings
from mrf.learning.data import TrainingSet
from mrf.learning.expert_trainer import ExpertTrainer
from mrf.sampling import GibbsSampler, TileSolver
from mrf.sampling.observations import Pixelwise
from mrf.sampling.prior import prior_solver

_CHAINS = 64


def _sgemm_rate() -> float:
    matrix = np.ones((1536, 1536), np.float32)
    return 2 * len(matrix) ** 3 / timed(lambda: matrix @ matrix, at_least=1)[0]


def _kernel_rate(field: mrf.FieldOfExperts) -> float:
    """Return the flops a second of the linear algebra alone, without padding or exponentials."""
    noisy, solver = add_noise(scene(MEDIUM), 25).astype(np.float32), TileSolver(1)
    start = np.tile(noisy, (2, 1, 1))
    sampler = GibbsSampler(
        field, start, np.random.default_rng(0), Pixelwise(noisy, 25**-2), "toroidal", solver
    )
    drift = np.zeros_like(sampler.images)
    sampler.sweep(drift)
    area, bandwidth = field.size**2, (field.size - 1) * (solver.tile[1] + 1)
    responses = field.count * area
    tile = responses + field.count * area * (area + 1) / 2 + bandwidth**2 / 2 + 3 * bandwidth
    products = responses * drift.size + tile * np.count_nonzero(drift)
    return 2 * products / timed(sampler.sweep, at_least=1)[0]


def measure() -> Rows:
    """Time a sweep of a 48×48 torus, and a training update of 64 such chains."""
    rows = []
    with threadpool_limits(1):
        sgemm = _sgemm_rate()
        for name in MODELS:
            field = model(name)
            images = mrf.sample(field, (48, 48), _CHAINS, sweeps=20)
            sampler = GibbsSampler(
                field, images, np.random.default_rng(0), boundary="toroidal", solver=prior_solver(1)
            )
            textbook = TextbookSampler(field, images[0], images[0], np.inf, "toroidal")
            row = {
                "model": name,
                "textbook_ms": 1000 * timed(textbook.sweep, at_least=1)[0],
                "sweep_ms": 1000 * timed(sampler.sweep, at_least=1)[0] / _CHAINS,
                "sample_s": timed(partial(mrf.sample, field, (48, 48), threads=1))[0],
            }
            for threads in (1, 2):
                settings = Settings(size=field.size, count=field.count, chains=_CHAINS)
                trainer = ExpertTrainer(TrainingSet(photographs()), settings, None, threads)
                row[f"update_ms_{threads}"] = 1000 * timed(trainer.update, at_least=2)[0]
            rows.append(
                row | {"kernel_gflops": _kernel_rate(field) / 1e9, "sgemm_gflops": sgemm / 1e9}
            )
    return rows
