"""Each model's held-out likelihood, image by image, on the scale of equation 1.18."""

import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import stats
from scipy.special import logsumexp

from baselines.densities.base import Array
from baselines.densities.pixels import marginal_entropy
from mrf_workflow.shared.data.archives import read_images
from mrf_workflow.shared.reporting.sheets import read_csv

#: From the firmest to the weakest.
EXACTNESS = ("exact", "estimate", "lower bound")


class Interval(NamedTuple):
    """A mean and its 95% interval, whose ends are NaN for a single image."""

    mean: float
    low: float
    high: float


@dataclass(frozen=True, eq=False)
class Result:
    """A model's mean log-density of a `unit`, "patch" or "pixel", on each test image.

    `scored` counts those units. All images share a standard `error` of so many nats. The
    multi-information of a unit's `pixels` is its log-density plus `offset`.
    """

    model: str
    unit: str
    nats: pd.Series
    scored: int
    pixels: int
    offset: float
    exactness: str = "exact"
    error: float = 0.0
    summary: dict[str, float] = field(default_factory=dict)

    @property
    def bits(self) -> pd.Series:
        """Each image's multi-information, in bits a pixel."""
        return (self.nats + self.offset) / self.pixels / math.log(2)

    def minus(self, other: Result) -> Interval:
        """Return the lead over `other` in bits a pixel, paired by image, with Student's t."""
        gaps = (self.bits - other.bits).dropna()
        shared = math.hypot(self.error / self.pixels, other.error / other.pixels) / math.log(2)
        reach = math.hypot(
            stats.t.ppf(0.975, len(gaps) - 1) * gaps.sem(), stats.norm.ppf(0.975) * shared
        )
        return Interval(gaps.mean(), gaps.mean() - reach, gaps.mean() + reach)


def patch_results(
    scores: Mapping[str, Path], marginals: Path, ensembles: Mapping[str, Sequence[str]]
) -> list[Result]:
    """Return the results of one data set's models, and of the equal mixtures in `ensembles`."""
    description = json.loads(marginals.read_bytes())
    pixels, images = description["pixels"], description["images"]
    offset = pixels * description["entropy"] + description["mean_term"]
    nats: dict[str, Array] = {}
    about: dict[str, dict[str, Any]] = {}
    for name, path in scores.items():
        with np.load(path) as arrays:
            nats[name], about[name] = arrays["nats"].astype(float), json.loads(str(arrays["about"]))
    for name, members in ensembles.items():
        nats[name] = logsumexp([nats[member] for member in members], axis=0) - np.log(len(members))
        about[name] = {
            "exactness": max((about[m]["exactness"] for m in members), key=EXACTNESS.index),
            "error": max(about[member]["error"] for member in members),
        }
    most = max(map(len, nats.values()))
    complete = [nats[name] for name in scores if len(nats[name]) == most]
    results = []
    for name, values in nats.items():
        exactness, error = about[name].pop("exactness"), about[name].pop("error")
        means = _by_image(values, images) if len(values) == most else _via(complete, values, images)
        results.append(
            Result(name, "patch", means, len(values), pixels, offset, exactness, error, about[name])
        )
    return results


def rate_results(rates: Sequence[Path], images: Path) -> list[Result]:
    """Return the results in CSV files of nats a pixel, all measured on the archive `images`."""
    entropy = marginal_entropy(np.concatenate([*read_images(images).values()], axis=None))
    defaults: dict[str, Any] = {"exactness": "exact", "error": 0.0}
    results = []
    for path in rates:
        for name, rows in read_csv(path).groupby("model", sort=False):
            nats, first = rows.set_index("image").nats, defaults | rows.iloc[0].to_dict()
            quality = first["exactness"], first["error"]
            results.append(
                Result(str(name), "pixel", nats, rows.pixels.sum(), 1, entropy, *quality)
            )
    return results


def _by_image(values: Array, images: Sequence[str]) -> pd.Series:
    """Return each image's mean. Patch i is from image i mod len(images)."""
    means = pd.Series(values).groupby(np.arange(len(values)) % len(images)).mean()
    return means.set_axis(list(images[: len(means)]))


def _via(complete: Sequence[Array], values: Array, images: Sequence[str]) -> pd.Series:
    """Estimate each image's mean over all patches, from the `values` of the first few.

    Patches differ far more than models do, so the most similar of the models that scored them all
    serves as a control variate.
    """
    control = min(complete, key=lambda whole: np.var(values - whole[: len(values)]))
    whole, gaps = _by_image(control, images), _by_image(values - control[: len(values)], images)
    # With fewer patches than images, the images that are left out still count for the control.
    return whole[gaps.index] + gaps + whole.mean() - whole[gaps.index].mean()
