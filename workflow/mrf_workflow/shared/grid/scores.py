"""Score what the methods wrote."""

import json
import logging
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from mrf.errors import InputError
from mrf.evaluation import Scoring
from mrf_workflow.shared.data.archives import read_extras, read_images
from mrf_workflow.shared.reporting.sheets import write_csv


def psnr_without_monte_carlo_error(scores: pd.DataFrame) -> pd.Series:
    """Return an estimate of each row's PSNR after endless sampling, or NaN if it is no MRF's.

    The Monte Carlo error is independent of the posterior mean's own, so their squares add.
    """
    squared = 10 ** (-scores.psnr / 10) - (scores.get("mc_error", np.nan) / 255) ** 2
    return -10 * np.log10(squared.where(squared > 0))


def score_images(
    truth: Path,
    restored: Path,
    record: Path,
    scoring: dict[str, Any] | None = None,
    constant: float | None = None,
) -> list[dict[str, Any]]:
    """Return the scores of one batch, beside what its job recorded.

    `scoring` has the fields of a `Scoring`, and `constant` is the method's trivial error bar.
    """
    means, rows = read_images(restored), []
    clean, missing, stds = (
        read_images(truth, means),
        *(read_extras(p, means) for p in (truth, restored)),
    )
    for (name, mean), row in zip(means.items(), json.loads(record.read_text()), strict=True):
        try:
            scores = Scoring(**scoring or {}).score(
                clean[name], mean, constant=constant, **stds[name], **missing[name]
            )
        except InputError as error:
            raise InputError(f"for the image {name}, {error}") from error
        rows.append({"image": name} | scores | row)
    return rows


def score_method(
    truth: Path,
    restored: list[Path],
    records: list[Path],
    scores: Path,
    labels: dict[str, Any],
    scoring: dict[str, Any],
    tuning: Path | None = None,
) -> None:
    """Write one row an image, between the columns in `labels` and those that `tuning` chose."""
    chosen = json.loads(tuning.read_bytes()) if tuning else {}
    try:
        rows = [
            labels | row | chosen
            for batch in zip(restored, records, strict=True)
            for row in score_images(truth, *batch, scoring, chosen.get("constant_std"))
        ]
    except InputError as error:
        raise InputError(f"{labels['method']} cannot be scored: {error}") from error
    frame = pd.DataFrame(rows, columns=None if rows else [*labels, "image", "psnr", "ssim"])
    logging.getLogger(__name__).info("%.3f dB, SSIM %.4f", frame.psnr.mean(), frame.ssim.mean())
    write_csv(frame, scores)
