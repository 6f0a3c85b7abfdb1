"""The plan of a run: all that its config asks for, worked out before any rule is read."""

import pkgutil
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from importlib import import_module
from typing import Any

from mrf.errors import InputError
from mrf_workflow.chapter.plan import Chapter, find_chapter
from mrf_workflow.leaderboard.plan import Leaderboard, find_leaderboard
from mrf_workflow.leaderboard.restoration.plan import Restoration, find_restoration
from mrf_workflow.paper.plan import Paper, find_paper
from mrf_workflow.priors.plan import Beyond, find_beyond
from mrf_workflow.shared.planning.config import checked
from mrf_workflow.shared.planning.grid import Cell, Grid, Problem, gaussian_problem
from mrf_workflow.shared.planning.jobs import slug
from mrf_workflow.shared.planning.layout import Layout
from mrf_workflow.shared.planning.methods import BEST, Method, find_methods, find_model
from mrf_workflow.shared.planning.photographs import Photographs, find_photographs
from mrf_workflow.shared.planning.sampling import Sampled, find_sampled
from mrf_workflow.shared.planning.training import Training, find_models
from mrf_workflow.shared.reporting.declarations import Plot, Section, preferred

#: The stages that a config may leave out, with the section that each needs.
OPTIONAL_STAGES = {
    **dict.fromkeys(("denoise", "baselines", "tables"), "denoising"),
    **{name: name for name in ("calibration", "ablation", "controlled", "restoration", "beyond")},
    **dict.fromkeys(("leaderboard", "export"), "leaderboard"),
    **{name: name for name in ("densities", "causal", "likelihood")},
}


@dataclass(frozen=True)
class Plan:
    """What every study shares, and each study's own part where the config has it.

    Attributes
    ----------
    models : dict
        The trainings in the config's `models` that can run here.
    listed : dict
        The methods in `denoising.methods`, with those that are skipped.
    sampled : dict
        The rows of the statistics.
    skipped : dict
        Why each model or method that cannot run here is left out.
    """

    config: dict[str, Any]
    files: Layout
    photographs: dict[str, Photographs]
    models: dict[str, Training]
    listed: dict[str, Method]
    sampled: dict[str, Sampled]
    skipped: dict[str, str]
    paper: Paper
    chapter: Chapter
    beyond: Beyond | None
    restoration: Restoration | None
    leaderboard: Leaderboard | None

    @property
    def test_images(self) -> list[str]:
        return list(self.photographs["test"].files)

    @property
    def note(self) -> str:
        """What every table and figure says of a run on other images than the paper's."""
        if self.photographs["test"].is_test_set_of_paper:
            return ""
        name = self.config["name"]
        return f"Not the paper's results: the run {name} does not use its 68 test images."

    @property
    def trained(self) -> dict[str, Training]:
        """The config's models, and the one that goes beyond the paper."""
        return self.models | ({BEST: self.beyond.best} if self.beyond else {})

    @property
    def training_images(self) -> str:
        return self.files.photographs("patches" if "patches" in self.config else "train")

    @property
    def methods(self) -> dict[str, Method]:
        """The listed methods that can run here."""
        return {name: method for name, method in self.listed.items() if not method.skipped}

    @property
    def conditions(self) -> list[tuple[str, float]]:
        """Each protocol and σ under which those are scored."""
        section = self.config["denoising"]
        return [
            (protocol, sigma) for protocol in section["protocols"] for sigma in section["sigmas"]
        ]

    def denoising(self, protocol: str, sigma: float) -> Problem:
        """Return the problem of the test images under Gaussian noise."""
        photographs, batch = self.files.photographs("test"), self.config["denoising"]["batch"]
        return gaussian_problem(protocol, sigma, photographs, self.test_images, batch)

    def listed_cells(self, methods: list[str] | None = None) -> list[Cell]:
        """Return the cells of these listed methods, or of all, under each condition."""
        return [
            Cell(self.denoising(*condition), name, self.methods[name])
            for condition in self.conditions
            for name in (self.methods if methods is None else methods)
        ]

    @property
    def denoising_cells(self) -> list[Cell]:
        """The cells of denoising.csv. Where `beyond` has a listed one, it takes that."""
        cells = self.listed_cells() + (self.beyond.cells(self) if self.beyond else [])
        return list(Grid(cells).cells.values())

    @cached_property
    def grid(self) -> Grid:
        """All that the run degrades, restores and scores."""
        cells = self.denoising_cells + (self.beyond.trials(self) if self.beyond else [])
        for study in (self.restoration, self.leaderboard):
            cells += study.cells if study else []
        sigmas = [self.config[name]["sigma"] for name in self.paper.experiments]
        others = [self.denoising("8bit", sigma) for sigma in sigmas]
        return Grid(cells, others + (self.leaderboard.problems if self.leaderboard else []))

    def score_files(self, cells: list[Cell]) -> list[str]:
        return [self.files.scores(*cell.key) for cell in cells]

    def restored(self, method: str, image: str) -> str:
        """Return the archive that holds this image, as denoised under the shown condition."""
        problem = self.denoising(*self.shown_condition)
        return self.files.restored(problem.stem, method, problem.batch_of(image))

    @property
    def shown_noisy(self) -> str:
        return self.files.observed(self.denoising(*self.shown_condition).stem)

    @property
    def shown_condition(self) -> tuple[str, float]:
        return preferred([("8bit", 25.0)], self.conditions, 1)[0]

    @property
    def shown_image(self) -> str:
        """It is in landscape, with edges and fine detail."""
        return preferred(["119082"], self.test_images, 1)[0]

    @property
    def reference_method(self) -> str:
        return preferred(["bm3d", "bls-gsm"], self.methods, 1)[0]

    @property
    def best_mrf(self) -> str:
        return preferred(["pcd-5x5-16", "shipped-pcd-5x5-16", "pcd-3x3-8"], self.methods, 1)[0]

    @property
    def claim_files(self) -> list[str]:
        """Each study's rows of claims.csv."""
        paper = [self.files / "claims/paper.csv"] * (self.paper.judged and bool(self.methods))
        return paper + [self.files / "densities/claims.csv"] * bool(self.chapter.datasets)

    @cached_property
    def figures(self) -> dict[str, Plot]:
        """The figures that the studies' modules declare, by their stems."""
        studies = {
            "paper": self.paper.judged,
            "priors": self.beyond,
            "chapter": self.chapter.asked,
            "leaderboard": self.leaderboard,
        }
        plots = [
            plot
            for study, present in studies.items()
            if present
            for module in _figure_modules(f"mrf_workflow.{study}")
            for plot in import_module(module).declare(self)
        ]
        return {plot.stem: plot for plot in sorted(plots, key=_figure_order)}

    @cached_property
    def sections(self) -> dict[str, Section]:
        """The report's parts, by their anchors."""
        sections = {"table1": Section("Denoising", ["table1"])} if self.methods else {}
        if self.sampled:
            sections["statistics"] = Section("Statistics of samples", ["statistics", "convergence"])
        for study in (self.paper, self.leaderboard, self.restoration, self.beyond, self.chapter):
            sections |= study.sections() if study else {}
        placed = {plot.section for plot in self.figures.values()}
        return {
            anchor: section
            for anchor, section in sections.items()
            if section.tables or section.paragraphs or anchor in placed
        }

    @cached_property
    def stages(self) -> dict[str, list[str]]:
        """The files that each stage makes. `all` makes those of every stage but `export`."""
        files, used = self.files, [each.photographs for each in self.grid.problems.values()]
        test = [] if self.leaderboard else [files.photographs("test")]
        stages = {
            "data": list(dict.fromkeys(test + used + [self.training_images] * bool(self.models))),
            "train": list(map(files.model, self.models)),
            "statistics": [files / "statistics.csv"],
            "figures": list(map(files.figure, self.figures)),
            "claims": [files / "claims.csv"],
            "report": [files / "report.html"],
        }
        if self.denoising_cells:
            stages["denoise"] = [files / "denoising.csv"]
        if self.methods:
            others = [name for name, each in self.methods.items() if "function" in each.settings]
            stages["baselines"] = self.score_files(self.listed_cells(others))
            stages["tables"] = list(files.table("table1").values())
        for study in (self.paper, self.leaderboard, self.restoration, self.beyond, self.chapter):
            stages |= study.stages(self) if study else {}
        return stages

    def figures_of(self, section: str) -> list[str]:
        """Return the PNG files of the figures in a section of the report."""
        return [
            self.files.figure(stem)
            for stem, plot in self.figures.items()
            if plot.section == section
        ]

    @property
    def omissions(self) -> list[str]:
        """A line on each part that the config asks for, and that cannot run here."""
        skipped = dict(self.skipped)
        for study in (self.beyond, self.leaderboard):
            skipped |= study.skipped if study else {}
        return [f"{name}: {why}" for name, why in skipped.items()] + self.chapter.omissions


