"""What the chapter's text claims about its models, and the verdicts.

The chapter prints no likelihoods, so all claims but one are about which of two models is better.
"""

from collections.abc import Mapping
from typing import Any

from mrf_workflow.chapter.densities.results import Result

#: The chapter's data set.
DATASET = "vanhateren"

#: The Lp-spherical model's exponent is "approximately" this. The tolerance is ours.
EXPONENT, EXPONENT_TOLERANCE = 1.3, 0.1

#: The section that says so, the better model, and the worse one.
ORDERINGS = (
    ("1.3", "ica", "pca"),
    ("1.3", "gsm", "pca"),
    ("1.3", "l2", "ica"),
    ("1.3", "lp", "l2"),
    ("1.3", "oica", "ica"),
    ("1.3", "isa", "ica"),
    ("1.3.1", "hica", "ica"),
    ("1.3.1", "pot", "lp"),
    ("1.3.1", "mog", "lp"),
    ("1.3", "mogsm", "gsm"),
    ("1.3", "mogsm", "mog"),
    ("1.3.1", "mcgsm-rate", "mogsm"),
    ("1.3", "mcgsm-multiscale-rate", "mcgsm-rate"),
)


def judge(results: Mapping[str, Result], dataset: str) -> list[dict[str, Any]]:
    """Return rows of claims.csv, from the `results` on one data set by their models' names."""
    claims = [
        {"claim": f"Multi-information of {better} minus {worse} (bits a pixel)", "section": section}
        | {"relation": "above", "published": 0, "tolerance": 0}
        | (_lacking(results, better, worse) or _ordering(results[better], results[worse]))
        for section, better, worse in ORDERINGS
    ]
    claims.append(
        {"claim": "The exponent p of lp", "section": "1.3"}
        | {"relation": "within", "published": EXPONENT, "tolerance": EXPONENT_TOLERANCE}
        | (_lacking(results, "lp") or _exponent(results["lp"]))
    )
    for claim in claims:
        claim |= {"section": f"Chapter {claim['section']}", "basis": "independent", "counted": True}
        if dataset != DATASET and claim["verdict"] != "not measured":
            claim |= {"verdict": "not comparable", "note": f"measured on {dataset}, not {DATASET}"}
    return claims


def _verdict(measured: float | None, verdict: str, note: str = "") -> dict[str, Any]:
    return {"measured": measured, "verdict": verdict, "note": note}


def _lacking(results: Mapping[str, Result], *names: str) -> dict[str, Any] | None:
    absent = " or ".join(name for name in names if name not in results)
    return _verdict(None, "not measured", f"the run has no density {absent}") if absent else None


def _ordering(better: Result, worse: Result) -> dict[str, Any]:
    lead = better.minus(worse)
    if not (lead.low > 0 or lead.high < 0):
        return _verdict(lead.mean, "inconclusive", "the 95% interval over images includes 0")
    if (behind := worse if lead.mean > 0 else better).exactness == "lower bound":
        return _verdict(lead.mean, "inconclusive", f"{behind.model} has only a lower bound")
    return _verdict(lead.mean, "holds" if lead.mean > 0 else "fails")


def _exponent(result: Result) -> dict[str, Any]:
    if (exponent := result.summary.get("p")) is None:
        return _verdict(None, "not measured", f"{result.model} is not of kind lp")
    return _verdict(
        exponent, "holds" if abs(exponent - EXPONENT) <= EXPONENT_TOLERANCE else "fails"
    )
