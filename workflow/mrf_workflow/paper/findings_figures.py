"""The picture that opens the report: Table 1 and the samples' KL, each beside its yardstick."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from matplotlib.figure import Figure

from mrf.plots.style import BLUE, GREY, INK, WIDTH, literal, save_figure, styled
from mrf_workflow.shared.reporting.declarations import Plot
from mrf_workflow.shared.reporting.sheets import read_csv
from mrf_workflow.shared.statistics.divergences import FLOOR_MODEL

if TYPE_CHECKING:
    from mrf_workflow.plan import Plan


def declare(plan: Plan) -> Iterator[Plot]:
    if not plan.methods:
        return
    protocol, sigma = plan.shown_condition
    right = (
        " Right: how far each MRF's samples are from patches of the training photographs, as the "
        "mean KL divergence over the eight statistics of Figure 6. The line is the floor, which a "
        "perfect model would reach."
    )
    yield Plot(
        "findings",
        "Denoising and samples" if plan.sampled else "Denoising",
        f"Mean PSNR at σ = {sigma:g}, protocol {protocol}.{right * bool(plan.sampled)}",
        findings,
        {"table": plan.files.table("table1")["csv"], "statistics": plan.files / "statistics.csv"},
        {"protocol": protocol, "sigma": sigma},
        lead=True,
    )


@styled
def findings(
    table: Path, statistics: Path, files: list[Path], protocol: str, sigma: float, note: str
) -> None:
    """A row for each method, with a panel for each measure."""
    rows, kl = read_csv(table).dropna(subset="psnr"), read_csv(statistics)
    rows = rows[(rows.protocol == protocol) & np.isclose(rows.sigma, sigma)]
    kl = kl[(kl.patches == "train-images") & (kl.statistic != "features")]
    means, places = kl.groupby("model").kl.mean(), np.arange(len(rows))
    figure = Figure(figsize=(WIDTH, 0.9 + 0.2 * len(rows)))
    panels = figure.subplots(1, 1 + bool(len(kl)), sharey=True, squeeze=False)[0]
    for axes in panels:
        axes.grid(axis="y", color="#EEEEEE")
    if rows.published_psnr.notna().any():
        panels[0].plot(rows.published_psnr, places, "o", color=INK, mfc="none", label="published")
    panels[0].plot(rows.psnr, places, "o", color=BLUE, markersize=4, label="this run")
    panels[0].set(xlabel="PSNR (dB), higher is better", ylim=(len(rows) - 0.5, -0.5))
    panels[0].set_yticks(places, list(map(literal, rows.method)))
    figure.legend(loc="outside upper center", ncols=2)
    for axes in panels[1:]:
        axes.semilogx(rows.method.map(means), places, "o", color=BLUE, markersize=4)
        axes.axvline(means[FLOOR_MODEL], color=GREY)
        axes.set(xlabel="KL of the samples (nats), lower is better")
    save_figure(figure, *files, note=note)
