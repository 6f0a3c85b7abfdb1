"""Likelihood against denoising PSNR and against the KL divergence of the samples."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from mrf import plots
from mrf.plots.style import SERIES, WIDTH, literal, styled
from mrf_workflow.shared.reporting.declarations import Plot
from mrf_workflow.shared.reporting.sheets import read_csv

if TYPE_CHECKING:
    from mrf_workflow.plan import Plan


def declare(plan: Plan) -> Iterator[Plot]:
    if not (plan.chapter.rated and plan.denoising_cells):
        return
    protocol, sigma = plan.shown_condition
    yield Plot(
        "likelihood",
        "Likelihood against denoising and sample statistics",
        "PSNR is under the plain likelihood. KL is the mean over the eight statistics of Figure 6, "
        "from patches of the training photographs. Vertical bars join the forward and reverse "
        "estimates, and are too far apart to rank a model whose mark is hollow.",
        draw,
        {
            "table": plan.files.table("likelihood")["csv"],
            "scores": plan.files / "denoising.csv",
            "statistics": plan.files / "statistics.csv",
        },
        {"protocol": protocol, "sigma": sigma},
        section="likelihood",
    )


@styled
def draw(
    table: Path,
    scores: Path,
    statistics: Path,
    files: list[Path],
    protocol: str,
    sigma: float,
    note: str,
) -> None:
    """Draw each model in each panel for which it has both values."""
    rates, psnr, kl = read_csv(table).set_index("model"), read_csv(scores), read_csv(statistics)
    psnr = psnr[(psnr.protocol == protocol) & (psnr.sigma == sigma)]
    kl = kl[(kl.patches == "train-images") & (kl.statistic != "features")]
    figure = Figure(figsize=(WIDTH, 3))
    left, right = figure.subplots(1, 2, sharey=True)
    _scatter(left, rates, psnr.groupby("method").psnr.mean())
    _scatter(right, rates, kl.groupby("model").kl.mean())
    left.set(xlabel=f"PSNR (dB) at σ = {sigma:g}, protocol {protocol}")
    left.set(ylabel="log-likelihood (bits a pixel)")
    right.set(xlabel="KL divergence of the samples (nats)", xscale="log")
    figure.legend(*right.get_legend_handles_labels(), loc="outside right center")
    plots.save_figure(figure, *files, note=note)


def _scatter(axes: Axes, rates: pd.DataFrame, values: pd.Series) -> None:
    for place, (name, row) in enumerate(rates.iterrows()):
        colour, value = SERIES[place % len(SERIES)], values.get(name, float("nan"))
        axes.plot([value, value], [row["reverse"], row["forward"]], color=colour)
        marker = "s" if row["exactness"] == "exact" else "o"
        middle, fill = (row["reverse"] + row["forward"]) / 2, "full" if row["agree"] else "none"
        axes.plot(value, middle, marker, color=colour, fillstyle=fill, label=literal(str(name)))
