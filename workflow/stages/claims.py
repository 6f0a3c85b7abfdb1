"""The paper's quantitative claims, each with its tolerance, and their verdicts.

The tolerances were fixed before the benchmark first ran. Do not change one to change a verdict.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import combinations, pairwise
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd

from stages.published import TABLE_1
from stages.sheets import read_csv, write_csv

CD, FIXED, SMALL, MEDIUM, LARGE = MRFS = (
    "cd-3x3-8",
    "pcd-3x3-fixed",
    "pcd-3x3-8",
    "pcd-5x5-8",
    "pcd-5x5-16",
)

Relation = Literal["within", "at least", "below", "above"]

#: Method -> (relation, PSNR tolerance, SSIM tolerance). The paper's own models may do better than
#: published. What they are compared with may not, and reimplementations get more room.
TABLE_1_TOLERANCES: dict[str, tuple[Relation, float, float]] = {
    "roth-black": ("within", 0.15, 0.01),
    CD: ("within", 0.15, 0.01),
    FIXED: ("at least", 0.05, 0.004),
    SMALL: ("at least", 0.03, 0.004),
    MEDIUM: ("at least", 0.03, 0.004),
    LARGE: ("at least", 0.03, 0.004),
    "bls-gsm": ("within", 0.05, 0.004),
    "nlsc": ("within", 0.12, 0.01),
    "bm3d": ("within", 0.05, 0.004),
}

#: Baselines whose unpublished settings we chose, on training images, to give the paper's gap to
#: BM3D. Their agreement with the paper is no independent confirmation.
CALIBRATED = {"nlsc", "roth-black"}


class Unmeasured(Exception):
    """The run lacks something that a claim needs."""


class Run:
    """The results that claims are measured on. It remembers what they rested on."""

    def __init__(self, denoising: Path, statistics: Path, convergence: Path) -> None:
        scores = read_csv(denoising)
        self._scores = scores[(scores["protocol"] == "8bit") & (scores["sigma"] == 25)]
        self._statistics = read_csv(statistics)
        self._chains = read_csv(convergence).set_index("model")
        self.unconverged: set[str] = set()
        self.calibrated: set[str] = set()

    def score(self, method: str, column: str = "psnr") -> float:
        values = self._scores.loc[self._scores["method"] == method, column]
        if values.empty:
            raise Unmeasured(f"the run has no scores of {method} under 8bit at σ = 25")
        self.calibrated |= CALIBRATED & {method}
        return float(values.mean())

    def kl(self, model: str, *statistics: str) -> np.ndarray:
        values = self._rows(model, statistics)["kl"].to_numpy(float)
        if np.isnan(values).any():
            raise Unmeasured(f"the chains of {model} gave no usable samples")
        if not self._chains.loc[model, "converged"]:
            self.unconverged.add(model)
        return values

    def inactive_filters(self, model: str) -> float:
        return float(self._rows(model, ["features"])["active"].eq(False).sum())

    def _rows(self, model: str, statistics: Sequence[str]) -> pd.DataFrame:
        table = self._statistics
        rows = table[(table["model"] == model) & (table["patches"] == "train-images")]
        if rows.empty:
            raise Unmeasured(f"the run has no model {model}")
        return rows[rows["statistic"].isin(statistics)]


Measure = Callable[[Run], float]


class Claim(NamedTuple):
    section: str
    text: str
    relation: Relation
    published: float
    tolerance: float
    measure: Measure

    def holds(self, measured: float) -> bool:
        # Rounded, so that a value exactly at the tolerance does not fail by floating-point error.
        excess = round(measured - self.published, 9)
        return {
            "within": abs(excess) <= self.tolerance,
            "at least": excess >= -self.tolerance,
            "below": excess < self.tolerance,
            "above": excess > -self.tolerance,
        }[self.relation]


def _score(method: str, column: str) -> Measure:
    return lambda run: run.score(method, column)


def _gain(method: str, over: str, column: str = "psnr") -> Measure:
    return lambda run: run.score(method, column) - run.score(over, column)


def _slowdown(method: str, against: str) -> Measure:
    # At equal Monte Carlo error, whose square falls in proportion to time.
    def cost(run: Run, name: str) -> float:
        return run.score(name, "cpu_seconds") * run.score(name, "mc_error") ** 2

    return lambda run: cost(run, method) / cost(run, against)


def _in_order(pairs: Sequence[tuple[str, str]]) -> Measure:
    return lambda run: sum(run.score(worse) < run.score(better) for worse, better in pairs)


def _largest_kl(model: str) -> Measure:
    return lambda run: run.kl(model, "features").max()


def _kl_ratio(model: str, over: str, *statistics: str) -> Measure:
    # The geometric mean gives each histogram the same say, whatever the size of its KL.
    return lambda run: np.exp(
        np.log(run.kl(model, *statistics)).mean() - np.log(run.kl(over, *statistics)).mean()
    )


def _inactive(model: str) -> Measure:
    return lambda run: run.inactive_filters(model)


def _table_claims() -> Iterator[Claim]:
    for method, (relation, *tolerances) in TABLE_1_TOLERANCES.items():
        measures = zip(("PSNR (dB)", "SSIM"), TABLE_1[method], tolerances, strict=True)
        for name, published, tolerance in measures:
            assert published is not None
            measure = _score(method, name[:4].lower())
            yield Claim("Table 1", f"{name} of {method}", relation, published, tolerance, measure)


_RANKED = list(combinations(sorted(TABLE_1_TOLERANCES, key=lambda name: TABLE_1[name][0]), 2))
_FIGURE_6 = ("random-filters", "derivatives", "conditional")

# fmt: off
CLAIMS = (
    Claim("3.1", f"Largest marginal KL of {FIXED}",
          "below", 0.01, 0, _largest_kl(FIXED)),
    Claim("3.3", f"Inactive filters of {CD}",
          "within", 3, 1, _inactive(CD)),
    *(Claim("3.3, 4", f"Inactive filters of {model}",
            "within", 0, 0, _inactive(model)) for model in (SMALL, MEDIUM, LARGE)),
    Claim("4.1", f"Marginal KL of {CD} over that of {SMALL}",
          "above", 1, 0, _kl_ratio(CD, SMALL, "features")),
    Claim("4.1", f"Largest marginal KL of {LARGE}",
          "below", 0.002, 0, _largest_kl(LARGE)),
    *(Claim("4.1", f"KL of {CD} over that of {model}, on the statistics of Figure 6",
            "at least", 10, 2, _kl_ratio(CD, model, *_FIGURE_6)) for model in (SMALL, LARGE)),
    Claim("4.1", f"Derivative KL of {SMALL} over that of {LARGE}",
          "above", 1, 0, _kl_ratio(SMALL, LARGE, "derivatives")),
    Claim("4.2", f"Gain from PCD potentials: {FIXED} minus {CD} (dB)",
          "at least", 0.15, 0.05, _gain(FIXED, CD)),
    Claim("4.2", f"Gain from the full procedure: {SMALL} minus {FIXED} (dB)",
          "at least", 0.08, 0.04, _gain(SMALL, FIXED)),
    Claim("4.2", f"Gain from larger filters: {MEDIUM} minus {SMALL} (dB)",
          "at least", 0.04, 0.03, _gain(MEDIUM, SMALL)),
    Claim("4.2", f"Gain from more filters: {LARGE} minus {MEDIUM} (dB)",
          "at least", 0.04, 0.03, _gain(LARGE, MEDIUM)),
    Claim("4.2", f"Gain over the 2010 model: {LARGE} minus {CD} (dB)",
          "at least", 0.3, 0.1, _gain(LARGE, CD)),
    Claim("4.2", f"Gain over Roth and Black: {LARGE} minus roth-black (dB)",
          "at least", 0.8, 0.15, _gain(LARGE, "roth-black")),
    Claim("4.2", f"Steps from {CD} to {LARGE} that raise PSNR",
          "within", 4, 0, _in_order(list(pairwise(MRFS)))),
    Claim("4.2", f"Competitive with BM3D: PSNR of {LARGE} minus bm3d (dB)",
          "at least", -0.09, 0.05, _gain(LARGE, "bm3d")),
    Claim("4.2", f"Competitive with BM3D: SSIM of {LARGE} minus bm3d",
          "at least", 0.002, 0.002, _gain(LARGE, "bm3d", "ssim")),
    Claim("4.2", f"Competitive with NLSC: PSNR of {LARGE} minus nlsc (dB)",
          "at least", -0.02, 0.1, _gain(LARGE, "nlsc")),
    Claim("4.2", f"Denoising CPU time of {SMALL} over that of {CD}",
          "within", 1, 0.5, _slowdown(SMALL, CD)),
    Claim("4.2", f"Denoising CPU time of {LARGE} over that of {SMALL}",
          "within", 4, 2, _slowdown(LARGE, SMALL)),
    *_table_claims(),
    # Three of the pairs are within 0.05 dB of each other in the paper.
    Claim("Table 1", "Pairs of the nine methods in the published order of PSNR",
          "within", len(_RANKED), 3, _in_order(_RANKED)),
)
# fmt: on


def judge(claim: Claim, run: Run, comparable: bool) -> dict[str, Any]:
    """Return the claim's `measured` value, its `verdict`, and a `note` that qualifies it."""
    run.unconverged.clear()
    run.calibrated.clear()
    try:
        measured = float(claim.measure(run))
    except Unmeasured as reason:
        return {"measured": np.nan, "verdict": "not measured", "note": str(reason)}
    if not comparable:
        verdict, note = "not comparable", "the run is not on the paper's images"
    elif run.unconverged:
        models = " and ".join(sorted(run.unconverged))
        verdict, note = "inconclusive", f"the chains of {models} have not converged"
    else:
        verdict, note = "holds" if claim.holds(measured) else "fails", ""
        if methods := " and ".join(sorted(run.calibrated)):
            note = f"not independent: we calibrated {methods} to the paper, on training images"
    return {"measured": measured, "verdict": verdict, "note": note}


def judge_claims(
    denoising: Path,
    statistics: Path,
    convergence: Path,
    claims: Path,
    comparable: bool,
    parts: Sequence[Path] = (),
) -> None:
    """Write claims.csv: the paper's claims, then the rows that other stages judged in `parts`.

    `comparable` says whether the run is on the paper's images.
    """
    run = Run(denoising, statistics, convergence)
    rows: list[dict[Any, Any]] = [
        {"claim": claim.text} | claim._asdict() | judge(claim, run, comparable) for claim in CLAIMS
    ]
    rows += [row for part in parts for row in read_csv(part).to_dict("records")]
    columns = "claim published measured tolerance verdict relation section note"
    write_csv(pd.DataFrame(rows)[columns.split()], claims)
