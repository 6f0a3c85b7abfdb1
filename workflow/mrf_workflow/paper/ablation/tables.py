"""Score an experiment's variants, and tabulate each one's change from its control."""

import json
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from mrf.evaluation.intervals import Estimate, gap_over_seeds
from mrf_workflow.shared.grid.scores import score_images
from mrf_workflow.shared.reporting.sheets import write_csv
from mrf_workflow.shared.reporting.typeset import Row, gap_text, number, write_tables

#: What is measured once for a seed's model, and repeated in the rows of its images.
MEASURES = [
    *("kl", "feature_kl", "contrast", "kl_fixed", "feature_kl_fixed", "contrast_fixed"),
    *("inactive", "norm_ratio", "distinct"),
]


def score_variants(
    photographs: Path,
    restored: list[Path],
    records: list[Path],
    measures: list[Path],
    scores: Path,
    csv: Path,
    md: Path,
    tex: Path,
    runs: list[tuple[str, int]],
    controls: dict[str, str],
    batches: list[list[str]],
    sigma: float,
    quality: str,
    size: int,
    note: str,
) -> None:
    """Write the scores of each (variant, seed) in `runs` on each batch of images, and the table."""
    rows, measured = [], [json.loads(path.read_bytes()) for path in measures]
    jobs = product(zip(runs, measured, strict=True), batches)
    for ((run, found), images), archive, record in zip(jobs, restored, records, strict=True):
        scored = score_images(photographs, archive, record)
        labels = {"variant": run[0], "seed": run[1], "diverged": not scored, "note": note} | found
        rows += [labels | row for row in scored or [{"image": image} for image in images]]
    columns = ["variant", "seed", "image", "psnr", "ssim", "diverged", *MEASURES, "note"]
    frame = pd.DataFrame(rows, columns=columns)
    write_csv(frame, scores)

    table = summarise(frame, controls)
    write_csv(table.assign(note=note), csv)
    images = frame.image.unique()
    results = (
        f"{note} Means over the seeds that did not diverge. PSNR is at σ = {sigma:g}, protocol "
        f"8bit, quality {quality}, on "
        f"{', '.join(images) if len(images) <= 8 else f'{len(images)} images'}. KL is the mean "
        f"over the eight statistics of Figure 6, from training patches to {size}×{size} samples, "
        "and its mean over seeds is geometric. In brackets: 95% intervals over seeds, and for PSNR "
        "over images too."
    )
    filters = (
        "The same models. Own KL is the largest over a model's filters. Contrast is that of its "
        "samples over that of natural patches, from the lowest seed to the highest. Norm ratio is "
        "the longest filter over the shortest. Distinct is the number of different patterns that "
        "the filters amount to."
    )
    write_tables(md, tex, [(*_results(table), results), (*_filters(table), filters)])


def change(scores: pd.DataFrame, variant: str, control: str, column: str) -> Estimate:
    """Return a variant's `column` less its control's, paired by seed and image."""
    own, other = (
        scores[scores.variant == name].pivot(index="seed", columns="image", values=column)
        for name in (variant, control)
    )
    return gap_over_seeds((own - other).dropna())


def ratio(scores: pd.DataFrame, variant: str, control: str, column: str) -> Estimate:
    """Return the geometric mean of a variant's `column` over its control's."""
    logs = scores.assign(**{column: np.log(scores[column])})
    return Estimate(*np.exp(change(logs, variant, control, column)))


def summarise(scores: pd.DataFrame, controls: dict[str, str]) -> pd.DataFrame:
    """Return one row a variant, from its seeds' mean scores, with its changes from its control."""
    scores = scores.reindex(columns=scores.columns.union(MEASURES))
    values = ["psnr", "ssim", "diverged", *MEASURES]
    rows = []
    for variant, own in scores.groupby("variant", sort=False):
        seeds, control = own.groupby("seed")[values].mean(), controls[str(variant)]
        row: dict[str, Any] = {"variant": variant, "control": control, "seeds": len(seeds)}
        row |= seeds.mean().to_dict() | np.exp(np.log(seeds.filter(like="kl")).mean()).to_dict()
        row |= {
            "diverged": int(seeds.diverged.sum()),
            "psnr_std": seeds.psnr.std(),
            "psnr_range": np.ptp(seeds.psnr.dropna()) if seeds.psnr.count() > 1 else np.nan,
            "contrast_least": seeds.contrast.min(),
            "contrast_most": seeds.contrast.max(),
        }
        comparisons = {
            "psnr_change": change(scores, str(variant), control, "psnr"),
            "kl_ratio": ratio(scores, str(variant), control, "kl"),
            "kl_fixed_ratio": ratio(scores, str(variant), control, "kl_fixed"),
        }
        for name, estimate in comparisons.items():
            row |= zip((name, f"{name}_low", f"{name}_high"), estimate, strict=True)
        rows.append(row)
    return pd.DataFrame(rows)


def _results(table: pd.DataFrame) -> tuple[Row, list[Row]]:
    def compared(name: str, **form: Any) -> list[str]:
        ends = table[[name, f"{name}_low", f"{name}_high"]].to_numpy()
        itself = table.variant == table.control
        return [
            "" if own else gap_text(*gap, **form) for gap, own in zip(ends, itself, strict=True)
        ]

    columns = {
        "Variant": list(table.variant),
        "Control": list(table.control.where(table.control != table.variant, "")),
        "PSNR (dB)": [number(value, 2) or "diverged" for value in table.psnr],
        "Change": compared("psnr_change", digits=3),
    }
    for column, where in ("kl", "on a torus"), ("kl_fixed", "with a fixed border"):
        if table[column].notna().any():
            columns[f"KL {where}"] = [number(value, 4) for value in table[column]]
            columns[f"Over the control's, {where}"] = compared(f"{column}_ratio", signed=False)
    if table.diverged.any():
        columns["Diverged"] = [f"{row.diverged} of {row.seeds}" for row in table.itertuples()]
    return list(columns), list(zip(*columns.values(), strict=True))


def _filters(table: pd.DataFrame) -> tuple[Row, list[Row]]:
    header = ["Variant", "SSIM", "Own KL", "Contrast", "Inactive", "Norm ratio", "Distinct"]
    return header, [
        [
            *(row.variant, number(row.ssim, 3), number(row.feature_kl, 4)),
            " to ".join(
                dict.fromkeys(number(end, 2) for end in (row.contrast_least, row.contrast_most))
            ),
            *(number(row.inactive, 1), number(row.norm_ratio, 1), number(row.distinct, 2)),
        ]
        for row in table.itertuples()
    ]
