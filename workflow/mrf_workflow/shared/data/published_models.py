"""Read the numbers in other people's source files, and save them as our models. None is run."""

import re
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from mrf.model import FieldOfExperts
from mrf.model.experts.field import STANDARD_VARIANCES
from mrf_workflow.shared.data.sources import GAO_ROTH, SCHMIDT


def convert(source: Path, model: Path, name: str) -> None:
    """Save the published model of this `name`, whose verified file is `source`."""
    read = {SCHMIDT: read_schmidt, GAO_ROTH: read_gao_roth}[name]
    read(source.read_text(encoding="utf-8")).save(model)


def read_schmidt(matlab: str) -> FieldOfExperts:
    """Return the model of 2010. It was trained with fixed borders, and is sampled so."""
    (columns,) = re.findall(r"J = \[(.*?)\]", matlab)
    # Each column is a convolution kernel in column-major order. Our filters are correlations.
    filters = _numbers(columns).reshape(3, 3, -1).T[:, ::-1, ::-1]
    weights = [_numbers(row) for row in re.findall(r"\.weights = \[(.*?)\]", matlab)]
    return FieldOfExperts(_centred(filters), STANDARD_VARIANCES, weights, {"boundary": "fixed"})


def read_gao_roth(cpp: str) -> FieldOfExperts:
    """Return the paper's 5×5 filters, with equal weights that only hold the potentials' place."""
    filters = _numbers(cpp).reshape(-1, 5, 5)
    weights = np.ones((len(filters), STANDARD_VARIANCES.size))
    return FieldOfExperts(_centred(filters), STANDARD_VARIANCES, weights)


def _numbers(text: str) -> NDArray[np.float64]:
    return np.array(re.findall(r"-?\d\.\d+e[-+]\d+", text), float)


def _centred(filters: NDArray[np.float64]) -> NDArray[np.float64]:
    """Undo the rounding that left the printed filters' means not quite zero."""
    return filters - filters.mean(axis=(1, 2), keepdims=True)
