"""Records whose fields are checked against their types and stated limits."""

from dataclasses import dataclass, field, fields
from typing import Any, Literal, get_args, get_origin

import numpy as np

from mrf.errors import InputError


def setting(default: Any, *limits: float, gated: bool = True) -> Any:
    """Declare a field, with its least and greatest value, and whether gated fields have it."""
    return field(default=default, metadata={"limits": limits, "gated": gated})


@dataclass(frozen=True)
class Record:
    def __post_init__(self) -> None:
        for each in fields(self):
            name, kind = each.name, each.type
            if isinstance(value := getattr(self, name), np.generic):
                object.__setattr__(self, name, value := value.item())
            if get_origin(kind) is Literal:
                if value not in get_args(kind):
                    choices = ", ".join(get_args(kind))
                    raise InputError(f"{name} must be one of {choices}, not {value!r}")
                continue
            assert isinstance(kind, type)
            if not isinstance(value, (int, float) if kind is float else kind):
                raise InputError(f"{name} must be of type {kind.__name__}, not {value!r}")
            if (limits := each.metadata.get("limits")) and not limits[0] <= value <= limits[1]:
                raise InputError(
                    f"{name} must lie between {limits[0]} and {limits[1]}, not {value}"
                )
