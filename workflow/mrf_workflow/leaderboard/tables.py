"""The leaderboard's tables: the standings, and a few for each family of tasks."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from mrf.evaluation import paired_gap
from mrf_workflow.leaderboard import published
from mrf_workflow.shared.reporting.sheets import read_csv, write_csv
from mrf_workflow.shared.reporting.typeset import Row, gap_text, number, write_tables

Table = tuple[Row, list[Row], str]

GAP = ["gap", "gap_low", "gap_high"]
_COVERAGES = {
    "coverage_50": "50%",
    "coverage": "90%",
    "coverage_99": "99%",
    "coverage_dark": "90%, dark",
    "coverage_bright": "90%, bright",
    "coverage_edges": "90%, edges",
}
_MEANS = ["psnr", "ssim", "cpu_seconds", "converged", "strength", "nll", "constant_nll", "mean_std"]


def summarise(scores: pd.DataFrame) -> pd.DataFrame:
    """Return each method's means over one contest's images, and its gap to the first method."""
    psnr = scores.pivot(index="image", columns="method", values="psnr")
    groups = (
        scores.reindex(columns=[*_MEANS, *_COVERAGES])
        .astype(float)
        .groupby(scores.method, sort=False)
    )
    table = groups.mean().assign(told=scores.groupby("method").told.first().fillna("nothing"))
    first, *others = table.index
    with np.errstate(invalid="ignore"):  # A perfect estimate has an infinite PSNR.
        gaps = {name: paired_gap(psnr[name] - psnr[first]) for name in others}
    table[GAP] = [gaps.get(name, (np.nan,) * 3) for name in table.index]
    labels = scores.iloc[0][["dataset", "task"]].to_dict() | {"images": len(psnr)}
    return table.reset_index().assign(**labels)[[*labels, "method", *table.columns]]


def contests_in(scores: Path, contests: list[dict[str, Any]]) -> Iterator[pd.DataFrame]:
    """Yield the rows of each contest, which has a `dataset` and a `task`."""
    frame = read_csv(scores)
    for each in contests:
        yield frame[(frame.dataset == each["dataset"]) & (frame.task == each["task"])]


def tabulate_standings(
    scores: Path,
    csv: Path,
    md: Path,
    tex: Path,
    contests: list[dict[str, Any]],
    skipped: dict[str, str],
) -> None:
    """Write one row a contest: its first method beside the best of the others that are no MRF."""
    tables, cells = [], []
    for contest, rows in zip(contests, contests_in(scores, contests), strict=True):
        tables.append(table := summarise(rows))
        first, rivals = table.iloc[0], table.iloc[1:].pipe(lambda rest: rest[rest.converged.isna()])
        cells.append([contest["title"], first.method, number(first.psnr, 2), "", "", ""])
        if len(rivals):
            best = rivals.loc[rivals.psnr.idxmax()]
            lead = gap_text(-best.gap, -best.gap_high, -best.gap_low)
            cells[-1][3:] = best.method, number(best.psnr, 2), lead
    write_csv(pd.concat(tables), csv)
    caption = (
        "The first method of each table below, beside its best rival that is not an MRF. In "
        "brackets: the 95% interval of its lead, from a paired bootstrap over images."
    )
    caption += "".join(f" Skipped {name}: {why.rstrip('.')}." for name, why in skipped.items())
    header = ["Data set and task", "Method", "PSNR (dB)", "Best rival", "PSNR (dB)", "Lead (dB)"]
    write_tables(md, tex, [(header, cells, caption)])


def tabulate_family(
    scores: Path, csv: Path, md: Path, tex: Path, contests: list[dict[str, Any]]
) -> None:
    """Write the tables of each contest, and then any published scores."""
    summaries = list(map(summarise, contests_in(scores, contests)))
    write_csv(pd.concat(summaries), csv)
    tables = [
        table
        for contest, summary in zip(contests, summaries, strict=True)
        for table in (_quality(summary, contest), _error_bars(summary, contest))
    ]
    write_tables(md, tex, [table for table in (*tables, _published(contests)) if table[1]])


def _quality(summary: pd.DataFrame, contest: dict[str, Any]) -> Table:
    first, tuned_on = summary.method.iloc[0], contest["tuned_on"]
    cells: list[Row] = [
        [
            *(row.method, number(row.psnr, 2), gap_text(row.gap, row.gap_low, row.gap_high)),
            *(number(row.ssim, 3), number(row.cpu_seconds, 2), number(100 * row.converged, 0)),
            *(number(row.strength, 2), row.told.replace(" ", ", ").replace("_", " ")),
        ]
        for row in summary.sort_values("psnr", ascending=False).itertuples()
    ]
    caption = (
        f"{contest['title']}. {contest['protocol']} Means over {summary.images.iloc[0]} images, "
        "with the 95% interval of each gap from a paired bootstrap. "
    )
    caption += "This is a tuning set, so its scores are no test. " * contest["for_tuning"]
    caption += f"Tuned on {tuned_on}." if tuned_on else "There is no tuning set: nothing is tuned."
    header = ["Method", "PSNR (dB)", f"Gap to {first}", "SSIM", "CPU s/image"]
    return [*header, "Converged (%)", "Strength", "Told"], cells, caption


def _error_bars(summary: pd.DataFrame, contest: dict[str, Any]) -> Table:
    cells: list[Row] = [
        [
            *(row["method"], "constant" if pd.isna(row["mean_std"]) else "own"),
            *(number(row["nll"], 3), number(row["constant_nll"], 3)),
            *(number(100 * row[column], 1) for column in _COVERAGES),
        ]
        for row in summary.dropna(subset="nll").sort_values("nll").to_dict("records")
    ]
    caption = (
        f"Error bars on {contest['title']}: the negative log-likelihood (NLL) of the truth in nats "
        "a value, where lower is better, and the percentage of true values inside each interval."
    )
    return ["Method", "Error bar", "NLL", "NLL of a constant", *_COVERAGES.values()], cells, caption


def _published(contests: list[dict[str, Any]]) -> Table:
    columns = {
        each["title"]: scores
        for each in contests
        if (scores := published.PSNR.get((each["whole"], each["task"])))
    }
    cells: list[Row] = [
        [str(method), *(number(value, 2) for value in row)]
        for method, row in pd.DataFrame(columns).iterrows()
    ]
    caption = f"Published PSNR (dB), from {published.SOURCE}. This run did not measure these."
    return ["Method (published)", *columns], cells, caption
