"""Denoise by the posterior mean of an MRF."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

import mrf
from mrf.qualities import Quality
from mrf_workflow.shared.denoising.batch import denoise_batch


def denoise(
    noisy: Path,
    restored: Path,
    record: Path,
    images: list[str],
    sigma: float,
    model: Path | str,
    quality: Quality,
    threads: int,
    saturation: bool = False,
) -> None:
    """Denoise `images` with a model's file or a shipped model.

    The likelihood is the paper's plain Gaussian one, unless it is to know of `saturation`.
    """
    prior = mrf.load(model)

    def denoiser(image: NDArray[np.float64]) -> tuple[NDArray[Any], dict[str, Any]]:
        result = mrf.posterior(
            image,
            sigma,
            model=prior,
            data_range=255,
            quality=quality,
            clipped=saturation,
            threads=threads,
        )
        return result.mean, {
            "sweeps": int(result.sweeps),
            "mc_error": float(result.mc_error),
            "rhat": float(result.rhat),
            "converged": bool(result.converged),
        }

    denoise_batch(denoiser, noisy, images, restored, record, warm_up=True)
