"""Bicubic upscaling from Pillow, and demosaicing from the package colour-demosaicing."""

import warnings
from importlib import import_module
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from baselines.restorers.channels import channel_by_channel


def unchanged(observed: NDArray[Any]) -> NDArray[Any]:
    """Do nothing, which shows how much there is to gain."""
    return observed


@channel_by_channel
def bicubic(observed: NDArray[Any], factor: int) -> NDArray[Any]:
    """Enlarge with Keys's cubic."""
    height, width = observed.shape
    picture = Image.fromarray(observed.astype(np.float32))
    return np.asarray(picture.resize((factor * width, factor * height), Image.Resampling.BICUBIC))


def malvar(observed: NDArray[Any], pattern: str) -> NDArray[Any]:
    """Demosaic with the linear filters of Malvar, He and Cutler (2004)."""
    return _demosaic("Malvar2004", observed, pattern)


def menon(observed: NDArray[Any], pattern: str) -> NDArray[Any]:
    """Demosaic by the directional filtering of Menon, Andriani and Calvagno (2007)."""
    return _demosaic("Menon2007", observed, pattern)


def _demosaic(name: str, mosaic: NDArray[Any], pattern: str) -> NDArray[Any]:
    # On import, the package warns of SciPy's old module names and of its own optional parts.
    with warnings.catch_warnings(action="ignore"):
        method = getattr(import_module("colour_demosaicing"), f"demosaicing_CFA_Bayer_{name}")
    # The package's own mirroring repeats the last pixel, and so breaks the pattern at the border.
    margin = 4
    restored = method(np.pad(mosaic, margin, "reflect"), pattern)
    return restored[margin:-margin, margin:-margin]
