"""statistics.csv, its summary table, and the table of convergence."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mrf.statistics import (
    DERIVATIVE_SCALES,
    INACTIVE_BELOW,
    RANDOM_FILTER_SIZES,
    GenericStatistics,
    kl_divergence,
)
from mrf_workflow.shared.reporting.sheets import write_csv
from mrf_workflow.shared.reporting.typeset import number, write_tables
from mrf_workflow.shared.statistics.convergence import diagnose, write_convergence
from mrf_workflow.shared.statistics.histograms import (
    FLOOR,
    TEST,
    TRAIN,
    natural_statistics,
    read_histograms,
    sampled_statistics,
)

#: The `model` of rows that compare natural patches with natural patches.
FLOOR_MODEL = "natural-floor"

PATCHES = {"train-images": TRAIN, "test-images": TEST}
COLUMNS = ["model", "statistic", "detail", "patches", "kl", "activity", "active"]

# In the order of `GenericStatistics.kl`.
_GENERIC = [
    *(("random-filters", f"{size}x{size}") for size in RANDOM_FILTER_SIZES),
    *(("derivatives", f"scale {scale}") for scale in DERIVATIVE_SCALES),
    ("conditional", "next derivative"),
]

_HEADINGS = {
    "features": "Own filters",
    "random-filters": "Random filters",
    "derivatives": "Derivatives",
    "conditional": "Conditional",
}

Arrays = dict[str, NDArray[Any]]


def tabulate(
    histograms: list[Path],
    statistics: Path,
    summary: list[Path],
    convergence: list[Path],
    names: list[str],
    count: int,
    size: int,
    note: str,
    natural: Path | None = None,
    others: Sequence[Path] = (),
    other_names: Sequence[str] = (),
) -> None:
    """Compare each named model's `histograms` with the `natural` ones, of `count` patches a set.

    `summary` and `convergence` are each a table's CSV, Markdown and LaTeX files. A run without
    models has no `natural`, and gets empty tables. `others` are the `GenericStatistics` of models
    that have neither filters nor chains.
    """
    reference = read_histograms(natural) if natural else {}
    models = {name: read_histograms(path) for name, path in zip(names, histograms, strict=True)}
    rows = [
        {"model": name} | row for name, model in models.items() for row in compare(model, reference)
    ]
    for name, path in zip(other_names, others, strict=True):
        sampled = GenericStatistics(**read_histograms(path))
        for patches in PATCHES:
            rows += [{"model": name} | row for row in _generic_rows(sampled, reference, patches)]
    frame = pd.DataFrame(rows, columns=[*COLUMNS, "floor"])
    write_csv(_with_floor_rows(frame).assign(note=note), statistics)
    _write_summary(frame, summary, f"{count} fresh {size}×{size} patches", note)
    diagnoses = [{"model": name} | diagnose(model, reference) for name, model in models.items()]
    write_convergence(diagnoses, convergence, note)


def compare(model: Arrays, natural: Arrays) -> Iterator[dict[str, Any]]:
    """Yield the `kl` and `floor` of each of the model's statistics, for each set of patches."""
    own, sampled = model["natural_features"], model["features"].sum(axis=(0, 1))
    for patches, index in PATCHES.items():
        floors = kl_divergence(own[index], own[FLOOR])
        kls = kl_divergence(own[index], sampled) if sampled.any() else np.full(len(floors), np.nan)
        for place, activity in enumerate(model["activity"]):
            yield {
                "statistic": "features",
                "detail": f"filter {place + 1}",
                "activity": activity,
                "active": None if np.isnan(activity) else bool(activity >= INACTIVE_BELOW),
                "patches": patches,
                "kl": kls[place],
                "floor": floors[place],
            }
        yield from _generic_rows(sampled_statistics(model), natural, patches)


def _generic_rows(
    sampled: GenericStatistics, natural: Arrays, patches: str
) -> Iterator[dict[str, Any]]:
    reference = natural_statistics(natural, PATCHES[patches])
    floors = np.hstack(reference.kl(natural_statistics(natural, FLOOR)))
    usable = sampled.derivatives.any()
    kls = np.hstack(reference.kl(sampled)) if usable else np.full(len(floors), np.nan)
    for (kind, detail), kl, floor in zip(_GENERIC, kls, floors, strict=True):
        yield {"statistic": kind, "detail": detail, "patches": patches, "kl": kl, "floor": floor}


def _with_floor_rows(frame: pd.DataFrame) -> pd.DataFrame:
    # Only the floors of a model's own filters differ from model to model.
    details = [
        f"{row.detail} of {row.model}" if row.statistic == "features" else row.detail
        for row in frame.itertuples()
    ]
    floors = frame.assign(model=FLOOR_MODEL, detail=details, kl=frame["floor"])[COLUMNS[:5]]
    return pd.concat([frame[COLUMNS], floors.drop_duplicates(COLUMNS[:4])])


def _write_summary(frame: pd.DataFrame, files: list[Path], natural: str, note: str) -> None:
    csv, md, tex = files
    table = (
        frame.groupby(["patches", "model", "statistic"], sort=False)[["kl", "floor"]]
        .max()
        .add_prefix("largest_")
        .reset_index()
    )
    write_csv(table.assign(note=note), csv)
    header = ["Model", *_HEADINGS.values()]
    tables = []
    for patches, source in zip(PATCHES, ("training", "test"), strict=True):
        cells = []
        for model, rows in table[table["patches"] == patches].groupby("model", sort=False):
            found = {row.statistic: _cell(row) for row in rows.itertuples()}
            cells.append([str(model), *(found.get(kind, "") for kind in _HEADINGS)])
        caption = (
            f"{note} Largest KL divergence (nats) of each kind, from {natural} of the "
            f"{source} photographs to the model's samples. In brackets: the floor, with other "
            "patches of the training photographs in place of the samples."
        )
        tables.append((header, cells, caption))
    write_tables(md, tex, tables)


def _cell(row: Any) -> str:
    return f"{number(row.largest_kl, 4) or 'no samples'} ({number(row.largest_floor, 4)})"
