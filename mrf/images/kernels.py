"""Reading a blur kernel from a table of numbers, an array or an image."""

import csv
import os
import re
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from mrf.errors import InputError
from mrf.images.folders import IMAGE_SUFFIXES
from mrf.images.reading import read_image

MAX_TABLE_BYTES = 4_000_000

_NUMBER = re.compile(r"[-+]?(\d+([.,]\d*)?|[.,]\d+)([eE][-+]?\d+)?")
# A spreadsheet's errors, such as #REF!, are bad values rather than comments or titles.
_BAD_VALUE = r"#[A-Z/0]+[!?]|#N/A|(?i:nan|inf)\b"
_COMMENT = re.compile(rf"(?!{_BAD_VALUE})#.*")
_VALUE_START = re.compile(rf"[-+]?([.,]?\d|{_BAD_VALUE})")
_DIVISOR = re.compile(r"[1-9]\d*")
_GROUPED = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")

_Row = tuple[int, list[str]]  # a line's number, and its cells


def read_taps(path: str | os.PathLike[str]) -> NDArray[np.float64]:
    """Read the values of a blur kernel as they are stored, neither centred nor scaled.

    A file with an image's extension, or .npy, is read as an image. Any other is a table with one
    row a line, whose cells are separated by semicolons, tabs, commas or spaces.
    """
    if Path(path).suffix.lower() in IMAGE_SUFFIXES:
        picture = read_image(path)
        taps = np.atleast_3d(picture.pixels).mean(axis=2, dtype=float)
        if picture.alpha is None or np.ptp(picture.alpha) == 0:
            return taps
        # A stroke of black on a transparent layer has all its shape in its opacity.
        return (taps if taps[picture.alpha > 0].any() else 1.0) * picture.alpha.astype(float)
    try:
        return _parse_table(_read_text(Path(path)))
    except OSError as error:
        raise InputError(f"cannot read the kernel {path}: {error.strerror}") from error
    except (InputError, csv.Error) as error:
        raise InputError(f"cannot read the kernel {path}: {error}") from error


def _read_text(path: Path) -> str:
    from charset_normalizer import from_path

    if path.stat().st_size > MAX_TABLE_BYTES:
        raise InputError(f"it is larger than {MAX_TABLE_BYTES // 10**6} MB")
    text = from_path(path, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=10).best()
    if text is None or "\0" in str(text):
        raise InputError("it is not text: save it as CSV, .npy or an image")
    return str(text)


def _parse_table(text: str) -> NDArray[np.float64]:
    rows = _rows(text)
    if not rows:
        raise InputError("it holds no numbers")
    # Spreadsheets pad a table with empty cells on either side.
    filled = [column for _, cells in rows for column, cell in enumerate(cells) if cell]
    first, last = min(filled), max(filled)
    table = []
    for line, cells in rows:
        if len(cells) <= last:
            raise InputError(f"line {line} has {len(cells)} cells, and another has {last + 1}")
        table.append([_number(cell, line) for cell in cells[first : last + 1]])
    kernel = np.array(table)
    _refuse_ambiguity(kernel, rows)
    return kernel


def _rows(text: str) -> list[_Row]:
    """Split a table into cells, without comments, empty rows, and the titles above it."""
    lines = [_COMMENT.sub("", line).replace("−", "-") for line in text.splitlines()]
    last = next((line for line in reversed(lines) if re.search(r"\d", line)), "")
    # Commas come after the separators that leave them free to be decimal commas.
    separator = next((mark for mark in ";\t," if mark in last), None)
    rows: list[_Row] = []
    for number, line in enumerate(lines, start=1):
        if separator is None or (separator == "\t" and " " in line.strip()):
            cells = line.split()
        else:
            cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
        cells = [cell.strip() for cell in cells]
        is_title = not rows and not any(_VALUE_START.match(cell) for cell in cells)
        if any(cells) and not is_title:
            rows.append((number, cells))
    return rows


def _number(cell: str, line: int) -> float:
    """Return the value of a decimal such as 0.25 or 0,25, or of a fraction such as 1/4."""
    if not cell:
        raise InputError(f"line {line} has an empty cell: write 0 there, or remove the labels")
    numerator, slash, divisor = cell.partition("/")
    if not _NUMBER.fullmatch(numerator) or (slash and not _DIVISOR.fullmatch(divisor)):
        raise InputError(f"line {line} has {cell[:40]!r}, which is not a number")
    value = float(numerator.replace(",", ".")) / float(divisor or 1)
    if not np.isfinite(value):
        raise InputError(f"line {line} has {cell[:40]!r}, which is infinite")
    return value


def _refuse_ambiguity(kernel: NDArray[np.float64], rows: list[_Row]) -> None:
    """Refuse tables of numbers that may not mean what they seem to."""
    line, cells = rows[0]
    for name, lines in (("row", kernel), ("column", kernel.T)):
        labels, rest = lines[0], lines[1:]
        counts = labels.size > 2 and labels[0] in (0, 1) and (np.diff(labels) == 1).all()
        if counts and (rest % 1).any():
            raise InputError(
                f"its first {name} counts {labels[0]:g}, {labels[1]:g}, {labels[2]:g} like labels: "
                "remove them or, if they are weights, multiply the kernel by 10"
            )
    if all(len(row) == 2 and row[0] == "0" and row[1].isdigit() for _, row in rows):
        raise InputError(
            f"line {line}, {','.join(cells)}, may be one number or two: write decimal points"
        )
    fractional = [(line, cell) for line, row in rows for cell in row if re.search("[.,]", cell)]
    if kernel.max() > 10 and fractional and all(_GROUPED.fullmatch(cell) for _, cell in fractional):
        line, cell = fractional[0]
        raise InputError(
            f"line {line} has {cell}, which may be a decimal or have a thousands separator: "
            "write it without the separator, or add a last decimal 0"
        )
