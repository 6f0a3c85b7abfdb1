"""Which models a run samples, and with what chains."""

from dataclasses import dataclass
from typing import Any

import mrf
from mrf.errors import InputError
from mrf_workflow.shared.planning.layout import Layout
from mrf_workflow.shared.planning.methods import Method, find_model
from mrf_workflow.shared.planning.training import Training

# Each group of chains is a job, so that sampling runs in parallel and a kill loses little.
DEFAULT_GROUPS = 2


@dataclass(frozen=True)
class Sampled:
    """A row of the statistics: so many `groups` of chains of a model, of this `size`."""

    model: Method
    boundary: str
    size: int
    groups: int


def find_sampled(
    config: dict[str, Any], files: Layout, trained: dict[str, Training]
) -> dict[str, Sampled]:
    """Return the rows by name. A model that was calibrated at another size has a second one."""
    section, rows = config["statistics"], {}
    size, names = section["size"], dict.fromkeys([*section["models"], *trained])
    groups = section["groups"]
    groups = dict.fromkeys(names, groups) if isinstance(groups, int) else groups
    for name in groups.keys() - names.keys() - config["models"].keys():
        raise InputError(f"statistics.groups names {name!r}, which is not in `models`")
    if size - 2 * section["fixed"]["discard"] < 16:
        raise InputError(
            "statistics.size must exceed twice statistics.fixed.discard by 16 pixels or more: "
            "raise the one or lower the other"
        )
    for name in names:
        model = find_model(name, config, files, "statistics.models")
        if name in trained:
            settings = vars(trained[name].settings)
        elif "model" in model.settings:
            settings = mrf.load(model.settings["model"]).settings
        else:
            settings = {"boundary": "fixed"}  # The model of 2010, which is not yet fetched.
        boundary = settings.get("boundary", "toroidal")
        count = groups.get(name, DEFAULT_GROUPS)
        rows[name] = Sampled(model, boundary, size, count)
        if (own := settings.get("settling_size")) and own != size:
            rows[f"{name} at {own}×{own}"] = Sampled(model, boundary, own, count)
    return rows
