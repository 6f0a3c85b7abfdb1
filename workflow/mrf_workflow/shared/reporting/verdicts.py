"""The rule by which an interval bears out a claim, and the form of claims.csv."""

from typing import Literal

import numpy as np

from mrf.evaluation.intervals import Estimate

Relation = Literal["within", "at least", "below", "above"]

COLUMNS = [
    *("claim", "published", "measured", "tolerance", "verdict", "relation", "section", "note"),
    *("low", "high", "basis", "counted", "finding"),
]


def verdict(estimate: Estimate, relation: Relation, published: float, tolerance: float) -> str:
    """Return "holds" if all the interval meets the claim, and "fails" if none of it does."""
    # Rounded, so that a value exactly at the tolerance does not fail by floating-point error.
    low, high = np.round(np.subtract(estimate[1:], published), 9)
    holds, fails = {
        "within": (low >= -tolerance and high <= tolerance, high < -tolerance or low > tolerance),
        "at least": (low >= -tolerance, high < -tolerance),
        "below": (high < tolerance, low >= tolerance),
        "above": (low > -tolerance, high <= -tolerance),
    }[relation]
    return "holds" if holds else "fails" if fails else "inconclusive"
