"""What the config's `leaderboard` section stands for."""

from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

from mrf.errors import InputError
from mrf_workflow.leaderboard.datasets import Dataset, entry_of, find_dataset
from mrf_workflow.leaderboard.methods import find_method, outputs_method, peers_of, unavailable
from mrf_workflow.leaderboard.tasks import NamedTask, find_task
from mrf_workflow.shared.planning.grid import Cell, Problem
from mrf_workflow.shared.planning.jobs import slug
from mrf_workflow.shared.planning.layout import Layout
from mrf_workflow.shared.reporting.declarations import Section

if TYPE_CHECKING:
    from mrf_workflow.plan import Plan


@dataclass(frozen=True)
class Contest:
    """One data set under one task, with the cells of its methods by name.

    `tuning` is the problem on which those are tuned, and `tuned_on` says what that is.
    """

    dataset: Dataset
    task: NamedTask
    problem: Problem
    tuning: Problem | None
    tuned_on: str
    cells: dict[str, Cell] = field(default_factory=dict)

    @property
    def title(self) -> str:
        return f"{self.dataset.title}, {self.task.name}"

    @property
    def description(self) -> dict[str, Any]:
        """What its tables say of it."""
        about = {"title": self.title, "protocol": self.task.protocol, "tuned_on": self.tuned_on}
        kind = {"for_tuning": self.dataset.for_tuning, "whole": self.dataset.whole}
        return self.problem.labels | about | kind


@dataclass(frozen=True)
class Leaderboard:
    """The contests, the data sets that they use by name, and why any method is `skipped`."""

    contests: list[Contest]
    datasets: dict[str, Dataset]
    skipped: dict[str, str]

    @property
    def cells(self) -> list[Cell]:
        return [cell for contest in self.contests for cell in contest.cells.values()]

    @property
    def problems(self) -> list[Problem]:
        """All that can be exported, whether or not a method runs on it."""
        found = [each for contest in self.contests for each in (contest.problem, contest.tuning)]
        return list({problem.stem: problem for problem in found if problem}.values())

    @property
    def families(self) -> dict[str, list[Contest]]:
        """The contests that have results, by the name of their table and section."""
        families: dict[str, list[Contest]] = {}
        for contest in self.contests:
            if contest.cells:
                name = slug(contest.task.family.lower().replace(" ", "-"))
                families.setdefault(f"leaderboard-{name}", []).append(contest)
        return families

    def sections(self) -> dict[str, Section]:
        if not self.cells:
            return {}
        return {"leaderboard": Section("Standings", ["leaderboard"])} | {
            name: Section(contests[0].task.family, [name])
            for name, contests in self.families.items()
        }

    def stages(self, plan: Plan) -> dict[str, list[str]]:
        files = plan.files
        tables = [files.table(name)["md"] for name in self.sections()]
        return {
            "leaderboard": [files / "leaderboard.csv"] * bool(self.cells) + tables,
            "export": [files / f"exports/{problem.stem}.zip" for problem in self.problems],
        }


def find_leaderboard(config: dict[str, Any], files: Layout) -> Leaderboard | None:
    """Return the leaderboard, if the config has one."""
    if "leaderboard" not in config:
        return None
    planner = _Planner(config, files)
    for number, block in enumerate(config["leaderboard"]["grid"]):
        where = f"leaderboard.grid.{number}"
        for task in block["tasks"]:
            for dataset in block["datasets"]:
                if contest := planner.contest(dataset, task, where):
                    for entry in block.get("methods", config["leaderboard"]["methods"]):
                        planner.enter(contest, entry, where)
    return Leaderboard(list(planner.contests.values()), planner.datasets, planner.skipped)


