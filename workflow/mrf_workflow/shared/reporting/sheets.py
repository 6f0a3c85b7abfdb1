"""CSV files in which text stays text, even when a spreadsheet opens them."""

import re
from pathlib import Path
from typing import Any

import pandas as pd

#: Columns that hold names, even where those look like numbers.
NAME_COLUMNS = (
    "method",
    "model",
    "variant",
    "control",
    "image",
    "detail",
    "section",
    "dataset",
    "task",
)


def write_csv(frame: pd.DataFrame, path: Path) -> None:
    """Write `frame`, with an apostrophe before text that a spreadsheet would run as a formula."""
    frame.map(_guard).to_csv(path, index=False, float_format="%.7g", lineterminator="\n")


def read_csv(path: Path) -> pd.DataFrame:
    """Read what `write_csv` wrote. Only empty cells are missing values."""
    types = dict.fromkeys(NAME_COLUMNS, str)
    frame = pd.read_csv(path, dtype=types, keep_default_na=False, na_values=[""])
    return frame.map(lambda cell: cell.removeprefix("'") if isinstance(cell, str) else cell)


def _guard(cell: Any) -> Any:
    return f"'{cell}" if isinstance(cell, str) and re.match(r"[=+\-@'\s]", cell) else cell
