"""Tabulate the restoration experiments."""

from pathlib import Path

import pandas as pd

from mrf_workflow.shared.reporting.sheets import read_csv, write_csv
from mrf_workflow.shared.reporting.typeset import number, write_tables

#: Experiment -> the method under test, and what it is set against.
COMPARISONS = {
    "sigma": ("estimated", "known"),
    "saturation": ("clipped", "plain"),
    "colour": ("opponent", "rgb"),
    "inpainting": ("mrf", "biharmonic"),
    "deblurring": ("mrf", "wiener"),
}

COLUMNS = ["experiment", "case", "images", "method", "psnr", "against", "against_psnr", "gain"]


def tabulate(
    results: Path, csv: Path, md: Path, tex: Path, model: str, quality: str, note: str
) -> None:
    """Write the means over images: a table of PSNR, and one of coverage."""
    frame = read_csv(results)
    gains, coverage = _gains(frame), _coverage(frame)
    write_csv(pd.concat([gains, coverage]).assign(note=note), csv)

    setting = f"Model {model}, quality {quality}. Images: {', '.join(frame.image.unique())}."
    gain_table = (
        ["Experiment", "Case", "Method", "PSNR (dB)", "Against", "PSNR (dB)", "Gain"],
        [
            [
                *(row.experiment, row.case, row.method, number(row.psnr, 2)),
                *(row.against, number(row.against_psnr, 2), number(row.gain, 2, signed=True)),
            ]
            for row in gains.itertuples()
        ],
        f"{note} Restoration. Inpainting is scored on the missing pixels. {setting}",
    )
    coverage_table = (
        ["Case", "Covered (%)"],
        [[row.case, number(100 * row.coverage, 1)] for row in coverage.itertuples()],
        f"{note} True pixels inside their 90% posterior intervals, mean ± 1.645 std.",
    )
    write_tables(md, tex, [gain_table, *[coverage_table] * (len(coverage) > 0)])


def _gains(frame: pd.DataFrame) -> pd.DataFrame:
    rows = []
    for experiment, (method, against) in COMPARISONS.items():
        scores = frame[(frame.experiment == experiment) & (frame.measure == "psnr")]
        for case, group in scores.groupby("case", sort=False):
            ours, theirs = group.groupby("method").value.mean()[[method, against]]
            count = group.image.nunique()
            rows.append((experiment, case, count, method, ours, against, theirs, ours - theirs))
    return pd.DataFrame(rows, columns=COLUMNS)


def _coverage(frame: pd.DataFrame) -> pd.DataFrame:
    cases = frame[frame.measure == "coverage"].groupby(["experiment", "case", "method"], sort=False)
    return cases.value.agg(images="size", coverage="mean").reset_index()
