"""The figures of the experiment. Each stage writes one figure to its `files`."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from matplotlib.figure import Figure

import mrf
from mrf import plots
from mrf.plots.style import BLUE, GREY, WIDTH, styled
from mrf_workflow.paper.model_figures import generic_statistics
from mrf_workflow.shared.reporting.declarations import Plot
from mrf_workflow.shared.reporting.sheets import read_csv

if TYPE_CHECKING:
    from mrf_workflow.plan import Plan

_BEST = "best"
_COSTS = {
    "parameters": "parameters",
    "training_seconds": "training (CPU seconds)",
    "cpu_seconds": "denoising a crop (CPU seconds)",
}


def declare(plan: Plan) -> Iterator[Plot]:
    assert plan.beyond
    if plan.beyond.candidates:
        yield Plot(
            "candidates",
            "Quality against size and cost",
            "Each line joins a candidate to the one that it changes. The numbers are the table's.",
            candidates,
            {"table": plan.files.table("candidates")["csv"]},
            section="beyond",
            lead=not plan.paper.judged,
        )
    yield Plot(
        "best",
        "The best model",
        "Its filters, and what its states or potentials stand for. Each is at full contrast.",
        model,
        {"model": plan.files.model(_BEST)},
        section="beyond",
    )
    yield Plot(
        "best-statistics",
        "The best model's samples",
        "The random-filter, derivative and conditional statistics of Figure 6.",
        generic_statistics,
        {"natural": plan.files.natural_histograms, "histograms": [plan.files.histograms(_BEST)]},
        {"names": [_BEST]},
        section="beyond",
    )


def model(model: Path, files: list[Path], note: str) -> None:
    """What `mrf show` draws."""
    plots.save_figure(plots.model_figure(mrf.load(model)), *files, note=note)


@styled
def candidates(table: Path, files: list[Path], note: str) -> None:
    """Each candidate's PSNR against its size and its two costs."""
    frame = read_csv(table).set_index("candidate")
    figure = Figure(figsize=(WIDTH, 3))
    panels = figure.subplots(1, len(_COSTS), sharey=True)
    for axes, (cost, label) in zip(panels, _COSTS.items(), strict=True):
        for place, (name, row) in enumerate(frame.iterrows(), 1):
            if row.parent in frame.index:
                pair = frame.loc[[row.parent, name]]
                axes.plot(pair[cost], pair.psnr, color=GREY, linewidth=0.7)
            axes.plot(row[cost], row.psnr, "o", color=BLUE, markersize=8, zorder=3)
            style = {"color": "white", "size": 5.5, "ha": "center", "va": "center_baseline"}
            axes.text(row[cost], row.psnr, str(place), zorder=3, **style)
        axes.set(xlabel=label, xscale="log" if cost == "parameters" else "linear")
    panels[0].set_ylabel("PSNR on held-back crops (dB)")
    plots.save_figure(figure, *files, note=note)
