"""The methods side by side on each test image."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mrf_workflow.shared.data.archives import read_images
from mrf_workflow.shared.data.photographs import centre
from mrf_workflow.shared.reporting.sheets import read_csv

CLOSE_UP_SIZE = 80


def psnr_table(scores: Path, protocol: str, sigma: float) -> pd.DataFrame:
    """Return the PSNR of each image (rows) under each method, both in the order of the run."""
    frame = read_csv(scores)
    frame = frame[(frame["protocol"] == protocol) & np.isclose(frame["sigma"], sigma)]
    table = frame.pivot(index="image", columns="method", values="psnr")
    return table.loc[frame["image"].unique(), frame["method"].unique()]


def close_up(archive: Path, image: str) -> NDArray[Any]:
    """Return the centre of an image in the archive, in 8 bits."""
    pixels = read_images(archive, [image])[image]
    return centre(pixels, CLOSE_UP_SIZE).clip(0, 255).round().astype(np.uint8)
