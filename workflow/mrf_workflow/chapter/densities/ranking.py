"""densities.csv, its tables, and the verdicts on the chapter's claims."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from mrf.errors import InputError
from mrf_workflow.chapter.densities import claims as chapter
from mrf_workflow.chapter.densities.results import Result, patch_results, rate_results
from mrf_workflow.shared.reporting.sheets import write_csv
from mrf_workflow.shared.reporting.typeset import Row, number, write_tables

COLUMNS = [
    *("dataset", "model", "nats", "stderr", "multi_information", "unit", "pixels", "exactness"),
    *("error", "images", "scored", "baseline", "gain", "gain_low", "gain_high"),
    *("next", "lead", "lead_low", "lead_high"),
]


def rank(
    scores: list[Path],
    marginals: list[Path],
    rates: list[Path],
    rate_images: list[Path],
    densities: Path,
    claims: Path,
    csv: Path,
    md: Path,
    tex: Path,
    models: dict[str, list[str]],
    ensembles: dict[str, dict[str, list[str]]],
    rate_datasets: list[str],
) -> None:
    """Rank each data set's patch models, and apart from them its whole-image rates.

    `scores` has a file for each of the `models` of each data set in turn, and `marginals` one for
    each data set. Each file of `rates` has its entry in `rate_images` and in `rate_datasets`.
    """
    remaining, rate_files = iter(scores), defaultdict(list)
    groups = [
        (
            dataset,
            patch_results({name: next(remaining) for name in names}, path, ensembles[dataset]),
        )
        for (dataset, names), path in zip(models.items(), marginals, strict=True)
    ]
    for dataset, images, path in zip(rate_datasets, rate_images, rates, strict=True):
        rate_files[dataset, images].append(path)
    groups += [(name, rate_results(paths, images)) for (name, images), paths in rate_files.items()]
    counts = Counter((dataset, result.model) for dataset, group in groups for result in group)
    for (dataset, name), count in counts.items():
        if count > 1:
            raise InputError(f"{count} densities of {dataset} are named {name!r}: rename one")

    frames = [_ranked(dataset, group) for dataset, group in groups]
    for path in (densities, csv):
        write_csv(pd.concat(frames), path)
    write_tables(md, tex, list(map(_layout, frames)))
    judged = chapter.DATASET if chapter.DATASET in models else next(iter(models))
    results = {result.model: result for name, group in groups if name == judged for result in group}
    write_csv(pd.DataFrame(chapter.judge(results, judged)), claims)


def _ranked(dataset: str, results: Sequence[Result]) -> pd.DataFrame:
    """Return a row for each result, best first, compared with the baseline and with the next."""
    ranked = sorted(results, key=lambda result: -result.nats.mean())
    baseline = next((result for result in ranked if result.model == "pca"), ranked[-1])
    rows = []
    for result, following in zip(ranked, [*ranked[1:], None], strict=True):
        row: dict[str, Any] = vars(result) | {
            "dataset": dataset,
            "nats": result.nats.mean(),
            "stderr": math.hypot(result.nats.sem(), result.error),
            "multi_information": result.bits.mean(),
            "images": len(result.nats),
        }
        for role, measure, other in (("baseline", "gain", baseline), ("next", "lead", following)):
            if other is not None and other is not result:
                columns = role, measure, f"{measure}_low", f"{measure}_high"
                row |= dict(zip(columns, (other.model, *result.minus(other)), strict=True))
        rows.append(row)
    return pd.DataFrame(rows, columns=COLUMNS).astype({"baseline": object, "next": object})


def _layout(frame: pd.DataFrame) -> tuple[Row, list[Row], str]:
    def interval(row: dict[Any, Any], measure: str) -> str:
        mean, low, high = (number(row[measure + end], 4, True) for end in ("", "_low", "_high"))
        return f"{mean} ({low}, {high})" if low else mean

    first = frame.iloc[0]
    side, digits = math.isqrt(first.pixels), 2 if first.unit == "patch" else 4
    header = ["Model", f"Nats a {first.unit}", "Multi-information", "Lead over the next", "Value"]
    rows: list[Row] = [
        [
            row["model"],
            f"{number(row['nats'], digits)} ± {number(row['stderr'], digits)}".removesuffix(" ± "),
            number(row["multi_information"], 4),
            interval(row, "lead"),
            row["exactness"] + _subset(row, frame.scored.max()),
        ]
        for row in frame.to_dict("records")
    ]
    subject = (
        f"{frame.scored.max():,} patches of {side}×{side}, without their means, from"
        if first.unit == "patch"
        else "Rates on whole images, which are not patch figures, over"
    )
    caption = (
        f"{subject} {frame.images.max()} test images of {first.dataset}. ± is the standard error "
        "over images. Multi-information and leads are in bits a pixel; in brackets is the 95% "
        "interval, paired by image."
    )
    return header, rows, caption


def _subset(row: dict[Any, Any], most: int) -> str:
    partial = row["unit"] == "patch" and row["scored"] < most
    return f", from {row['scored']:,} patches" if partial else ""
