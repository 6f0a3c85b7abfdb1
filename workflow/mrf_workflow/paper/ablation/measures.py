"""What the ablation measures of a model, other than its denoising."""

import json
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mrf.model import Field
from mrf.statistics import (
    INACTIVE_BELOW,
    GenericStatistics,
    activity,
    feature_kl,
)
from mrf_workflow.paper.ablation.variants import load_variant
from mrf_workflow.shared.statistics.convergence import contrast
from mrf_workflow.shared.statistics.histograms import TRAIN, natural_statistics, read_histograms
from mrf_workflow.shared.statistics.prior_samples import sample_model

#: The columns of each boundary's samples get this suffix.
SUFFIXES = {"toroidal": "", "fixed": "_fixed"}

# So many natural patches put the floor of the filters' KL far below what a variant reaches.
_PATCHES = 4000


def measure(
    model: Path,
    photographs: Path,
    patches: Path,
    natural: Path,
    measures: Path,
    chains: dict[str, dict[str, int]],
    seed: int,
    threads: int,
) -> None:
    """Describe the model's filters, and its samples from the `chains` of each boundary."""
    if (field := load_variant(model)) is None:
        measures.write_text("{}")
        return
    crops = np.load(patches, mmap_mode="r")[TRAIN, :_PATCHES]
    reference = natural_statistics(read_histograms(natural), TRAIN)
    found = describe_filters(field, crops)
    for boundary, schedule in chains.items():
        with TemporaryDirectory() as folder:
            samples = Path(folder, "samples.npz")
            arguments: dict[str, Any] = {"boundary": boundary, "size": crops.shape[-1]} | schedule
            sample_model(model, photographs, samples, seed=seed, threads=threads, **arguments)
            images = read_histograms(samples)["images"]
        if np.isfinite(images).all():
            sampled, suffix = GenericStatistics.of(images), SUFFIXES[boundary]
            found[f"kl{suffix}"] = float(np.hstack(reference.kl(sampled)).mean())
            found[f"feature_kl{suffix}"] = float(feature_kl(field, crops, images).max())
            found[f"contrast{suffix}"] = contrast(sampled.derivatives, reference.derivatives)
    measures.write_text(json.dumps(found))


def describe_filters(field: Field, natural: NDArray[Any]) -> dict[str, float]:
    """Return the measures of sections 3.3 and 3.4: decay, dispersion and redundancy."""
    norms = np.linalg.norm(field.filters, axis=(1, 2))
    return {
        "inactive": int((activity(field, natural) < INACTIVE_BELOW).sum()),
        "norm_ratio": float(norms.max() / norms.min().clip(min=1e-12)),
        "distinct": distinct_filters(field.filters),
    }


def distinct_filters(filters: NDArray[np.float64]) -> float:
    """Return how many different patterns the filters amount to: all if orthogonal, 1 if alike.

    It is the participation ratio of the eigenvalues of their Gram matrix at unit norm.
    """
    rows = filters.reshape(len(filters), -1)
    rows = rows / np.linalg.norm(rows, axis=1, keepdims=True).clip(min=1e-12)
    gram = rows @ rows.T
    return float(gram.trace() ** 2 / (gram**2).sum())
