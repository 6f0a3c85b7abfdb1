"""The grid of problems and methods. A problem is a set of images under a task."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from mrf_workflow.shared.planning.jobs import batches, slug
from mrf_workflow.shared.planning.methods import Method


@dataclass(frozen=True)
class Task:
    """How images are degraded, and how their estimates are scored.

    Attributes
    ----------
    recipe : dict or None
        The fields of `mrf.evaluation.Degradation`, or None for real captures.
    scoring : dict
        The fields of `mrf.evaluation.Scoring`.
    options, inputs : dict
        Further settings and files of the job that degrades.
    """

    recipe: dict[str, Any] | None
    scoring: dict[str, int] = field(default_factory=dict)
    options: dict[str, Any] = field(default_factory=dict)
    inputs: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Problem:
    """A task on those `images` of the archive `photographs`, so many to a `batch`.

    Its files are named by its `stem`, and its rows of scores start with its `labels`.
    """

    stem: str
    photographs: str
    images: list[str]
    task: Task
    batch: int
    labels: dict[str, Any]

    @property
    def batches(self) -> list[list[str]]:
        return batches(self.images, self.batch)

    def batch_of(self, image: str) -> int:
        return self.images.index(image) // self.batch


@dataclass(frozen=True)
class Cell:
    """A method on a problem. Its strength and its trivial error bar come from the cell `tuning`."""

    problem: Problem
    name: str
    method: Method
    tuning: Cell | None = None

    @property
    def key(self) -> tuple[str, str]:
        return self.problem.stem, slug(self.name)

    @property
    def inputs(self) -> dict[str, str]:
        """The files that the method needs on this problem."""
        return self.method.inputs_at((self.problem.task.recipe or {}).get("sigma", 0))


class Grid:
    """Cells and problems by the names in their paths. Of two with one name, the first stands."""

    def __init__(self, cells: Iterable[Cell], more: Iterable[Problem] = ()) -> None:
        self.cells: dict[tuple[str, str], Cell] = {}
        for cell in cells:
            self.cells.setdefault(cell.key, cell)
        self.tunings = {cell.tuning.key: cell.tuning for cell in self.cells.values() if cell.tuning}
        problems = [cell.problem for cell in (*self.cells.values(), *self.tunings.values())]
        self.problems = {problem.stem: problem for problem in (*problems, *more)}


def gaussian_problem(
    protocol: str, sigma: float, photographs: str, images: list[str], batch: int
) -> Problem:
    """Return denoising under the protocol "8bit" or "float"."""
    task = Task({"sigma": float(sigma), "rounded": protocol == "8bit"})
    labels = {"protocol": protocol, "sigma": float(sigma)}
    return Problem(f"{protocol}-{sigma:g}", photographs, images, task, batch, labels)
