"""The job that draws any figure."""

from pathlib import Path
from pkgutil import resolve_name
from typing import Any


def draw(function: str, remark: Path, **arguments: Any) -> None:
    """Call a figure's `function`, and keep what it has to add to the caption."""
    remark.write_text(resolve_name(function)(**arguments) or "", encoding="utf-8")
