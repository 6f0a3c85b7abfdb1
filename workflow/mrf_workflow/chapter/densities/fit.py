"""Fit one density model to the training patches of one data set."""

import inspect
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import numpy as np

from mrf.errors import InputError
from mrf_workflow.chapter.densities.cutting import read_patches


def fit(
    train: Path,
    validation: Path,
    model: Path,
    model_class: str,
    size: int,
    patches: int,
    seed: int,
    settings: dict[str, Any],
) -> None:
    """Fit `model_class`. If it takes `validation`, it gets patches of the held-back images."""
    cls = resolve_name(model_class)
    keywords = list(inspect.signature(cls.fit).parameters)[2:]
    known = [keyword for keyword in keywords if keyword != "validation"]
    if unknown := [key for key in settings if key not in known]:
        raise InputError(
            f"the density model {cls.kind} has no setting {unknown[0]!r}. It takes "
            + ", ".join(["kind", "patches", "scored", "seed", *known])
        )
    if "validation" in keywords:
        count = min(patches // 5, 100_000)
        settings = settings | {"validation": read_patches(validation, size, count, seed).points}
    points = read_patches(train, size, patches, seed).points
    cls.fit(points, np.random.default_rng(seed), **settings).save(model)
