"""Figures 1.6 and 1.7 of the chapter."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from baselines import densities
from baselines.densities.base import Array
from baselines.densities.mcgsm.images import ImageMCGSM
from baselines.densities.patches import cut_patches, to_patches
from mrf.plots import save_figure
from mrf.plots.style import BLUE, INK, VERMILION, WIDTH, literal, show_image, styled
from mrf_workflow.chapter.causal.samples import settled_samples
from mrf_workflow.chapter.densities.cutting import read_patches
from mrf_workflow.shared.reporting.declarations import Plot, preferred
from mrf_workflow.shared.reporting.sheets import read_csv

if TYPE_CHECKING:
    from mrf_workflow.plan import Plan

#: A panel of Figure 1.7 has this many patches along each side.
GRID = 6

_MARKS = {"exact": "", "estimate": "≈ ", "lower bound": "≥ "}


def declare(plan: Plan) -> Iterator[Plot]:
    if not (chapter := plan.chapter).datasets:
        return
    yield Plot(
        "figure1.6",
        "Figure 1.6",
        "The multi-information that each model captures: patch models in blue, and rates on "
        "whole images in orange. Open marks are estimates (≈) or lower bounds (≥). A bar is "
        "the 95% interval, paired by image, of the gain over pca or over the lowest rate.",
        ranking,
        {"table": plan.files / "densities.csv"},
        section="densities",
        lead=not plan.paper.judged,
    )
    (key,) = preferred(["vanhateren"], chapter.datasets, 1)
    dataset = chapter.datasets[key]
    patch_models = preferred(["pca", "gsm", "isa", "mogsm"], dataset.models, 4)
    causal = preferred(["mcgsm"], chapter.causal, 1)
    yield Plot(
        "figure1.7",
        "Figure 1.7",
        f"Samples of models of {key}, and test patches, without their means and on one grey scale. "
        "Unlike the chapter's, these models were trained without added Gaussian noise.",
        samples,
        {
            "models": [chapter.density(key, name) for name in patch_models],
            "causal": [chapter.mcgsm(key, name) for name in causal],
            "images": chapter.images(key, "test"),
        },
        {
            "names": patch_models + [f"{name}, cut from images" for name in causal],
            "margin": plan.config["causal"]["samples"]["margin"] if causal else 0,
            "size": dataset.size,
            "seed": dataset.seed,
        },
        section="densities",
    )


@styled
def ranking(table: Path, files: list[Path], note: str) -> None:
    """Figure 1.6, with a panel for each data set."""
    groups = read_csv(table).groupby("dataset", sort=False)
    figure = Figure(figsize=(WIDTH / 2 * max(len(groups), 1.4), 0.9 + 0.16 * groups.size().max()))
    for axes, (dataset, rows) in zip(
        figure.subplots(1, len(groups), squeeze=False)[0], groups, strict=True
    ):
        _draw_ranking(axes, rows.sort_values(["unit", "multi_information"]))
        axes.set(title=literal(str(dataset)), xlabel="Multi-information (bits a pixel)")
    save_figure(figure, *files, note=note)


def _draw_ranking(axes: Axes, rows: pd.DataFrame) -> None:
    # A gap keeps the whole-image rates apart from the patch models.
    places = np.arange(len(rows)) + 0.8 * (rows.unit == "pixel").to_numpy()
    for place, row in zip(places, rows.to_dict("records"), strict=True):
        value, colour = row["multi_information"], BLUE if row["unit"] == "patch" else VERMILION
        reach = np.nan_to_num(row["gain_high"] - row["gain"])
        face = colour if row["exactness"] == "exact" else "white"
        axes.errorbar(value, place, xerr=reach, fmt="o", color=colour, mfc=face, ms=3.5, lw=0.8)
        axes.annotate(
            f"{_MARKS[row['exactness']]}{value:.3f}",
            (value + reach, place),
            xytext=(4, 0),
            textcoords="offset points",
            va="center",
            fontsize=6.5,
            color=INK,
        )
    axes.set_yticks(places, list(map(literal, rows.model)))
    low, high = axes.get_xlim()
    axes.set(xlim=(low, high + 0.14 * (high - low)), ylim=(-0.7, places[-1] + 0.7))


@styled
def samples(
    models: list[Path],
    causal: list[Path],
    images: Path,
    files: list[Path],
    names: list[str],
    size: int,
    margin: int,
    seed: int,
    note: str,
) -> None:
    """Figure 1.7: each model's samples, and patches of `images`, on one grey scale.

    `names` are those of the patch `models`, and then of the `causal` models of whole images.
    """
    rng = np.random.default_rng(seed)
    panels = [densities.load(path).sample(GRID**2, rng) for path in models]
    for path in causal:
        wholes = settled_samples(ImageMCGSM.load(path), GRID, GRID * size, margin, rng)
        panels.append(cut_patches(list(np.nan_to_num(wholes)), size, GRID**2, rng).points)
    panels.append(read_patches(images, size, GRID**2, seed).points)
    limit = 2.5 * float(panels[-1].std())
    rows = math.ceil(len(panels) / 3)
    figure = Figure(figsize=(0.75 * WIDTH, rows * (WIDTH / 4 + 0.2)))
    for index, (title, points) in enumerate(zip([*names, "Natural images"], panels, strict=True)):
        axes = figure.add_subplot(rows, 3, index + 1)
        show_image(axes, _tiled(to_patches(points)), -limit, limit)
        axes.set_title(literal(title))
    save_figure(figure, *files, note=note)


def _tiled(patches: Array) -> Array:
    framed = np.pad(patches, [(0, 0), (0, 1), (0, 1)], constant_values=np.nan)
    return np.block([list(row) for row in np.split(framed, GRID)])[:-1, :-1]
