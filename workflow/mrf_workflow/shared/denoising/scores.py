"""PSNR and SSIM as the protocol takes them: of the whole estimate, clipped to 0-255."""

import json
import logging
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from skimage.metrics import structural_similarity

from mrf_workflow.shared.data.archives import read_images
from mrf_workflow.shared.reporting.sheets import write_csv


def psnr(clean: NDArray[Any], estimate: NDArray[Any]) -> float:
    """Return the peak signal-to-noise ratio in dB."""
    error = np.mean((estimate.astype(float).clip(0, 255) - clean) ** 2)
    return float(10 * np.log10(255**2 / error)) if error else np.inf


def ssim(clean: NDArray[Any], estimate: NDArray[Any]) -> float:
    """Return the structural similarity of grey images, with the settings of Wang et al. (2004)."""
    # scikit-image 0.27 announces, at every call, a successor that it does not yet offer.
    with warnings.catch_warnings(action="ignore", category=PendingDeprecationWarning):
        return structural_similarity(
            clean.astype(float),
            estimate.astype(float).clip(0, 255),
            gaussian_weights=True,
            sigma=1.5,
            use_sample_covariance=False,
            data_range=255,
        )


def psnr_without_monte_carlo_error(scores: pd.DataFrame) -> pd.Series:
    """Return an estimate of each row's PSNR after endless sampling, or NaN if it is no MRF's.

    The Monte Carlo error is independent of the posterior mean's own, so their squares add.
    """
    squared = 10 ** (-scores.psnr / 10) - (scores.get("mc_error", np.nan) / 255) ** 2
    return -10 * np.log10(squared.where(squared > 0))


def score_images(photographs: Path, restored: Path, record: Path) -> list[dict[str, Any]]:
    """Return the scores of one batch, beside what its job recorded."""
    estimates = read_images(restored)
    clean = read_images(photographs, estimates)
    return [
        {"image": name, "psnr": psnr(clean[name], image), "ssim": ssim(clean[name], image)} | row
        for (name, image), row in zip(
            estimates.items(), json.loads(record.read_text()), strict=True
        )
    ]


def score_method(
    photographs: Path,
    restored: list[Path],
    records: list[Path],
    scores: Path,
    labels: dict[str, Any],
) -> None:
    """Write one row an image, after the columns in `labels`."""
    frame = pd.DataFrame(
        labels | row
        for batch in zip(restored, records, strict=True)
        for row in score_images(photographs, *batch)
    )
    logging.getLogger(__name__).info("%.3f dB, SSIM %.4f", frame.psnr.mean(), frame.ssim.mean())
    write_csv(frame, scores)
