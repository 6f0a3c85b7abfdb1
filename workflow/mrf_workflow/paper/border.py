"""Section 3.2: how much of a fixed border is left in the interior of a sample."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

import mrf
from mrf.evaluation.intervals import PERCENTILES, Estimate
from mrf.model.batches import Boundary
from mrf_workflow.shared.reporting.sheets import write_csv
from mrf_workflow.shared.reporting.typeset import gap_text, write_tables
from mrf_workflow.shared.statistics.prior_samples import starting_patches

BOUNDARIES: tuple[Boundary, Boundary] = ("fixed", "toroidal")
#: The shares of the side that are discarded at each edge.
_MARGINS = (0.1, 0.2, 0.3, 0.4)
_RESAMPLES = 2000


def sample_boundaries(
    model: Path,
    photographs: Path,
    samples: Path,
    size: int,
    chains: int,
    sweeps: int,
    seed: int,
    threads: int,
) -> None:
    """Run chains from the same natural patches with a fixed border and on a torus."""
    field = mrf.load(model)
    size -= size % field.stride
    starts = starting_patches(photographs, size, chains, seed)
    ends: dict[str, Any] = {
        boundary: mrf.sample(
            field,
            (size, size),
            chains,
            boundary=boundary,
            start=starts,
            sweeps=sweeps,
            seed=seed,
            threads=threads,
        )
        for boundary in BOUNDARIES
    }
    np.savez(samples, starts=starts, border=field.size - 1, **ends)


def log_contrast(images: NDArray[Any], margin: int = 0) -> NDArray[np.float64]:
    """Return the log of each image's mean absolute derivative, inside a margin."""
    inner = images[:, margin : images.shape[1] - margin, margin : images.shape[2] - margin]
    steps = sum(np.abs(np.diff(inner, axis=axis)).mean(axis=(1, 2)) for axis in (1, 2))
    return np.log(steps / 2 + 0.01, dtype=float)


def memory(starts: NDArray[Any], ends: list[NDArray[Any]], margin: int) -> list[Estimate]:
    """Return each set of ends' correlation with the starts' contrast, and then their difference."""
    count, rng = len(starts), np.random.default_rng(0)
    picks = np.vstack([np.arange(count), rng.integers(count, size=(_RESAMPLES, count))])

    def standardised(values: NDArray[np.float64]) -> NDArray[np.float64]:
        centred = values[picks] - values[picks].mean(axis=1, keepdims=True)
        return centred / np.linalg.norm(centred, axis=1, keepdims=True).clip(min=1e-12)

    first = standardised(log_contrast(starts))
    one, other = (np.vecdot(first, standardised(log_contrast(end, margin))) for end in ends)
    return [
        Estimate(values[0], *np.percentile(values[1:], PERCENTILES))
        for values in (one, other, one - other)
    ]


def tabulate(samples: Path, csv: Path, md: Path, tex: Path, model: str, note: str) -> None:
    """Write how well a sample's interior remembers its start, for several margins."""
    with np.load(samples) as archive:
        starts, ends = archive["starts"], [archive[boundary] for boundary in BOUNDARIES]
    side, names = starts.shape[1], (*BOUNDARIES, "difference")
    found = {round(side * share): memory(starts, ends, round(side * share)) for share in _MARGINS}
    rows = [
        {"margin": margin, "boundary": name, "correlation": value, "low": low, "high": high}
        for margin, estimates in found.items()
        for name, (value, low, high) in zip(names, estimates, strict=True)
    ]
    write_csv(pd.DataFrame(rows).assign(note=note), csv)
    header = ["Pixels discarded at each edge", "Fixed border", "Torus", "Difference"]
    cells = [[str(margin), *(gap_text(*each) for each in row)] for margin, row in found.items()]
    caption = (
        f"{note} The correlation between the log contrast of a chain's starting patch and that of "
        f"the interior of its last sample, over {len(starts)} chains of {model} at {side}×{side}. "
        "A sample that has forgotten its start gives 0. In brackets: the 95% interval from "
        "resampling the chains."
    )
    write_tables(md, tex, [(header, cells, caption)])
