"""The best model beside its rivals, on the test images and in the statistics of its samples."""

from pathlib import Path

import numpy as np
import pandas as pd

from mrf_workflow.leaderboard import published
from mrf_workflow.paper.table1 import GAP, summarise
from mrf_workflow.shared.grid.scores import psnr_without_monte_carlo_error
from mrf_workflow.shared.reporting.sheets import read_csv, write_csv
from mrf_workflow.shared.reporting.typeset import Row, gap_text, number, write_tables
from mrf_workflow.shared.statistics.divergences import FLOOR_MODEL

_COLUMNS = ["protocol", "sigma", "method", "images", "psnr", "ssim", "cpu_seconds", *GAP]


def tabulate_denoising(
    scores: list[Path],
    csv: Path,
    md: Path,
    tex: Path,
    quality: str,
    skipped: dict[str, str],
    note: str,
) -> None:
    """Write a table for each protocol. Published scores join those of the paper's test images."""
    frame = pd.concat(map(read_csv, scores))
    frame = pd.concat([frame, _without_monte_carlo_error(frame)])
    rows = [
        {"protocol": protocol, "sigma": sigma, "method": method} | summarise(part, method)
        for (protocol, sigma), part in frame.groupby(["protocol", "sigma"], sort=False)
        for method in part.method.unique()
    ]
    table = pd.DataFrame(rows, columns=_COLUMNS)
    write_csv(table.assign(note=note), csv)
    caption = (
        f"{note} Mean PSNR (dB) on {frame.image.nunique()} images, protocol {{}}. Gaps are to BM3D "
        "on the same noise, with the 95% interval from a paired bootstrap over images."
    )
    header, cells = _layout(table[table.protocol == "float"])
    about = f"{caption.replace('{}', 'float')} MRFs run at quality {quality}. A limit is an "
    about += "estimate, with the measured Monte Carlo error taken out."
    if not note:
        cells += _published(table[table.protocol == "float"].sigma.unique().tolist())
        about += f" Published scores are on other noise, and come from {published.SOURCE}."
    about += "".join(f" Skipped {name}: {why.rstrip('.')}." for name, why in skipped.items())
    clipped = (
        f"{caption.replace('{}', '8bit')} Only best-saturation models the clipping of pixels at 0 "
        "and 255. BM3D and the other rows do not."
    )
    write_tables(
        md, tex, [(header, cells, about), (*_layout(table[table.protocol == "8bit"]), clipped)]
    )


def _without_monte_carlo_error(frame: pd.DataFrame) -> pd.DataFrame:
    """Return the MRFs' rows as endless chains would give them."""
    rows = frame[frame.protocol == "float"].dropna(subset="mc_error")
    psnr = psnr_without_monte_carlo_error(rows)
    return rows.assign(method=rows.method + " (limit)", psnr=psnr, ssim=np.nan, cpu_seconds=np.nan)


def _layout(table: pd.DataFrame) -> tuple[Row, list[Row]]:
    header = [title for sigma in table.sigma.unique() for title in (f"σ = {sigma:g}", "Gap")]
    cells: list[Row] = []
    for method, rows in table.groupby("method", sort=False):
        pairs = [(number(psnr, 2), gap_text(*gap)) for psnr, *gap in rows[["psnr", *GAP]].values]
        cells.append([str(method), *sum(pairs, ()), number(rows.cpu_seconds.mean(), 1)])
    return ["Method", *header, "CPU s/image"], cells


def _published(sigmas: list[float]) -> list[Row]:
    methods = published.DENOISING["bsd68"]
    by_sigma = {name: dict(zip(published.SIGMAS, methods[name], strict=True)) for name in methods}
    return [
        [f"{name} (published)", *(t for s in sigmas for t in (number(psnr.get(s), 2), "")), ""]
        for name, psnr in by_sigma.items()
    ]


def tabulate_statistics(
    statistics: Path, csv: Path, md: Path, tex: Path, models: list[str], note: str
) -> None:
    """Set the models' KL divergences side by side, for each statistic of Figure 6."""
    frame, names = read_csv(statistics), [*models, FLOOR_MODEL]
    frame = frame[frame.model.isin(names) & (frame.statistic != "features")]
    keys = ["patches", "statistic", "detail"]
    table = frame.pivot(index=keys, columns="model", values="kl")[names]
    table = table.loc[pd.MultiIndex.from_frame(frame[keys].drop_duplicates())]
    write_csv(table.reset_index().assign(note=note), csv)
    train, test = table.loc["train-images"], table.loc["test-images"]
    cells = [
        [
            ", ".join(label),
            *(f"{number(a, 4)} ({number(b, 4)})" for a, b in zip(ours, others, strict=True)),
        ]
        for label, ours, others in zip(train.index, train.values, test.values, strict=True)
    ]
    caption = (
        f"{note} KL divergence (nats) from fresh patches of the training photographs to each "
        "model's samples. In brackets: from patches of the test photographs."
    )
    write_tables(md, tex, [(["Statistic", *names], cells, caption)])
