"""The evidence that each model's chains have converged."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mrf.statistics import BINS, kl_divergence
from mrf_workflow.shared.reporting.sheets import write_csv
from mrf_workflow.shared.reporting.typeset import number, write_tables
from mrf_workflow.shared.statistics.histograms import TRAIN

MAX_RHAT = 1.1
MAX_DRIFT = 3
#: Samples whose contrast is off by more than this factor have run away.
MAX_CONTRAST_ERROR = 10

COLUMNS = [
    *("model", "boundary", "size", "chains", "draws", "rhat", "effective_size", "drift"),
    *("kl_between_chains", "kl_early_late", "contrast", "converged", "status"),
]


def diagnose(model: dict[str, NDArray[Any]], natural: dict[str, NDArray[Any]]) -> dict[str, Any]:
    """Return one row of the table, from a model's histograms and those of natural patches."""
    energies, features = model["energies"], model["features"]
    row: dict[str, Any] = {"boundary": str(model["boundary"]), "converged": False}
    row["size"] = int(model["size"])
    row["draws"], row["chains"] = energies.shape
    if not (features.any() and np.isfinite(energies).all()):
        return row | {"status": "ran off: samples are not finite"}
    halves = (half.sum(axis=0) for half in np.array_split(features.sum(axis=0), 2))
    row |= {
        "rhat": float(model["rhat"]),
        "effective_size": float(model["effective_size"]),
        "drift": drift(energies),
        "kl_between_chains": kl_divergence(*halves).max(),
        "kl_early_late": kl_divergence(*features.sum(axis=1)).max(),
        "contrast": contrast(model["derivatives"].sum(axis=(0, 1)), natural["derivatives"][TRAIN]),
    }
    if not 1 / MAX_CONTRAST_ERROR <= row["contrast"] <= MAX_CONTRAST_ERROR:
        return row | {"status": f"ran off to {'huge' if row['contrast'] > 1 else 'tiny'} contrast"}
    agree = row["boundary"] == "fixed" or row["rhat"] < MAX_RHAT
    converged = agree and abs(row["drift"]) < MAX_DRIFT
    return row | {"converged": converged, "status": "converged" if converged else "not converged"}


def drift(energies: NDArray[Any]) -> float:
    """Return the mean change from early to late (draws, chains) energies, in standard errors."""
    early, late = (half.mean(axis=0) for half in np.array_split(energies.astype(float), 2))
    changes = late - early
    return float(changes.mean() / max(changes.std(ddof=1) / np.sqrt(changes.size), 1e-12))


def contrast(sampled: NDArray[Any], natural: NDArray[Any]) -> float:
    """Return the ratio of the mean absolute derivatives, from two `derivative_histograms`."""
    own, other = (counts[0] @ np.abs(BINS) / counts[0].sum() for counts in (sampled, natural))
    return float(own / max(other, 1e-12))


def write_convergence(rows: list[dict[str, Any]], files: list[Path], note: str) -> None:
    """Write the rows of `diagnose`, each with its `model`, as CSV, Markdown and LaTeX."""
    csv, md, tex = files
    table = pd.DataFrame(rows, columns=COLUMNS)
    write_csv(table.assign(note=note), csv)
    header = [
        *("Model", "Boundary", "Size", "Chains × draws", "R-hat", "Effective size", "Drift"),
        *("KL, chains", "KL, early-late", "Contrast", "Status"),
    ]
    cells = [
        [
            *(row.model, row.boundary, f"{row.size}×{row.size}", f"{row.chains} × {row.draws}"),
            *(number(row.rhat, 3), number(row.effective_size, 0), number(row.drift, 1, True)),
            *(number(row.kl_between_chains, 4), number(row.kl_early_late, 4)),
            *(number(row.contrast, 2), row.status),
        ]
        for row in table.itertuples()
    ]
    caption = (
        f"{note} Convergence of new chains of each saved model. R-hat, effective size and drift "
        "(late minus early, in standard errors) are those of the energy. KL is the largest over "
        "the model's filters, between two halves of the chains and between early and late draws. "
        "Contrast is the mean absolute derivative over that of natural patches. Chains with fixed "
        "borders have different targets, and so no R-hat."
    )
    write_tables(md, tex, [(header, cells, caption)])
