"""Tables in Markdown and LaTeX, in which text stays text."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

Row = Sequence[str]

_LATEX = str.maketrans(
    {character: f"\\{character}" for character in "#$%&_{}"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        '"': r"\texttt{\char34}",
        "'": r"\textquotesingle{}",
        "`": r"\textasciigrave{}",
        # At the start of a row, these would be read as arguments of the \\ before them.
        "[": "{[}",
        "*": "{*}",
        "σ": r"$\sigma$",
        "±": r"$\pm$",
        "×": r"$\times$",
        "−": "$-$",
    }
)


def number(value: Any, digits: int, signed: bool = False) -> str:
    """Format a value with a true minus sign. A missing value gives an empty cell."""
    return "" if pd.isna(value) else f"{value:{'+' * signed}z.{digits}f}".replace("-", "−")


def gap_text(*gap: float | None, digits: int = 2, signed: bool = True) -> str:
    """Format an `Estimate`."""
    mean, low, high = (number(value, digits, signed) for value in gap)
    return f"{mean} ({low}, {high})" if low else mean


def markdown(header: Row, rows: Sequence[Row], caption: str) -> str:
    """Return the caption and the table. Columns of numbers are set flush right."""

    def escape(text: str) -> str:
        return re.sub(r"([\\`*_\[\]<>|$&~])", r"\\\1", " ".join(text.split()))

    rule = ["--:" if numeric else ":--" for numeric in _numeric_columns(header, rows)]
    lines = [map(escape, header), rule, *(map(escape, row) for row in rows)]
    return escape(caption) + "\n\n" + "".join(f"| {' | '.join(line)} |\n" for line in lines)


def latex(header: Row, rows: Sequence[Row], caption: str) -> str:
    """Return a `table` environment, which needs the package booktabs."""

    def escape(text: str) -> str:
        return re.sub("-(?=-)", "-{}", " ".join(text.split()).translate(_LATEX))

    def line(row: Row) -> str:
        return " & ".join(map(escape, row)) + r" \\"

    columns = "".join("r" if numeric else "l" for numeric in _numeric_columns(header, rows))
    lines = [
        r"\begin{table}",
        r"\centering\small",
        rf"\caption{{{escape(caption)}}}",
        rf"\begin{{tabular}}{{{columns}}}",
        r"\toprule",
        line(header),
        r"\midrule",
        *map(line, rows),
        r"\bottomrule",
        r"\end{tabular}",
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"


def write_tables(md: Path, tex: Path, tables: Sequence[tuple[Row, Sequence[Row], str]]) -> None:
    """Write each (header, rows, caption) in both formats."""
    md.write_text("\n".join(markdown(*table) for table in tables), encoding="utf-8")
    tex.write_text("\n".join(latex(*table) for table in tables), encoding="utf-8")


def _numeric_columns(header: Row, rows: Sequence[Row]) -> list[bool]:
    return [
        column > 0 and any(re.match(r"[+−]?[\d.]+( |$)", row[column]) for row in rows)
        for column in range(len(header))
    ]
