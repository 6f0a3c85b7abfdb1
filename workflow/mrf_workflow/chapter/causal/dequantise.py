"""The continuous test pixels on which the MCGSM and the MRFs are both scored."""

from pathlib import Path

import numpy as np

from mrf_workflow.shared.data.archives import read_images, write_images


def dequantise(photographs: Path, dequantised: Path, seed: int) -> None:
    """Write the photographs in grey levels 0-255, plus U(−½, ½) noise."""
    rng = np.random.default_rng([seed, *b"dequantise"])
    images = read_images(photographs).items()
    write_images(
        dequantised, {name: grey + rng.uniform(-0.5, 0.5, grey.shape) for name, grey in images}
    )
