"""Colour for methods that know only grey."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import numpy as np
from numpy.typing import NDArray


def channel_by_channel(method: Callable[..., NDArray[Any]]) -> Callable[..., NDArray[Any]]:
    """Return a method that restores R, G and B apart, and a grey image as `method` does."""

    @wraps(method)
    def restore(observed: NDArray[Any], *arguments: Any, **keywords: Any) -> NDArray[Any]:
        planes = np.moveaxis(np.atleast_3d(observed), 2, 0)
        restored = [method(plane, *arguments, **keywords) for plane in planes]
        return np.dstack(restored) if observed.ndim == 3 else restored[0]

    return restore
