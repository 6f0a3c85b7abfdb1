"""Each candidate's score and cost, and its gain over the candidate that it changes."""

import json
from pathlib import Path
from typing import Any

import pandas as pd

from mrf.evaluation.intervals import paired_gap
from mrf_workflow.shared.reporting.sheets import read_csv, write_csv
from mrf_workflow.shared.reporting.typeset import gap_text, number, write_tables


def tabulate(
    scores: list[Path],
    costs: list[Path],
    csv: Path,
    md: Path,
    tex: Path,
    candidates: list[dict[str, str]],
    sigma: float,
    quality: str,
) -> None:
    """Write the table. Each of `candidates` has its name, its `parent` and its `change`."""
    frames = {
        entry["candidate"]: read_csv(path) for entry, path in zip(candidates, scores, strict=True)
    }
    rows: list[dict[str, Any]] = []
    cells = []
    for place, (entry, cost) in enumerate(zip(candidates, costs, strict=True), 1):
        own, parent = frames[entry["candidate"]], entry["parent"]
        row = own[["psnr", "cpu_seconds"]].mean().to_dict() | json.loads(cost.read_bytes())
        gain = paired_gap(own.psnr - frames[parent].psnr) if parent else (None,) * 3
        rows.append(entry | row | dict(zip(("gain", "gain_low", "gain_high"), gain, strict=True)))
        cells.append(
            [
                f"{place}. {entry['candidate']}",
                f"{list(frames).index(parent) + 1} with {entry['change']}" if parent else "",
                *(number(row["psnr"], 2), gap_text(*gain), number(row["parameters"], 0)),
                *(number(row["training_seconds"], 0), number(row["cpu_seconds"], 2)),
            ]
        )
    write_csv(pd.DataFrame(rows), csv)
    header = [
        *("Candidate", "Change", "PSNR (dB)", "Gain (dB)", "Parameters"),
        *("Training, CPU s", "CPU s/crop"),
    ]
    caption = (
        f"Candidates on crops of {len(own)} held-back training photographs, at σ = {sigma:g}, "
        f"protocol float, quality {quality}. In brackets: the 95% interval of the gain, from a "
        "paired bootstrap over crops. Each is one seed."
    )
    write_tables(md, tex, [(header, cells, caption)])
