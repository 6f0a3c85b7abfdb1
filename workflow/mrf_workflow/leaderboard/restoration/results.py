"""restoration.csv, which has one row for each measure of each experiment on each image."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd

from mrf_workflow.shared.reporting.sheets import read_csv, write_csv

COLUMNS = ["experiment", "case", "method", "image", "measure", "value"]


def gather(scores: list[Path], results: Path, note: str) -> None:
    """Write the results, from the scores of the cells."""
    rows = [
        (experiment, case, method, row["image"], measure, value)
        for path in scores
        for row in read_csv(path).to_dict("records")
        for experiment, case, method, measure, value in _measures(row)
    ]
    frame = pd.DataFrame(rows, columns=COLUMNS)
    write_csv(frame.assign(note=note) if note else frame, results)


def _measures(row: dict[Any, Any]) -> Iterator[tuple[str, str, str, str, float]]:
    task, case, method = row["task"], row["case"], row["method"]
    if method == "mrf":
        yield "coverage", f"{task}, {case}", method, "coverage", row["coverage"]
    if task != "denoising":
        # Inpainting is scored on the missing pixels alone, since every method keeps the others.
        yield task, case, method, "psnr", row.get("psnr_missing", row["psnr"])
        return
    if method == "estimated":
        yield "sigma", case, method, "sigma", row["estimated_sigma"]
    if method != "plain":
        yield "sigma", case, "known" if method == "mrf" else method, "psnr", row["psnr"]
    if method != "estimated" and case == "sigma 25":
        yield "saturation", case, "clipped" if method == "mrf" else method, "psnr", row["psnr"]
