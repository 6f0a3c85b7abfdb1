"""Pool a model's groups of chains, and diagnose them together."""

from pathlib import Path

import numpy as np

from mrf.sampling.diagnostics import effective_size, split_rhat


def pool_samples(groups: list[Path], samples: Path) -> None:
    """Write the draws of all the groups side by side."""
    parts = []
    for path in groups:
        with np.load(path) as part:
            parts.append(dict(part))
    images, energies = (np.hstack([part[key] for part in parts]) for key in ("images", "energies"))
    boundary = parts[0]["boundary"]
    # Chains with different borders have different targets, and R-hat assumes a single one.
    comparable = boundary != "fixed"
    np.savez(
        samples,
        images=images,
        energies=energies,
        boundary=boundary,
        size=parts[0]["size"],
        rhat=split_rhat(energies) if comparable else np.nan,
        effective_size=effective_size(energies) if comparable else np.nan,
    )
