"""Run a denoiser over one job's share of the noisy images."""

import json
import logging
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mrf_workflow.shared.data.archives import read_images, write_images

#: Takes a noisy image, and returns its estimate with whatever else is worth recording.
Denoiser = Callable[[NDArray[np.float64]], tuple[NDArray[Any], dict[str, Any]]]


def denoise_batch(
    denoiser: Denoiser, noisy: Path, images: list[str], restored: Path, record: Path, warm_up: bool
) -> None:
    """Write the estimates to `restored`, and the time that each took to `record`."""
    estimates = {}
    rows: list[dict[str, Any]] = []
    for name, image in read_images(noisy, images).items():
        if warm_up and not rows:
            # Compiling and loading code is no part of the first image's time.
            denoiser(image[:32, :32].astype(float))
        wall, cpu = time.perf_counter(), time.process_time()
        estimate, details = denoiser(image.astype(float))
        times = {"seconds": time.perf_counter() - wall, "cpu_seconds": time.process_time() - cpu}
        estimates[name] = estimate.astype(np.float32)
        rows.append({"image": name} | times | details)
        logging.getLogger(__name__).info("%s", rows[-1])
    write_images(restored, estimates)
    record.write_text(json.dumps(rows))
