"""Set a run of a study beside that study's part of the reference."""

import json
from pathlib import Path

import pandas as pd

from mrf.errors import InputError
from mrf_workflow.reference.publish import study_of
from mrf_workflow.shared.reporting.sheets import read_csv

#: File -> the columns that name a result, and how far the mean of each value may lie from the
#: reference. Another processor rounds differently, which changes a chain as another seed would.
TOLERANCES = {
    "denoising.csv": (["protocol", "sigma", "method"], {"psnr": 0.05, "ssim": 0.003}),
    "ablation.csv": (["variant"], {"psnr": 0.1}),
    "controlled.csv": (["variant"], {"psnr": 0.1}),
    "tables/restoration.csv": (["experiment", "case"], {"psnr": 0.1, "coverage": 0.01}),
    "leaderboard.csv": (["dataset", "task", "method"], {"psnr": 0.1, "coverage": 0.01}),
    "likelihood.csv": (["model"], {"bits": 0.02}),
    "densities.csv": (["dataset", "model"], {"multi_information": 0.01}),
}


def compare(run: Path, reference: Path) -> pd.DataFrame:
    """Return each result of the reference beside the run's: "agrees", "differs" or "missing"."""
    study = study_of(run)
    published = json.loads((reference / "manifest.json").read_bytes()).get("studies", {})
    if study not in published:
        raise InputError(f"the reference has no run of the study {study} to compare with")

    def both(file: str) -> tuple[pd.DataFrame, pd.DataFrame]:
        ours = read_csv(run / file) if (run / file).exists() else pd.DataFrame()
        theirs = read_csv(reference / file) if file in published[study]["files"] else pd.DataFrame()
        return ours, theirs[theirs.study == study] if "study" in theirs else theirs

    rows = []
    for file, (keys, tolerances) in TOLERANCES.items():
        for column, tolerance in tolerances.items():
            ours, theirs = (_means(frame, keys, column) for frame in both(file))
            for name, expected in theirs.items():
                found = ours.get(name)
                agrees = found is not None and abs(found - expected) <= tolerance
                shown = None if found is None else f"{found:.3f}"
                rows.append(
                    (f"{Path(file).stem} {name} {column}", f"{expected:.3f}", shown, agrees)
                )
    given, due = map(_verdicts, both("claims.csv"))
    rows += [(claim, due[claim], given.get(claim), given.get(claim) == due[claim]) for claim in due]
    return pd.DataFrame(
        [
            (name, value, shown or "", "agrees" if agrees else "differs" if shown else "missing")
            for name, value, shown, agrees in rows
        ],
        columns=["result", "reference", "run", "status"],
    )


def _means(frame: pd.DataFrame, keys: list[str], column: str) -> dict[str, float]:
    if frame.empty:
        return {}
    means = frame.groupby(keys, sort=False, as_index=False)[column].mean().dropna()
    return {" ".join(map(str, row[:-1])): row[-1] for row in means.to_numpy()}


def _verdicts(claims: pd.DataFrame) -> dict[str, str]:
    return {} if claims.empty else dict(zip(claims.claim, claims.verdict, strict=True))
