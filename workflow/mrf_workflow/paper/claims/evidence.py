"""The results of a run, as the estimates that claims are judged on."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mrf.evaluation.intervals import Estimate, paired_gap, reflected
from mrf.statistics import INACTIVE_BELOW, GenericStatistics, kl_divergence
from mrf_workflow.paper.ablation import tables
from mrf_workflow.paper.published import SIGMA
from mrf_workflow.shared.reporting.sheets import read_csv
from mrf_workflow.shared.statistics.convergence import diagnose
from mrf_workflow.shared.statistics.histograms import TRAIN, natural_statistics, read_histograms

#: The places in `GenericStatistics.kl`, once its parts are joined.
FIGURE_6, DERIVATIVES = slice(None), slice(4, 7)

_RESAMPLES = 400


class Unmeasured(Exception):
    """The run lacks something that a claim needs."""


class Evidence:
    """The files that claims are measured on. It notes in `unconverged` what they rested on."""

    def __init__(
        self,
        denoising: Path,
        natural: Path | None,
        histograms: Mapping[str, Path],
        experiments: Mapping[str, Path | None],
    ) -> None:
        scores = read_csv(denoising).set_index("image")
        self._scores = scores[(scores["protocol"] == "8bit") & (scores["sigma"] == SIGMA)]
        self._natural = read_histograms(natural) if natural else {}
        self._models = {name: read_histograms(path) for name, path in histograms.items()}
        self._tables = {name: read_csv(path) for name, path in experiments.items() if path}
        self._divergences = cache(self._resampled_divergences)
        self.unconverged: set[str] = set()

    def level(self, method: str, column: str) -> Estimate:
        """A mean score. The paper's is of the same images, so resampling them does not apply."""
        mean = float(self._image_scores(method, column).mean())
        return Estimate(mean, mean, mean)

    def gain(self, method: str, over: str, column: str = "psnr") -> Estimate:
        """The difference of two methods, paired by image."""
        return paired_gap(self._image_scores(method, column) - self._image_scores(over, column))

    def largest_kl(self, model: str) -> Estimate:
        """The largest KL divergence among a model's own filters."""
        value, low, high = reflected(self._kl(model)[0].max(axis=1))
        return Estimate(value, max(low, 0), max(high, value))

    def kl_ratio(self, model: str, over: str, statistics: slice | None) -> Estimate:
        """The ratio of two models' KL, on some generic statistics or else on their own filters.

        The geometric mean gives each histogram the same say, whatever the size of its KL.
        """
        own, other = (
            np.log(generic[:, statistics] if statistics else features).mean(axis=1)
            for features, generic in map(self._kl, (model, over))
        )
        return Estimate(*np.exp(reflected(own - other)))

    def inactive_filters(self, model: str) -> Estimate:
        count = int((self._model(model)["activity"] < INACTIVE_BELOW).sum())
        return Estimate(count, count, count)

    def change(self, experiment: str, variant: str, control: str, column: str) -> Estimate:
        """The difference of two variants, over seeds and images."""
        return tables.change(self._variants(experiment, variant, control), variant, control, column)

    def ratio(self, experiment: str, variant: str, control: str, column: str) -> Estimate:
        """The ratio of two variants, over seeds."""
        return tables.ratio(self._variants(experiment, variant, control), variant, control, column)

    def border_memory(self) -> Estimate:
        """How much more of its start a sample keeps with a fixed border, at the second margin."""
        table = self._table("border")
        row = table[table.boundary == "difference"].iloc[1]
        return Estimate(row.correlation, row.low, row.high)

    def _image_scores(self, method: str, column: str) -> pd.Series:
        values = self._scores.loc[self._scores["method"] == method, column]
        if values.empty:
            raise Unmeasured(f"the run has no scores of {method} under 8bit at σ = {SIGMA}")
        return values

    def _table(self, name: str) -> pd.DataFrame:
        if name not in self._tables:
            raise Unmeasured(f"the run has no table {name}")
        return self._tables[name]

    def _variants(self, experiment: str, *variants: str) -> pd.DataFrame:
        table = self._table(experiment)
        for variant in variants:
            if variant not in set(table.variant):
                raise Unmeasured(f"{experiment} has no variant {variant}")
        return table

    def _model(self, name: str) -> dict[str, NDArray[Any]]:
        if name not in self._models:
            raise Unmeasured(f"the run has no model {name}")
        return self._models[name]

    def _kl(self, name: str) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        model = self._model(name)
        if not model["features"].any():
            raise Unmeasured(f"the chains of {name} gave no usable samples")
        if not diagnose(model, self._natural)["converged"]:
            self.unconverged.add(name)
        return self._divergences(name)

    def _resampled_divergences(self, name: str) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """Return the KL of own filters and of generic statistics: as found, and then resampled."""
        model, natural = self._models[name], natural_statistics(self._natural, TRAIN)
        blocks = {key: model[key].sum(axis=0) for key in ("features", *GenericStatistics._fields)}
        count, rng = len(blocks["features"]), np.random.default_rng(list(name.encode()))
        features, generic = [], []
        for times in [np.ones(count), *rng.multinomial(count, [1 / count] * count, _RESAMPLES)]:
            own, *others = (np.tensordot(times, counts, 1) for counts in blocks.values())
            features.append(kl_divergence(model["natural_features"][TRAIN], own))
            generic.append(np.hstack(natural.kl(GenericStatistics(*others))))
        return np.array(features), np.array(generic)
