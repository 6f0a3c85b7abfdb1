"""Figures of the models and their samples. Each stage writes one figure to its `files`."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from mrf import plots
from mrf.model import load_experts
from mrf_workflow.paper.border import BOUNDARIES, log_contrast
from mrf_workflow.shared.reporting.declarations import Plot, preferred
from mrf_workflow.shared.statistics.histograms import (
    TRAIN,
    natural_statistics,
    read_histograms,
    sampled_statistics,
)

if TYPE_CHECKING:
    from mrf_workflow.plan import Plan

#: A model trained by CD, and its filters with potentials trained by PCD.
_OLD = "schmidt-2010", "pcd-3x3-fixed-2010"
_OUR_CD = "cd-3x3-8", "pcd-3x3-fixed"


def declare(plan: Plan) -> Iterator[Plot]:
    # These figures show each filter's potential, which a gated field does not have.
    gated = {name for name, training in plan.trained.items() if training.settings.states}
    size = plan.config["statistics"]["size"]
    experts = [
        name
        for name, row in plan.sampled.items()
        if name not in gated and "model" in row.model.inputs and row.size == size
    ]

    def inputs(names: list[str]) -> dict[str, list[str]]:
        models = [plan.sampled[name].model.inputs["model"] for name in names]
        return {"models": models, "histograms": list(map(plan.files.histograms, names))}

    old, refitted = _OLD if set(_OLD) <= set(experts) else _OUR_CD
    whose = "The 2010 model is the released one, and ours"
    if (old, refitted) == _OUR_CD:
        whose = "Our own CD model stands in for the released one of 2010. The others"
    if names := preferred([old, refitted, "pcd-3x3-8"], experts, 3):
        yield Plot(
            "figure1",
            "Figure 1",
            "Each filter with its potential, and its marginal on fresh patches of the training "
            f"photographs and on the model's samples. {whose} are trained with our stabilisers. "
            "Unlike the paper's, each filter is scaled to unit norm, so one that has decayed has a "
            "flat potential. Potentials have the green axis.",
            marginals,
            inputs(names),
            {"names": names},
        )
    if {old, refitted} <= set(experts):
        yield Plot(
            "figure2a",
            "Figure 2a",
            "Potentials from CD and from PCD, for one filter. The paper picks its filter by hand. "
            "This is the most active one of the CD model.",
            cd_against_pcd,
            inputs([old, refitted]),
            {"names": [old, refitted]},
        )
    if name := plan.paper.bordered:
        sweeps = plan.config["statistics"]["toroidal"]["burn_in"]
        yield Plot(
            "figure3",
            "Figure 3",
            f"Samples of {name} after {sweeps} sweeps from a natural patch, with the border "
            "outside the frame held fixed, and on a torus. The paper shows one patch, and a "
            "drawing of the torus. The table on the border measures the effect.",
            boundaries,
            {"samples": plan.files / "statistics/boundaries.npz"},
        )
    for name in preferred(["pcd-5x5-16"], reversed(experts), 1):
        yield Plot(
            "figure5",
            "Figure 5",
            f"The filters of {name}. They are learned from another random start than the paper's, "
            "so they cannot be matched one by one.",
            filters,
            {"model": inputs([name])["models"][0]},
        )
    if "pcd-5x5-16" in experts:
        yield Plot(
            "figure5-marginals",
            "Figure 5, continued",
            "The same filters with their potentials and marginals, which the paper does not show.",
            marginals,
            inputs(["pcd-5x5-16"]),
            {"names": ["pcd-5x5-16"]},
        )
    if names := preferred([old, "pcd-3x3-8", "pcd-5x5-16"], plan.sampled, 3):
        yield Plot(
            "figure6",
            "Figure 6",
            "Mean marginals of eight random filters of each size (top), derivatives at three "
            "scales (middle), and the distribution of a derivative given its neighbour (bottom; "
            "each column scaled to its peak). Grey repeats the natural marginals. The paper does "
            "not give its random filters, bins or pyramid, so these are ours.",
            generic_statistics,
            {
                "natural": plan.files.natural_histograms,
                "histograms": list(map(plan.files.histograms, names)),
            },
            {"names": names},
        )


def marginals(
    models: list[Path], histograms: list[Path], files: list[Path], names: list[str], note: str
) -> None:
    """Figure 1."""
    figure = plots.marginals_figure(_marginals(names, models, histograms))
    plots.save_figure(figure, *files, note=note)


def cd_against_pcd(
    models: list[Path], histograms: list[Path], files: list[Path], names: list[str], note: str
) -> None:
    """Figure 2a, for the filter that is most active in the first model."""
    index = int(read_histograms(histograms[0])["activity"].argmax())
    figure = plots.potential_comparison_figure(_marginals(names, models, histograms), index)
    plots.save_figure(figure, *files, note=note)


def boundaries(samples: Path, files: list[Path], note: str) -> None:
    """Figure 3."""
    with np.load(samples) as archive:
        # A flat patch would have nothing at its border to spread inwards.
        order = np.argsort(log_contrast(archive["starts"]))
        shown = order[[len(order) * 3 // 4, len(order) * 19 // 20]]
        panels = {name: archive[name][shown] for name in ("starts", *BOUNDARIES)}
        figure = plots.boundary_figure(border=archive["border"], **panels)
    plots.save_figure(figure, *files, note=note)


def filters(model: Path, files: list[Path], note: str) -> None:
    """Figure 5."""
    plots.save_figure(plots.filters_figure(load_experts(model)), *files, note=note)


def generic_statistics(
    natural: Path, histograms: list[Path], files: list[Path], names: list[str], note: str
) -> None:
    """Figure 6."""
    models = [sampled_statistics(read_histograms(path)) for path in histograms]
    reference = natural_statistics(read_histograms(natural), TRAIN)
    figure = plots.statistics_figure(reference, dict(zip(names, models, strict=True)))
    plots.save_figure(figure, *files, note=note)


def _marginals(
    names: list[str], models: list[Path], histograms: list[Path]
) -> dict[str, plots.Marginals]:
    return {
        name: plots.Marginals(
            load_experts(model),
            counts["natural_features"][TRAIN],
            counts["features"].sum(axis=(0, 1)),
        )
        for name, model, counts in zip(names, models, map(read_histograms, histograms), strict=True)
    }
