"""Score one density model on the test patches of one data set."""

import json
from pathlib import Path
from pkgutil import resolve_name

import numpy as np

from mrf_workflow.chapter.densities.cutting import read_patches


def score(
    model: Path,
    test: Path,
    scores: Path,
    model_class: str,
    size: int,
    test_patches: int,
    scored: int,
    seed: int,
) -> None:
    """Write the log-densities of the first `scored` test patches, and the model's summary."""
    density = resolve_name(model_class).load(model)
    points = read_patches(test, size, test_patches, seed).points[:scored]
    nats = density.log_density(points)
    if count := np.count_nonzero(~np.isfinite(nats)):
        raise FloatingPointError(f"{density.kind} gave {count} patches no finite log-density")
    about = {"exactness": density.exactness, "error": density.error()} | density.summary()
    np.savez(scores, nats=nats.astype(np.float32), about=json.dumps(about, default=float))
