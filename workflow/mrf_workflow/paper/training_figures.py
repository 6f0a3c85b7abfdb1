"""The course of training under the paper's procedure as written, and under ours."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from matplotlib.figure import Figure

from mrf.plots.style import BLUE, GREY, VERMILION, WIDTH, literal, save_figure, styled
from mrf_workflow.shared.reporting.declarations import Plot
from mrf_workflow.shared.reporting.sheets import read_csv

if TYPE_CHECKING:
    from mrf_workflow.plan import Plan

_NAMES = ["pcd-3x3-8-as-written", "pcd-3x3-8"]


def declare(plan: Plan) -> Iterator[Plot]:
    if set(_NAMES) <= plan.models.keys():
        yield Plot(
            "training",
            "Training as written, and with our stabilisers",
            "The mismatch is the mean log-precision of the data's cliques less that of the "
            "chains'. It is positive where the chains are rougher than photographs, and stays at "
            "zero once training has converged. The paper shows no such curve.",
            curves,
            {"histories": list(map(plan.files.history, _NAMES))},
        )


@styled
def curves(histories: list[Path], files: list[Path], note: str) -> str:
    """One panel a model, on one scale."""
    figure, spreads = Figure(figsize=(WIDTH, 2.4)), []
    panels = figure.subplots(1, 2, sharey=True)
    for axes, name, path, colour in zip(panels, _NAMES, histories, (VERMILION, BLUE), strict=True):
        history = read_csv(path)
        axes.axhline(0, color=GREY, linewidth=0.8)
        axes.plot(history["update"], history.mismatch, color=colour, linewidth=0.9)
        axes.set(title=literal(name), xlabel="update")
        spreads.append((history.mismatch.tail(len(history) // 4 + 1) ** 2).mean() ** 0.5)
    panels[0].set_ylabel("mismatch (nats)")
    save_figure(figure, *files, note=note)
    written, ours = spreads
    return (
        f"Over the last quarter, its root mean square is {written:.2f} as written and {ours:.2f} "
        "with the stabilisers."
    )
