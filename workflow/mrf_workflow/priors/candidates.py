"""Train a candidate, and score it on the held-back crops."""

import time
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import mrf
from mrf.evaluation import noisy_image, psnr
from mrf.qualities import Quality
from mrf_workflow.shared.data.archives import read_images
from mrf_workflow.shared.reporting.sheets import write_csv
from mrf_workflow.shared.train import train_model


def try_candidate(
    crops: Path,
    model: Path,
    scores: Path,
    sigma: float,
    quality: Quality,
    threads: int,
    **more: Any,
) -> None:
    """Write one row a crop, under the protocol "float". `more` goes to `train_model`."""
    start = time.process_time()
    train_model(model=model, threads=threads, **more)
    training, prior, rows = time.process_time() - start, mrf.load(model), []
    parameters = sum(a.size for a in vars(prior).values() if isinstance(a, np.ndarray))
    for name, clean in read_images(crops).items():
        noisy, start = noisy_image(clean, name, sigma, "float"), time.process_time()
        mean = mrf.denoise(
            noisy, sigma, model=prior, data_range=255, quality=quality, threads=threads
        )
        rows.append(
            {"image": name, "psnr": psnr(clean, mean), "cpu_seconds": time.process_time() - start}
        )
    write_csv(pd.DataFrame(rows).assign(parameters=parameters, training_seconds=training), scores)
