"""Ratios between the measurements."""

import pandas as pd

from benchmarks.subjects import SIGMA
from mrf.evaluation import paired_gap
from mrf.qualities import plan_sweeps

Tables = dict[str, pd.DataFrame]

PEERS = {
    "textbook": "textbook",
    "textbook, Rao-Blackwellised": "textbook_rb",
    "PyTorch CG": "pytorch",
}


def equal_error(tables: Tables) -> pd.DataFrame:
    """Return each of our one-thread runs, with the seconds that each peer needs for its error.

    A peer's time is its measured sweep time, multiplied by the sweeps that an exact chain needs.
    It gets one chain, with the burn-in of one of our two.
    """
    ours = tables["denoising"].query("threads == 1").rename(columns={"method": "model"})
    runs = ours.merge(tables["peers"]).merge(tables["mixing"])
    burn_in = pd.Series(
        [plan_sweeps(*run).burn_in for run in zip(runs.quality, runs.sigma, strict=True)]
    )
    plain = burn_in + runs.samples / runs.relative_error
    averaged = burn_in + runs.rao_blackwell / runs.relative_error
    runs["textbook_rb"] = runs.textbook * averaged
    # For CG, the conditional mean costs a second solve. It takes whichever way is sooner.
    runs["pytorch"] *= pd.concat([plain, burn_in + 2 * (averaged - burn_in)], axis=1).min(axis=1)
    runs["textbook"] *= plain
    return runs


def against_bm3d(tables: Tables) -> pd.DataFrame:
    """Return a row for each method of the race: its means, and how they stand to bm3d and limit."""
    runs, limit = tables["race"].set_index("image"), tables["limit"].set_index("image")
    bm3d, rows = runs[runs.method == "bm3d"], []
    for method, own in runs.groupby("method", sort=False):
        lead = paired_gap(own.psnr - bm3d.psnr)
        rows.append(
            {"method": method, "psnr": own.psnr.mean(), "seconds": own.seconds.mean()}
            | {"lead": lead.value, "lead_low": lead.low, "lead_high": lead.high}
            | {"time_ratio": own.seconds.sum() / bm3d.seconds.sum(), "sweeps": own.sweeps.mean()}
            | {
                "loss": (limit.psnr - own.psnr).mean(),
                "std_ratio": (own["std"] / limit["std"]).mean(),
            }
        )
    return pd.DataFrame(rows)


def convergence(tables: Tables) -> pd.DataFrame:
    """Return the share of each case's runs that converged, and the mean coverage of those."""
    raced = tables["race"].query("method != 'bm3d'").rename(columns={"method": "quality"})
    runs = pd.concat([tables["convergence"], raced.assign(kind="photographs", sigma=SIGMA)])
    runs = runs.astype({"converged": bool})
    cases = runs.assign(coverage=runs.coverage.where(runs.converged))
    return (
        cases.groupby(["kind", "quality", "sigma"])
        .agg(
            images=("image", "size"),
            converged=("converged", "mean"),
            coverage=("coverage", "mean"),
            sweeps=("sweeps", "mean"),
        )
        .reset_index()
    )
