"""Figures 1.8, 1.9 and 1.11 of the chapter, and the statistics of the MCGSM's samples."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from matplotlib.image import AxesImage
from skimage.exposure import match_histograms

from baselines.densities.base import Array
from baselines.densities.mcgsm.images import ImageMCGSM
from mrf import plots
from mrf.statistics import GenericStatistics
from mrf_workflow.chapter.causal.samples import settled_samples
from mrf_workflow.chapter.panels import Panel, centre, grid, save_small, stretched
from mrf_workflow.shared.data.archives import read_images
from mrf_workflow.shared.reporting.declarations import Plot, preferred
from mrf_workflow.shared.statistics.histograms import TRAIN, natural_statistics, read_histograms

if TYPE_CHECKING:
    from mrf_workflow.plan import Plan


def declare(plan: Plan) -> Iterator[Plot]:
    if not (chapter := plan.chapter).causal:
        return
    section, (name,) = plan.config["causal"], preferred(["mcgsm-multiscale"], chapter.causal, 1)
    yield Plot(
        "figure1.8",
        "Figure 1.8",
        f"Filling in the centre of the image {plan.shown_image}: a local maximum of the MCGSM's "
        "density, and the posterior mean of a shipped MRF.",
        filling,
        {"filled": plan.files / "causal/filled.npz"},
        section="densities",
    )
    yield Plot(
        "figure1.9",
        "Figure 1.9",
        "A crop of each texture at half its resolution, above a histogram-matched sample of an "
        "MCGSM trained on it.",
        textures,
        {"pairs": plan.files / "causal/textures.npz"},
        section="densities",
    )
    yield Plot(
        "figure1.11",
        "Figure 1.11",
        "A training image of each data set, and a sample of the MCGSM trained on that set. Each "
        "panel is stretched to its own range.",
        large_samples,
        {
            "models": [chapter.mcgsm(dataset, name) for dataset in chapter.datasets],
            "images": [chapter.images(dataset, "train") for dataset in chapter.datasets],
        },
        {
            "datasets": list(chapter.datasets),
            "name": name,
            "size": min(section["samples"]["size"], 256),
            "margin": section["samples"]["margin"],
            "seed": section["seed"],
        },
        section="densities",
    )
    yield Plot(
        "mcgsm-statistics",
        "The MCGSM's samples",
        "The random-filter, derivative and conditional statistics of Figure 6.",
        statistics,
        {"natural": plan.files.natural_histograms, "histograms": chapter.histograms["mcgsm"]},
        section="densities",
    )


def filling(filled: Path, files: list[Path], note: str) -> None:
    """Figure 1.8."""
    original, damaged, *estimates = read_images(filled).items()
    panels = [original, (damaged[0], np.nan_to_num(damaged[1]))]
    for name, estimate in estimates:
        psnr = -10 * np.log10(np.mean((estimate.clip(0, 255) - original[1]) ** 2) / 255**2)
        panels.append((f"{name}, {psnr:.1f} dB", estimate))
    save_small(grid([[(title, pixels / 255) for title, pixels in panels]], 256), files, note)


def textures(pairs: Path, files: list[Path], note: str) -> None:
    """Figure 1.9."""
    panels = []
    for name, (crop, sample) in read_images(pairs).items():
        title, sample = _checked("Sample", sample, crop)
        matched = match_histograms(sample, crop)
        panels += [(name.title(), stretched(crop)), (title, stretched(matched))]
    save_small(grid([panels[::2], panels[1::2]]), files, note)


def large_samples(
    models: list[Path],
    images: list[Path],
    files: list[Path],
    datasets: list[str],
    name: str,
    size: int,
    margin: int,
    seed: int,
    note: str,
) -> None:
    """Figure 1.11, for the model of this `name` on each data set."""
    rng, rows = np.random.default_rng(seed), []
    for dataset, model, archive in zip(datasets, models, images, strict=True):
        image = next(iter(read_images(archive).values()))
        sample = settled_samples(ImageMCGSM.load(model), 1, size, margin, rng)[0]
        row = [(f"From {dataset}", centre(image, size)), _checked(name, sample, image)]
        rows.append([(title, stretched(pixels)) for title, pixels in row])
    save_small(grid(rows), files, note)


def statistics(natural: Path, histograms: Path, files: list[Path], note: str) -> None:
    """Figure 6 of Gao and Roth, for the MCGSM."""
    reference = natural_statistics(read_histograms(natural), TRAIN)
    models = {"mcgsm": GenericStatistics(**read_histograms(histograms))}
    figure = plots.statistics_figure(reference, models)
    for image in figure.findobj(AxesImage):
        image.set_interpolation("none")  # The PDF then holds each bin once.
    save_small(figure, files, note)


def _checked(title: str, sample: Array, natural: Array) -> Panel:
    """Blank a sample that has run off, which stretching its contrast would disguise."""
    sound = sample.std() <= 10 * np.nanstd(natural)
    return (title, sample) if sound else (f"{title}: ran off", np.zeros_like(sample))