class _Planner:
    """Fills the grid. A contest that two of its blocks name has the methods of both."""

    def __init__(self, config: dict[str, Any], files: Layout) -> None:
        self.config, self.section, self.files = config, config["leaderboard"], files
        self.contests: dict[tuple[str, str], Contest] = {}
        self.datasets: dict[str, Dataset] = {}
        self.skipped: dict[str, str] = {}
        self.meanings: dict[tuple[str, str], dict[str, Any]] = {}

    def contest(self, dataset_name: str, task_name: str, where: str) -> Contest | None:
        key = dataset_name, task_name
        if key in self.contests:
            return self.contests[key]
        dataset = self._dataset(dataset_name, f"{where}.datasets")
        task = find_task(task_name, self.section["tasks"], self.files, f"{where}.tasks")
        problem = self._problem(dataset, task, where)
        needs = [*dataset.inputs.values(), *task.task.inputs.values()]
        if any(path.endswith(".mat") for path in needs) and (why := unavailable("h5py")):
            self.skipped[problem.stem] = why
            return None
        tuning, tuned_on = None, ""
        if dataset.tuned_on:
            crops = self._dataset(dataset.tuned_on, f"{dataset_name}.tuned_on", for_tuning=True)
            simulated = task.name == "real-blur" and not crops.task
            alike = find_task("camera-shake", {}, self.files, where) if simulated else task
            tuning, tuned_on = self._problem(crops, alike, where), f"{crops.title}, {alike.name}"
        self.contests[key] = Contest(dataset, task, problem, tuning, tuned_on)
        return self.contests[key]

    def enter(self, contest: Contest, entry: str | dict[str, Any], where: str) -> None:
        if entry == "peers":
            for peer in peers_of(contest.task, contest.dataset.colour):
                self.enter(contest, peer, where)
            return
        entry = {"use": entry} if isinstance(entry, str) else entry
        if ("use" in entry) == ("outputs" in entry):
            raise InputError(f"{where}: a method must have either `use` or `outputs`")
        name = entry.get("name") or entry.get("use") or entry["outputs"]

        def cell_on(problem: Problem) -> Cell:
            if "outputs" in entry:
                return Cell(problem, name, outputs_method(entry["outputs"], problem))
            return Cell(
                problem, name, find_method(entry, contest.task, self.config, self.files, where)
            )

        cell, tuning = cell_on(contest.problem), contest.tuning and cell_on(contest.tuning)
        if why := cell.method.skipped:
            self.skipped[f"{name} on {cell.problem.stem}" if "outputs" in entry else name] = why
            return
        if tuning and not tuning.method.skipped:
            cell = replace(cell, tuning=tuning)
        else:
            cell = replace(cell, method=replace(cell.method, tuned=False))
        # Contests share tuning jobs, which are known by the method's name.
        meaning = {key: value for key, value in entry.items() if key != "name"}
        if self.meanings.setdefault((contest.task.name, name), meaning) != meaning:
            raise InputError(f"{where} has two different methods named {name!r}: rename one")
        contest.cells[name] = cell

    def _dataset(self, name: str, where: str, for_tuning: bool = False) -> Dataset:
        entry = entry_of(name, self.section["datasets"], where)
        if for_tuning:
            share = {
                "only": self.section["tuning"]["images"],
                "crop": self.section["tuning"]["crop"],
            }
            name, entry = f"tuning-{name}", share | entry
        if name not in self.datasets:
            self.datasets[name] = find_dataset(name, entry, self.files)
        return self.datasets[name]

    def _problem(self, dataset: Dataset, task: NamedTask, where: str) -> Problem:
        if task.task.recipe is None and dataset.task != task.name:
            has = f"pairs for {dataset.task}" if dataset.task else "only clean images"
            raise InputError(f"{where}: {task.name} needs real pairs, and {dataset.name} has {has}")
        if (task.task.recipe or {}).get("pattern") and not dataset.colour:
            raise InputError(f"{where}: {task.name} needs colour, and {dataset.name} is grey")
        return Problem(
            f"{slug(dataset.name)}+{slug(task.name)}",
            dataset.archive(self.files),
            dataset.images,
            task.task,
            self.section["batch"],
            {"dataset": dataset.name, "task": task.name},
        )
