"""The physical size of a pixel."""

import math
from typing import NamedTuple

METRES_AN_INCH = 0.0254

_METRES = {
    **dict.fromkeys(["µm", "μm", "um", "micron", "microns", "micrometer"], 1e-6),
    **{"Å": 1e-10, "nm": 1e-9, "mm": 1e-3, "cm": 1e-2, "m": 1.0},
    **dict.fromkeys(["in", "inch"], METRES_AN_INCH),
}


class Resolution(NamedTuple):
    """Pixels to a unit of length, across and down. Without a unit, only their ratio counts."""

    x: float
    y: float
    unit: str | None

    def per(self, unit: str) -> tuple[float, float] | None:
        """Return the pixels to another unit, or None if this one is unknown."""
        if self.unit not in _METRES:
            return None
        factor = _METRES[unit] / _METRES[self.unit]
        return self.x * factor, self.y * factor


def stated_resolution(x: float, y: float, unit: str | None) -> Resolution | None:
    """Return what a file states, or None for the values that programs write where they lack one."""
    if not (0 < x < math.inf and 0 < y < math.inf) or (unit is None and x == y == 1):
        return None
    return Resolution(x, y, unit)


def from_whole_metres(x: int, y: int) -> Resolution | None:
    """Undo the rounding of PNG and BMP, in which 300 dots an inch are 11811 a metre."""
    dpi = [round(value * METRES_AN_INCH) for value in (x, y)]
    if [round(value / METRES_AN_INCH) for value in dpi] == [x, y]:
        return stated_resolution(dpi[0], dpi[1], "inch")
    return stated_resolution(x / 100, y / 100, "cm")
