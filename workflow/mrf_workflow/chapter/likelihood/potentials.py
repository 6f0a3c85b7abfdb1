"""The unnormalised part of one model's rate, on the pixels that the MCGSM is scored on."""

from pathlib import Path

import numpy as np
import pandas as pd

import mrf
from mrf.likelihood.rates import log_potential_rate
from mrf_workflow.chapter.causal.rates import MARGIN
from mrf_workflow.shared.data.archives import read_images
from mrf_workflow.shared.reporting.sheets import write_csv


def sum_potentials(model: Path | str, images: Path, rates: Path, name: str, threads: int) -> None:
    """Write each image's log-potential, in nats a pixel."""
    field = mrf.load(model)
    rows = [
        {
            "model": name,
            "image": label,
            "pixels": np.subtract(image.shape, 2 * MARGIN).prod(),
            "nats": log_potential_rate(field, image, MARGIN, threads),
        }
        for label, image in read_images(images).items()
    ]
    write_csv(pd.DataFrame(rows), rates)
