"""Settings that give a good prior for restoration in about a minute on two cores."""

from typing import Any

from mrf.model.base import Field
from mrf.model.gates.field import GatedField

_GATED = {"patch_size": 32, "mirror": True}


def quick_settings(start: Field | None = None) -> dict[str, Any]:
    """Return keywords of `mrf.train` for a small gated field, or for adapting the model `start`.

    Examples
    --------
    >>> quick_settings()["states"]
    64
    """
    if start is None:
        shape = {"size": 8, "stride": 4, "count": 64, "states": 64}
        return _GATED | shape | {"updates": 3000, "settling": 0.2, "filter_rate": 0.04}
    if not isinstance(start, GatedField):
        return {"size": start.size, "count": start.count, "updates": 2000}
    shape = {
        "size": start.size,
        "stride": start.stride,
        "count": start.count,
        "states": start.states,
    }
    side = max(32 // start.stride * start.stride, 3 * start.size)
    course = {"updates": 1000, "settling": 0.1, "filter_rate": 0.01, "keep_states": True}
    return _GATED | shape | course | {"patch_size": side}
