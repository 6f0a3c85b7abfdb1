"""Table 1: each method's mean scores, beside the published ones and BM3D's."""

from collections import Counter
from pathlib import Path
from typing import Any

import pandas as pd

from mrf.evaluation.intervals import paired_gap
from mrf_workflow.paper.published import SIGMA, TABLE_1
from mrf_workflow.shared.grid.scores import psnr_without_monte_carlo_error
from mrf_workflow.shared.reporting.sheets import read_csv, write_csv
from mrf_workflow.shared.reporting.typeset import Row, gap_text, number, write_tables

GAP = ["gap_to_bm3d", "gap_low", "gap_high"]
COLUMNS = [
    *("protocol", "sigma", "method", "images", "psnr", "ssim", "seconds", "cpu_seconds"),
    *("published_psnr", "published_ssim", "psnr_difference", "ssim_difference"),
    *(*GAP, "skipped", "note", "psnr_limit"),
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
        comparable = not note and (protocol, sigma) == ("8bit", SIGMA)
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
        tables.append(_layout(table, f"{note} {title}{_sampling(qualities)}", comparable))
    write_csv(pd.DataFrame(rows), csv)
    write_tables(md, tex, tables)


def _sampling(qualities: dict[str, str]) -> str:
    """Name the MRFs' quality, and any of them that has its own."""
    if not qualities:
        return ""
    usual, _ = Counter(qualities.values()).most_common()[0]
    others = "".join(f", but {name} at {own}" for name, own in qualities.items() if own != usual)
    return f" The MRFs are sampled at quality {usual}{others}."


def summarise(frame: pd.DataFrame, method: str) -> dict[str, Any]:
    """Return a method's mean scores under one condition, and its gap to BM3D if that ran."""
    own, bm3d = (frame[frame.method == name].set_index("image") for name in (method, "bm3d"))
    means = own[["psnr", "ssim", "seconds", "cpu_seconds"]].mean()
    summary = {"images": len(own)} | means.to_dict()
    summary["psnr_limit"] = psnr_without_monte_carlo_error(own).mean(skipna=False)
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
    if table.psnr_limit.notna().any():
        columns.insert(2, ("Without Monte Carlo error", numbers("psnr_limit", 2)))
        caption += " The column without Monte Carlo error is an estimate, and is not compared."
    if table.gap_to_bm3d.notna().any():
        columns.append(("Gap to BM3D (dB)", [gap_text(*gap) for gap in table[GAP].to_numpy()]))
        caption += " In brackets: the 95% interval from a paired bootstrap over images."
    columns.append(("CPU s/image", numbers("cpu_seconds", 1)))
    for row in table.dropna(subset="skipped").itertuples():
        caption += f" Skipped {row.method}: {row.skipped.rstrip('.')}."
    header, cells = zip(*columns, strict=True)
    return header, list(zip(*cells, strict=True)), caption
