"""Table 1: each method's mean scores, beside the published ones and BM3D's."""

from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from stages.published import TABLE_1
from stages.sheets import read_csv, write_csv
from stages.typeset import Row, number, write_tables

RESAMPLES = 10_000

GAP = ["gap_to_bm3d", "gap_low", "gap_high"]
COLUMNS = [
    *("protocol", "sigma", "method", "images", "psnr", "ssim", "seconds", "cpu_seconds"),
    *("published_psnr", "published_ssim", "psnr_difference", "ssim_difference"),
    *(*GAP, "skipped", "note"),
]


def tabulate(
    scores: Path,
    csv: Path,
    md: Path,
    tex: Path,
    methods: list[str],
    skipped: dict[str, str],
    qualities: dict[str, str],
    note: str,
) -> None:
    """Write one table for each protocol and noise level.

    A run on other images than the paper's has a `note`, and is not set beside published values.
    """
    rows, tables = [], []
    for (protocol, sigma), frame in read_csv(scores).groupby(["protocol", "sigma"], sort=False):
        comparable = not note and (protocol, sigma) == ("8bit", 25)
        condition = [
            {"protocol": protocol, "sigma": sigma, "method": method, "note": note}
            | ({"skipped": skipped[method]} if method in skipped else summarise(frame, method))
            for method in methods
        ]
        table = pd.DataFrame(condition, columns=COLUMNS)
        if comparable:
            published = pd.DataFrame(TABLE_1, index=["psnr", "ssim"], dtype=float).T
            for score in published:
                table[f"published_{score}"] = table.method.map(published[score])
                table[f"{score}_difference"] = table[score] - table[f"published_{score}"]
        rows += table.to_dict("records")
        title = f"Denoising {frame.image.nunique()} images at σ = {sigma:g}, protocol {protocol}."
        tables.append(_layout(table, f"{note} {title}{_mixed(qualities)}", comparable))
    write_csv(pd.DataFrame(rows), csv)
    write_tables(md, tex, tables)


def _mixed(qualities: dict[str, str]) -> str:
    """Name the MRFs' qualities, if they differ."""
    counts = Counter(qualities.values())
    if len(counts) < 2:
        return ""
    usual, _ = counts.most_common()[0]
    exceptions = ", ".join(f"{name} at {own}" for name, own in qualities.items() if own != usual)
    return f" The MRFs are sampled at quality {usual}, but {exceptions}."


def bootstrap_interval(differences: pd.Series) -> tuple[float, float]:
    """Return the 95% percentile interval of the mean, from resampling the images."""
    rng, values = np.random.default_rng(0), differences.to_numpy()
    means = [rng.choice(values, values.size).mean() for _ in range(RESAMPLES)]
    low, high = np.percentile(means, [2.5, 97.5])
    return low, high


def paired_gap(differences: pd.Series) -> tuple[float, float, float]:
    """Return the mean and its `bootstrap_interval`, which is NaN for a single image."""
    interval = bootstrap_interval(differences) if len(differences) > 1 else (np.nan, np.nan)
    return differences.mean(), *interval


def gap_text(*gap: float | None, digits: int = 2) -> str:
    """Format a `paired_gap`."""
    mean, low, high = (number(value, digits, signed=True) for value in gap)
    return f"{mean} ({low}, {high})" if low else mean


def summarise(frame: pd.DataFrame, method: str) -> dict[str, Any]:
    """Return a method's mean scores under one condition, and its gap to BM3D if that ran."""
    own, bm3d = (frame[frame.method == name].set_index("image") for name in (method, "bm3d"))
    means = own[["psnr", "ssim", "seconds", "cpu_seconds"]].mean()
    summary = {"images": len(own)} | means.to_dict()
    if method != "bm3d" and len(bm3d):
        summary |= zip(GAP, paired_gap(own.psnr - bm3d.psnr), strict=True)
    return summary


def _layout(table: pd.DataFrame, caption: str, comparable: bool) -> tuple[Row, list[Row], str]:
    def numbers(column: str, digits: int, signed: bool = False) -> list[str]:
        return [number(value, digits, signed) for value in table[column]]

    columns = [("Method", list(table.method))]
    for score, title, digits in (("psnr", "PSNR (dB)", 2), ("ssim", "SSIM", 3)):
        columns.append((title, [cell or "skipped" for cell in numbers(score, digits)]))
        if comparable:
            columns.append(("Published", numbers(f"published_{score}", digits)))
            columns.append(("Difference", numbers(f"{score}_difference", digits, signed=True)))
    if table.gap_to_bm3d.notna().any():
        columns.append(("Gap to BM3D (dB)", [gap_text(*gap) for gap in table[GAP].to_numpy()]))
        caption += " In brackets: the 95% interval from a paired bootstrap over images."
    columns.append(("CPU s/image", numbers("cpu_seconds", 1)))
    for row in table.dropna(subset="skipped").itertuples():
        caption += f" Skipped {row.method}: {row.skipped.rstrip('.')}."
    header, cells = zip(*columns, strict=True)
    return header, list(zip(*cells, strict=True)), caption
