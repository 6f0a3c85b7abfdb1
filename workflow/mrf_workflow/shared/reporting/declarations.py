"""How a study says what it adds to the report.

A figure is declared beside the code that draws it. A study's module whose name ends in "figures"
has a function `declare(plan)`, which yields a `Plot` for each figure that the config allows.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Plot:
    """A figure, in the report's `section`.

    `draw` gets the paths in `inputs`, the `settings`, the `files` to write and the run's `note`.
    It may return sentences on what it drew, which end the caption. The report opens with the first
    figure that may `lead`.
    """

    stem: str
    title: str
    caption: str
    draw: Callable[..., str | None]
    inputs: dict[str, Any]
    settings: dict[str, Any] = field(default_factory=dict)
    section: str = "figures"
    lead: bool = False

    @property
    def function(self) -> str:
        """`draw`, as module:name."""
        return f"{self.draw.__module__}:{self.draw.__name__}"


@dataclass(frozen=True)
class Section:
    """A part of the report: `paragraphs`, then `tables` by name, then the figures placed in it."""

    title: str
    tables: Sequence[str] = ()
    paragraphs: Sequence[str] = ()


def preferred[T](wanted: Iterable[T], available: Iterable[T], most: int) -> list[T]:
    """Return the paper's choice as far as the config has it, and else the config's first few."""
    choices = list(available)
    return [name for name in wanted if name in choices][:most] or choices[:most]
