"""Judge the paper's claims on a run."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from mrf_workflow.paper.claims.evidence import Evidence, Unmeasured
from mrf_workflow.paper.claims.listing import CLAIMS, Claim
from mrf_workflow.shared.reporting.sheets import write_csv
from mrf_workflow.shared.reporting.verdicts import COLUMNS, verdict


def judge(claim: Claim, run: Evidence, comparable: bool) -> dict[str, Any]:
    """Return the claim's `measured` value and interval, its `verdict`, and a `note` on it."""
    run.unconverged.clear()
    try:
        estimate = claim.measure(run)
    except Unmeasured as reason:
        return {"verdict": "not measured", "note": str(reason)}
    found = verdict(estimate, claim.relation, claim.published, claim.tolerance)
    note = claim.basis.reason
    if not comparable:
        found, note = "not comparable", "the run is not on the paper's images"
    elif run.unconverged:
        models = " and ".join(sorted(run.unconverged))
        found, note = "inconclusive", f"the chains of {models} have not converged"
    elif np.isnan(estimate.low):
        note = "too few seeds or images gave a result for an interval"
    measured, low, high = estimate
    return {"measured": measured, "low": low, "high": high, "verdict": found, "note": note}


def judge_claims(
    denoising: Path,
    histograms: list[Path],
    claims: Path,
    names: list[str],
    comparable: bool,
    complete: bool,
    natural: Path | None = None,
    **tables: Path,
) -> None:
    """Write the verdicts, given the named models' `histograms` and the side experiments' `tables`.

    `comparable` says whether the run is on the paper's images. Only a `complete` list has rows for
    the claims about models that the run lacks.
    """
    run = Evidence(denoising, natural, dict(zip(names, histograms, strict=True)), tables)
    rows = [
        claim._asdict()
        | {"claim": claim.text, "basis": claim.basis.name}
        | judge(claim, run, comparable)
        for claim in CLAIMS
    ]
    rows = [row for row in rows if complete or row["verdict"] != "not measured"]
    write_csv(pd.DataFrame(rows, columns=COLUMNS), claims)
