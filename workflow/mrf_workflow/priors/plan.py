"""The experiment that goes beyond the paper: its candidates, its best model and their rivals."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from mrf.errors import InputError
from mrf_workflow.shared.planning.config import suggest
from mrf_workflow.shared.planning.grid import Cell, gaussian_problem
from mrf_workflow.shared.planning.jobs import slug
from mrf_workflow.shared.planning.layout import Layout
from mrf_workflow.shared.planning.methods import BEST, WITH_MRF, Method, find_methods
from mrf_workflow.shared.planning.training import Training, find_training
from mrf_workflow.shared.reporting.declarations import Section

if TYPE_CHECKING:
    from mrf_workflow.plan import Plan

#: The best model with the likelihood that knows of saturated pixels.
SATURATION_AWARE = f"{BEST}-saturation"
#: The paper's noise level. Candidates and the protocol "8bit" are scored at it.
SIGMA = 25


@dataclass(frozen=True)
class Candidate:
    """A training, and the earlier candidate from which it differs by `change`."""

    training: Training
    parent: str
    change: str


@dataclass(frozen=True)
class Beyond:
    """The config's section. Each run is a (protocol, sigma, method) to score on the test images."""

    best: Training
    candidates: dict[str, Candidate]
    methods: dict[str, Method]
    runs: list[tuple[str, float, str]]

    @property
    def skipped(self) -> dict[str, str]:
        return {name: method.skipped for name, method in self.methods.items() if method.skipped}

    def cells(self, plan: Plan) -> list[Cell]:
        """Return the runs on the test images."""
        return [
            Cell(plan.denoising(protocol, sigma), name, self.methods[name])
            for protocol, sigma, name in self.runs
        ]

    def trials(self, plan: Plan) -> list[Cell]:
        """Return each candidate's cell on the held-back crops."""
        section, files = plan.config["beyond"], plan.files
        crops = list(plan.photographs["train"].files)[:: section["held_back"]["every"]]
        problem = gaussian_problem(
            "float", SIGMA, files / "beyond/held-back.npz", crops, len(crops)
        )
        problem, settings = replace(problem, stem="held-back"), {"quality": section["quality"]}
        models = {name: files / f"beyond/models/{slug(name)}.json" for name in self.candidates}
        return [
            Cell(problem, name, Method(WITH_MRF, settings, {"model": model}))
            for name, model in models.items()
        ]

    @property
    def tables(self) -> list[str]:
        return [*["candidates"] * bool(self.candidates), "beyond", "beyond-statistics"]

    def sections(self) -> dict[str, Section]:
        return {"beyond": Section("Beyond the paper", self.tables)}

    def stages(self, plan: Plan) -> dict[str, list[str]]:
        tables = [plan.files.table(name)["md"] for name in self.tables]
        return {"beyond": tables + plan.figures_of("beyond")}


def find_beyond(config: dict[str, Any], files: Layout) -> Beyond | None:
    """Return the experiment, if the config has one."""
    if (section := config.get("beyond")) is None:
        return None
    if BEST in config["models"]:
        raise InputError(f"`beyond` trains a model named {BEST!r}: rename the one in `models`")
    names = [BEST, *(name for name in section["beside"] if name != BEST)]
    denoising = {"methods": names, "quality": section["quality"]}
    methods = find_methods(config | {"denoising": denoising}, files, "beyond.beside")
    usable = [name for name, method in methods.items() if not method.skipped]
    runs = [("float", sigma, name) for sigma in section["sigmas"] for name in usable]
    runs += [("8bit", SIGMA, name) for name in (SATURATION_AWARE, *usable)]
    return Beyond(
        find_training(section["best"], config["models"], "beyond.best"),
        _candidates(section["candidates"], config["models"]),
        methods | {SATURATION_AWARE: methods[BEST].given(clipped=True)},
        runs,
    )


def _candidates(entries: dict[str, Any], models: dict[str, Any]) -> dict[str, Candidate]:
    settings: dict[str, dict[str, Any]] = {}
    found = {}
    for name, entry in entries.items():
        where, parent = f"beyond.candidates.{name}", entry.get("from", "")
        if parent and parent not in settings:
            raise InputError(
                f"{where}.from {parent!r} is no earlier candidate. {suggest(parent, settings)}"
            )
        settings[name] = settings.get(parent, {}) | entry["set"]
        change = ", ".join(f"{key} {str(value).lower()}" for key, value in entry["set"].items())
        found[name] = Candidate(find_training(settings[name], models, where), parent, change)
    return found
