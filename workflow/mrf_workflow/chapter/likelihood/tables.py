"""likelihood.csv, the table of rates, and the table of normalisers on each torus."""

from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from mrf.evaluation.intervals import paired_gap
from mrf_workflow.chapter.causal.rates import MARGIN
from mrf_workflow.shared.reporting.sheets import read_csv, write_csv
from mrf_workflow.shared.reporting.typeset import gap_text, number, write_tables

#: In bits a pixel. A model whose two estimates are further apart is not ranked.
AGREEMENT = 0.02

_BITS = 1 / np.log(2)


def tabulate(
    estimates: list[Path],
    potentials: list[Path],
    exact: list[Path],
    rates: Path,
    summary: list[Path],
    normalisers: list[Path],
    note: str,
) -> None:
    """Join the MRFs' `potentials` to their largest torus, and set the `exact` rates beside them."""
    runs = pd.concat(map(read_csv, estimates), ignore_index=True)
    runs["bits"] = _BITS * runs.log_normaliser / runs.side**2
    runs["stderr_bits"] = _BITS * runs.stderr / runs.side**2
    _write_normalisers(runs, normalisers, note)

    side = runs.side.max()
    largest = runs[runs.side == side].pivot(index="model", columns="direction", values="bits")
    frame = pd.concat(map(read_csv, [*potentials, *exact]), ignore_index=True)
    for direction in largest:
        frame[direction] = _BITS * frame.nats - frame.model.map(largest[direction]).fillna(0)
    frame["bits"] = (frame.forward + frame.reverse) / 2
    frame["exactness"] = np.where(frame.model.isin(largest.index), "estimate", "exact")
    write_csv(frame.drop(columns="nats").assign(note=note), rates)
    _write_rates(rank(frame), summary, frame.image.nunique(), side, note)


def rank(rates: pd.DataFrame) -> pd.DataFrame:
    """Return a row a model, best first, with its gap to the next that is ranked.

    Those whose estimates disagree come last, with a bracket and no rate.
    """
    table = rates.groupby(["model", "exactness"])[["bits", "forward", "reverse"]].mean()
    table = table.reset_index("exactness")
    table["agree"] = (table.forward - table.reverse).abs() <= AGREEMENT
    table["bits"] = table.bits.where(table.agree)
    table = table.sort_values("bits", ascending=False)
    images = rates.pivot(index="image", columns="model", values="bits")
    ranked = list(table.index[table.agree])
    gaps = {a: paired_gap(images[a] - images[b]) for a, b in pairwise(ranked)}
    columns = ["lead", "lead_low", "lead_high"]
    return table.join(pd.DataFrame(gaps, index=columns, dtype=float).T).reset_index(names="model")


def _write_rates(table: pd.DataFrame, files: list[Path], images: int, side: int, note: str) -> None:
    csv, md, tex = files
    write_csv(table.assign(note=note), csv)
    header = ["Model", "Bits a pixel", "Reverse", "Forward", "Lead over the next"]
    cells = [
        [
            row["model"],
            number(row["bits"], 3) or "not ranked",
            *(number(row[d], 3) * (row["exactness"] != "exact") for d in ("reverse", "forward")),
            gap_text(row["lead"], row["lead_low"], row["lead_high"], digits=3),
        ]
        for row in table.to_dict("records")
    ]
    caption = (
        f"{note} Log-likelihood rate of {images} dequantised test images in grey levels, less "
        f"{MARGIN} pixels at each edge. Higher is better. The MCGSMs' rates are exact. An MRF's is "
        f"the middle of two estimates on a {side}×{side} torus, of which the reverse tends to be "
        f"too low and the forward too high; it is ranked if they agree within {AGREEMENT}. In "
        "brackets: the 95% interval from a paired bootstrap over images, without their error."
    )
    write_tables(md, tex, [(header, cells, caption)])


def _write_normalisers(runs: pd.DataFrame, files: list[Path], note: str) -> None:
    csv, md, tex = files
    write_csv(runs.assign(note=note), csv)

    def cell(pair: Any) -> str:
        sizes = ", ".join(number(size, 1) for size in pair.effective_size)
        return f"{' to '.join(number(bits, 3) for bits in pair.bits)} ({sizes})"

    tori = runs.drop_duplicates("side").sort_values("side").itertuples()
    header = ["Model", *(f"{t.side}×{t.side}: {t.chains} chains, {t.steps} steps" for t in tori)]
    cells = [
        [str(model), *(cell(pair) for _, pair in rows.groupby("side"))]
        for model, rows in runs.groupby("model", sort=False)
    ]
    caption = (
        f"{note} log Z in bits a pixel as the torus grows, from the forward to the reverse run. In "
        "brackets: each run's effective number of chains."
    )
    write_tables(md, tex, [(header, cells, caption)])
