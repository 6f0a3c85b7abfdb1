"""What the config's `restoration` section stands for."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from mrf_workflow.shared.planning.jobs import batches
from mrf_workflow.shared.planning.layout import Layout
from mrf_workflow.shared.planning.methods import Method, require_model
from mrf_workflow.shared.planning.photographs import choose
from mrf_workflow.shared.reporting.declarations import Section

if TYPE_CHECKING:
    from mrf_workflow.plan import Plan


@dataclass(frozen=True)
class Restoration:
    """The model that restores, and each job's share of the images."""

    model: Method
    batches: list[list[str]]

    def sections(self) -> dict[str, Section]:
        return {"restoration": Section("Restoration", ["restoration"])}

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
    return Restoration(model, batches(images, section["batch"]))
