"""Panels of grey pixels, in files that stay small although noisy pixels hardly compress."""

from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from PIL import Image

from baselines.densities.base import Array
from mrf.plots.style import WIDTH, literal, save_figure, show_image, styled

#: A title, and pixels from 0 (black) to 1 (white).
Panel = tuple[str, Array]

#: Textured panels look the same with this few greys, and their files are half the size.
TEXTURE_GREYS = 16


def centre(image: Array, size: int) -> Array:
    """Return the central square of this side, or as much of it as the image has."""
    top, left = (max(side - size, 0) // 2 for side in image.shape)
    return image[top : top + size, left : left + size]


def stretched(pixels: Array) -> Array:
    """Map all but the outer half percent at each end to 0-1. NaN, for saturation, is white."""
    low, high = np.nanpercentile(pixels, [0.5, 99.5])
    return np.nan_to_num((pixels - low) / (high - low or 1), nan=1)


def draw_panel(axes: Axes, panel: Panel, greys: int = TEXTURE_GREYS) -> None:
    """Draw a panel, rounded to so many greys."""
    title, pixels = panel
    show_image(axes, np.round(pixels * (greys - 1)), 0, greys - 1)
    axes.set_title(literal(title))


@styled
def grid(rows: list[list[Panel]], greys: int = TEXTURE_GREYS, side: float = WIDTH / 4) -> Figure:
    """Draw rows of square panels, each `side` inches wide."""
    figure = Figure(figsize=(side * len(rows[0]), (side + 0.2) * len(rows)))
    cells = figure.subplots(len(rows), len(rows[0]), squeeze=False)
    for places, row in zip(cells, rows, strict=True):
        for axes, panel in zip(places, row, strict=True):
            draw_panel(axes, panel, greys)
    return figure


def save_small(figure: Figure, files: list[Path], note: str) -> None:
    """Write a figure's PNG file, with a palette, and its other files."""
    save_figure(figure, *files, note=note)
    with Image.open(files[0]) as png:
        pixels = np.asarray(png.convert("RGB"))
    # Half the palette is set aside for greys, which would otherwise be tinted by nearby colours.
    coloured = (pixels != pixels[..., :1]).any(axis=2)
    indices, palette = pixels[..., 0] // 2, np.linspace(0, 255, 128).astype(int).repeat(3).tolist()
    if coloured.any():
        colours = Image.fromarray(pixels[coloured][None]).quantize(128, Image.Quantize.MAXCOVERAGE)
        indices[coloured] = 128 + np.asarray(colours)[0]
        palette += colours.getpalette() or []
    paletted = Image.fromarray(indices)
    paletted.putpalette(palette)
    paletted.save(files[0], optimize=True)
