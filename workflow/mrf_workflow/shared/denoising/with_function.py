"""Denoise with a baseline, or with any function named as module:function."""

import json
import sys
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mrf.errors import InputError
from mrf_workflow.shared.denoising.batch import denoise_batch


def denoise(
    noisy: Path,
    restored: Path,
    record: Path,
    images: list[str],
    sigma: float,
    function: str,
    coefficients: Path | None = None,
    dictionary: Path | None = None,
    calibration: Path | None = None,
    options: dict[str, Any] | None = None,
) -> None:
    """Call `function(noisy, sigma)` on each of `images`, in float grey levels 0-255.

    A baseline also gets its files, and the `options` that are given or that `calibration` chose.
    """
    sys.path.append(str(Path.cwd()))
    try:
        method = resolve_name(function)
    except (ImportError, AttributeError) as error:
        raise InputError(
            f"cannot load the denoiser {function} ({error}): correct its name in the config, "
            "or install what it needs"
        ) from error
    keywords = json.loads(calibration.read_bytes()) if calibration else dict(options or {})
    if coefficients:
        keywords["coefficients"] = coefficients
    if dictionary:
        keywords["dictionary"] = np.load(dictionary)

    def denoiser(image: NDArray[np.float64]) -> tuple[NDArray[Any], dict[str, Any]]:
        estimate = np.asarray(method(image, sigma, **keywords))
        if estimate.shape != image.shape:
            raise InputError(
                f"{function} must return an array of the noisy image's shape, {image.shape}, "
                f"but returned one of shape {estimate.shape}"
            )
        if count := np.count_nonzero(~np.isfinite(estimate)):
            raise InputError(f"{function} returned {count} NaN or infinite pixels")
        return estimate, {}

    warm_up = function.startswith("baselines.")
    denoise_batch(denoiser, noisy, images, restored, record, warm_up)
