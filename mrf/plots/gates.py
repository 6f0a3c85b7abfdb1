"""A gated field's filters, and what its states stand for."""

import math

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray

from mrf.model import GatedField
from mrf.model.gaussian import TorusGaussian
from mrf.plots.style import WIDTH, show_image, styled

_COLUMNS = 32


@styled
def gates_figure(model: GatedField) -> Figure:
    """Draw the filters, and for each state a sample of the field whose cliques are all in it."""
    rng, side = np.random.default_rng(0), 2 * model.size
    fields = (TorusGaussian(model.filters, row, side, model.stride) for row in model.precisions)
    textures = np.concatenate([field.sample(1, rng) for field in fields])
    order = np.argsort(textures.std(axis=(1, 2)))
    mosaics = {
        "Filters": _mosaic(model.filters),
        "Each state's texture, from the lowest contrast to the highest": _mosaic(textures[order]),
    }
    heights = [WIDTH * len(mosaic) / mosaic.shape[1] for mosaic in mosaics.values()]
    figure = Figure(figsize=(WIDTH, sum(heights) + 0.6))
    for axes, title in zip(figure.subplots(2, height_ratios=heights), mosaics, strict=True):
        show_image(axes, mosaics[title], -1, 1)
        axes.images[0].set_interpolation("none")
        axes.set_title(title)
    return figure


def _mosaic(squares: NDArray[np.float64]) -> NDArray[np.float64]:
    """Lay squares out in rows, each at full contrast, with white between them."""
    count, side = len(squares), squares.shape[1] + 1
    columns = min(_COLUMNS, max(math.ceil(2 * count**0.5), 8))
    reach = np.abs(squares).max(axis=(1, 2), keepdims=True).clip(min=1e-300)
    cells = np.pad(squares / reach, [(0, -count % columns), (0, 1), (0, 1)], constant_values=1)
    return cells.reshape(-1, columns, side, side).swapaxes(1, 2).reshape(-1, columns * side)
