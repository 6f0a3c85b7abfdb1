"""The blur kernels that a task may name."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mrf.evaluation import damage

BUILT_IN = {"gaussian": damage.gaussian_kernel, "motion": damage.motion_kernel}


def read_kernels(source: Path | str | None) -> list[NDArray[Any] | None]:
    """Return Levin's eight from their file, a user's one from its own, or a built-in one."""
    if not isinstance(source, Path):
        return [BUILT_IN[source]() if source else None]
    if source.suffix == ".mat":
        return [*read_levin(source)]
    return [read_own(source)]


def read_levin(path: Path) -> list[NDArray[Any]]:
    """Return the kernels of Levin et al. (2009), as convolutions."""
    import h5py

    with h5py.File(path) as file:
        return [file[each][()].T[::-1, ::-1] for each in file["kernels"][()].flat]


def read_own(path: Path) -> NDArray[Any]:
    """Read a kernel as `mrf deblur` does, and give it odd sides, so that it has a centre."""
    from mrf.images.kernels import read_taps
    from mrf.restoration.kernels import read_kernel

    taps = read_kernel(read_taps(path))
    return np.pad(taps, [(1 - side % 2, 0) for side in taps.shape])
