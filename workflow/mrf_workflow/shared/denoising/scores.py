"""Score what the denoisers wrote."""

import json
import logging
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from mrf.evaluation import psnr, ssim
from mrf_workflow.shared.data.archives import read_images
from mrf_workflow.shared.reporting.sheets import write_csv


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
