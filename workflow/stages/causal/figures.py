"""Figures 1.8, 1.9 and 1.11 of the chapter, and the statistics of the MCGSM's samples."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from matplotlib.image import AxesImage
from PIL import Image
from skimage.exposure import match_histograms

from baselines.densities.base import Array
from baselines.densities.mcgsm.images import ImageMCGSM
from mrf import plots
from mrf.plots.style import WIDTH, literal, show_image, styled
from mrf.statistics import GenericStatistics
from stages.archives import read_images
from stages.causal.samples import settled_samples
from stages.histograms import TRAIN, natural_statistics, read_histograms

#: A title, and pixels from 0 (black) to 1 (white).
Panel = tuple[str, Array]

# Textured panels look the same with this few greys, and their files are half the size.
_TEXTURE_GREYS = 16


def filling(filled: Path, files: list[Path], note: str) -> None:
    """Figure 1.8."""
    original, damaged, *estimates = read_images(filled).items()
    panels = [original, (damaged[0], np.nan_to_num(damaged[1]))]
    for name, estimate in estimates:
        psnr = -10 * np.log10(np.mean((estimate.clip(0, 255) - original[1]) ** 2) / 255**2)
        panels.append((f"{name}, {psnr:.1f} dB", estimate))
    _save(_grid([[(title, pixels / 255) for title, pixels in panels]], 256), files, note)


def textures(pairs: Path, files: list[Path], note: str) -> None:
    """Figure 1.9."""
    panels = []
    for name, (crop, sample) in read_images(pairs).items():
        title, sample = _checked("Sample", sample, crop)
        matched = match_histograms(sample, crop)
        panels += [(name.title(), _stretched(crop)), (title, _stretched(matched))]
    _save(_grid([panels[::2], panels[1::2]], _TEXTURE_GREYS), files, note)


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
        top, left = (max(side - size, 0) // 2 for side in image.shape)
        crop = image[top : top + size, left : left + size]
        sample = settled_samples(ImageMCGSM.load(model), 1, size, margin, rng)[0]
        row = [(f"From {dataset}", crop), _checked(name, sample, image)]
        rows.append([(title, _stretched(pixels)) for title, pixels in row])
    _save(_grid(rows, _TEXTURE_GREYS), files, note)


def statistics(natural: Path, histograms: Path, files: list[Path], note: str) -> None:
    """Figure 6 of Gao and Roth, for the MCGSM."""
    reference = natural_statistics(read_histograms(natural), TRAIN)
    models = {"mcgsm": GenericStatistics(**read_histograms(histograms))}
    figure = plots.statistics_figure(reference, models)
    for image in figure.findobj(AxesImage):
        image.set_interpolation("none")  # The PDF then holds each bin once.
    _save(figure, files, note)


def _checked(title: str, sample: Array, natural: Array) -> Panel:
    """Blank a sample that has run off, which stretching its contrast would disguise."""
    sound = sample.std() <= 10 * np.nanstd(natural)
    return (title, sample) if sound else (f"{title}: ran off", np.zeros_like(sample))


def _stretched(pixels: Array) -> Array:
    low, high = np.nanpercentile(pixels, [0.5, 99.5])
    return np.nan_to_num((pixels - low) / (high - low or 1), nan=1)


@styled
def _grid(rows: list[list[Panel]], greys: int) -> Figure:
    side = WIDTH / 4
    figure = Figure(figsize=(side * len(rows[0]), (side + 0.2) * len(rows)))
    for cells, row in zip(
        figure.subplots(len(rows), len(rows[0]), squeeze=False), rows, strict=True
    ):
        for axes, (title, pixels) in zip(cells, row, strict=True):
            show_image(axes, np.round(pixels * (greys - 1)), 0, greys - 1)
            axes.set_title(literal(title))
    return figure


def _save(figure: Figure, files: list[Path], note: str) -> None:
    plots.save_figure(figure, *files, note=note)
    with Image.open(files[0]) as png:
        paletted = png.convert("RGB").quantize(256, Image.Quantize.MAXCOVERAGE)
    paletted.save(files[0], optimize=True)
