"""Between grey levels 0-255 and the unit interval, on which the photographs' densities live."""

from baselines.densities.base import Array

LEVELS = 256


def to_unit(grey: Array) -> Array:
    """Map grey + U(−½, ½) to (grey + U(0, 1)) / 256."""
    return (grey + 0.5) / LEVELS


def from_unit(unit: Array) -> Array:
    """Undo `to_unit`."""
    return unit * LEVELS - 0.5
