"""What the config's `restoration` section stands for."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from mrf_workflow.shared.planning.grid import Cell, Problem, Task
from mrf_workflow.shared.planning.layout import Layout
from mrf_workflow.shared.planning.methods import function_method, require_model
from mrf_workflow.shared.planning.photographs import choose
from mrf_workflow.shared.reporting.declarations import Section

if TYPE_CHECKING:
    from mrf_workflow.plan import Plan

#: The config's task -> its cases, each with its degradation and its methods.
_CASES: dict[str, dict[str, tuple[dict[str, Any], list[str]]]] = {
    "denoising": {
        "sigma 15": ({"sigma": 15}, ["mrf", "estimated"]),
        "sigma 25": ({"sigma": 25}, ["mrf", "estimated", "plain"]),
    },
    "inpainting": {
        "strokes": ({"missing": "strokes"}, ["mrf", "biharmonic"]),
        "70% missing": ({"missing": 0.7}, ["mrf", "biharmonic"]),
    },
    "deblurring": {
        "gaussian": ({"kernel": "gaussian", "sigma": 2}, ["mrf", "wiener"]),
        "motion": ({"kernel": "motion", "sigma": 2}, ["mrf", "wiener"]),
    },
    "colour": {"sigma 25": ({"sigma": 25}, ["opponent", "rgb"])},
}


@dataclass(frozen=True)
class Restoration:
    """The cells behind restoration.csv."""

    cells: list[Cell]

    def sections(self) -> dict[str, Section]:
        return {"restoration": Section("What the library's options gain", ["restoration"])}

    def stages(self, plan: Plan) -> dict[str, list[str]]:
        table = plan.files.table("restoration").values()
        return {"restoration": [plan.files / "restoration.csv", *table]}


def find_restoration(
    config: dict[str, Any], files: Layout, test_images: list[str]
) -> Restoration | None:
    """Return the experiments, if the config has them."""
    if (section := config.get("restoration")) is None:
        return None
    images = choose(section.get("images"), test_images, "restoration.images")
    model = require_model(section["model"], config, files, "restoration.model")
    ours = model.given(quality=section["quality"])
    methods = {
        "mrf": ours,
        "estimated": ours.given(blind=True),
        "plain": ours.given(clipped=False),
        "opponent": ours.given(colour="opponent"),
        "rgb": ours.given(colour="rgb"),
        "biharmonic": function_method("baselines.restorers.scikit_image:biharmonic"),
        "wiener": function_method("baselines.restorers.scikit_image:unsupervised_wiener"),
    }
    cells = []
    for task in section["tasks"]:
        for number, (case, (recipe, names)) in enumerate(_CASES[task].items(), 1):
            problem = Problem(
                f"restoration-{task}-{number}",
                files.photographs("test-colour" if task == "colour" else "test"),
                images,
                Task(recipe | {"rounded": True}, options={"colour_only": task == "colour"}),
                section["batch"],
                {"task": task, "case": case},
            )
            cells += [Cell(problem, name, methods[name]) for name in names]
    return Restoration(cells)