def make_plan(given: dict[str, Any], default_name: str) -> Plan:
    """Check a config, and return its plan. Raises `InputError`, which names any faulty key."""
    # A leaderboard names its own data sets.
    images = {"images": {"test": {"source": "bsds300"}}} if "leaderboard" in given else {}
    config = checked({"name": default_name} | images | given)
    if (name := slug(config["name"])).lower() == "reference":
        raise InputError("results/reference is the committed run: give the config another `name`")
    files = Layout(f"results/{name}")
    photographs = {split: find_photographs(split, part) for split, part in config["images"].items()}
    test_images = list(photographs["test"].files)
    models, listed = find_models(config["models"]), find_methods(config, files)
    beyond = find_beyond(config, files)
    trained = models | ({BEST: beyond.best} if beyond else {})
    sampled = find_sampled(config, files, trained)
    parts = {name: find_model(name, config, files, "models") for name in models}
    parts |= {name: row.model for name, row in sampled.items()} | listed
    skipped = {name: part.skipped for name, part in parts.items() if part.skipped}
    return Plan(
        config,
        files,
        photographs,
        {name: training for name, training in models.items() if name not in skipped},
        listed,
        {name: row for name, row in sampled.items() if not row.model.skipped},
        skipped,
        find_paper(config, files, models, test_images),
        find_chapter(config, files, [name for name in trained if name not in skipped]),
        beyond,
        find_restoration(config, files, test_images),
        find_leaderboard(config, files),
    )


def _figure_modules(package: str) -> Iterator[str]:
    for module in pkgutil.walk_packages(import_module(package).__path__, f"{package}."):
        if module.name.endswith("figures"):
            yield module.name


def _figure_order(plot: Plot) -> tuple[bool, list[str]]:
    """Numbered figures come first, and 1.10 after 1.9."""
    return not plot.stem.startswith("figure"), [part.zfill(2) for part in plot.stem.split(".")]
