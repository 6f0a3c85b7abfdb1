"""The 68 test photographs, and the scores of one restoration of them."""

from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from numpy.typing import NDArray

import mrf
from mrf.evaluation import coverage, psnr
from mrf_workflow.shared.data.archives import read_images
from mrf_workflow.shared.data.fetch import fetch_bsds300
from mrf_workflow.shared.data.photographs import collect_bsds300
from mrf_workflow.shared.planning.photographs import find_photographs


@cache
def photographs() -> dict[str, NDArray[np.uint8]]:
    """Return them in grey, from MRF_DATA or a download."""
    files = find_photographs("test", {"source": "bsds300"}).files
    with TemporaryDirectory() as folder:
        archive, grey = Path(folder, "bsds300.zip"), Path(folder, "grey.npz")
        fetch_bsds300(archive, download=True)
        collect_bsds300(archive, grey, files, crop=None, colour=False)
        return read_images(grey)


def scores(clean: NDArray[Any], result: mrf.Posterior) -> dict[str, Any]:
    """Return what the checks need of a posterior."""
    return {
        "psnr": psnr(clean, result.mean),
        "std": result.std.mean(dtype=float),
        "coverage": coverage(clean, result.mean, result.std),
        "sweeps": result.sweeps,
        "converged": result.converged,
    }
