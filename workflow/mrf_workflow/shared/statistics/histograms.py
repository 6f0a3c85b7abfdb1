"""Histograms of fresh natural patches and of each model's samples."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

import mrf
from mrf.errors import InputError
from mrf.images import random_patches
from mrf.statistics import GenericStatistics, activity, feature_histograms
from mrf_workflow.shared.data.archives import read_images

#: The sets of natural patches. The last is a second draw from the training photographs. It takes
#: the place of a perfect model's samples, and so gives the floor of each KL divergence.
TRAIN, TEST, FLOOR = range(3)
#: Chains are independent, so resampling these sets of them gives a divergence's interval.
BLOCKS = 16


def measure_natural(
    train: Path, test: Path, patches: Path, histograms: Path, count: int, size: int, seed: int
) -> None:
    """Write the three sets of patches, and their generic histograms with a leading axis of sets."""
    # A stream of its own, so that no seed can repeat the patches that trained the models.
    rng = np.random.default_rng([seed, *b"fresh"])
    try:
        sets = [
            random_patches(list(read_images(photographs).values()), size, count, rng)
            for photographs in (train, test, train)
        ]
    except InputError as error:
        raise InputError(f"{error}: lower statistics.size in the config") from error
    np.save(patches, sets)
    np.savez(histograms, **_stacked([GenericStatistics.of(images)._asdict() for images in sets]))


def measure_model(model: Path | str, samples: Path, patches: Path, histograms: Path) -> None:
    """Write the histograms of the model's samples, and those of its filters on natural patches.

    Those of the samples have two leading axes, which tell how far they can be trusted: the early
    and late draws, and `BLOCKS` sets of chains. All are zero if a sample is not finite.
    """
    field, natural = mrf.load(model), np.load(patches)
    with np.load(samples) as archive:
        chains = dict(archive)
    images = chains.pop("images")
    usable, blocks = np.isfinite(images).all(), min(BLOCKS, images.shape[1])

    def measure(part: NDArray[Any]) -> dict[str, NDArray[Any]]:
        part = part if usable else np.zeros_like(part)
        counts = GenericStatistics.of(part)._asdict() | {
            "features": feature_histograms(field, part)
        }
        return {name: usable * values for name, values in counts.items()}

    sampled = _stacked(
        [
            _stacked([measure(part) for part in np.array_split(period, blocks, axis=1)])
            for period in np.array_split(images, 2)
        ]
    )
    np.savez_compressed(
        histograms,
        natural_features=[feature_histograms(field, images) for images in natural],
        activity=activity(field, natural[TRAIN]),
        **sampled,
        **chains,
    )


def read_histograms(path: Path) -> dict[str, NDArray[Any]]:
    """Return the arrays that `measure_natural` or `measure_model` wrote."""
    with np.load(path) as archive:
        return dict(archive)


def natural_statistics(natural: dict[str, NDArray[Any]], patches: int) -> GenericStatistics:
    """Return the generic histograms of one set of natural patches."""
    return GenericStatistics(*(natural[name][patches] for name in GenericStatistics._fields))


def sampled_statistics(model: dict[str, NDArray[Any]]) -> GenericStatistics:
    """Return the generic histograms of all of a model's samples."""
    return GenericStatistics(*(model[name].sum(axis=(0, 1)) for name in GenericStatistics._fields))


def _stacked(parts: list[dict[str, NDArray[Any]]]) -> dict[str, Any]:
    return {name: np.array([part[name] for part in parts]) for name in parts[0]}
