"""The look that all figures share, and the writing of them to files."""

import os
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure, FigureBase
from matplotlib.transforms import Bbox
from numpy.typing import ArrayLike

from mrf.files import atomic_path

# Okabe and Ito's colours, which stay distinct under the common kinds of colour blindness.
BLUE, VERMILION, GREEN, PURPLE = "#0072B2", "#D55E00", "#009E73", "#CC79A7"
ORANGE, SKY, INK, GREY = "#E69F00", "#56B4E9", "#222222", "#BDBDBD"
SERIES = (BLUE, VERMILION, GREEN, PURPLE, ORANGE, SKY, INK, GREY)

#: The text width of a two-column page, in inches.
WIDTH = 7.2

_STYLE: dict[Any, Any] = {
    "axes.edgecolor": "#555555",
    "axes.linewidth": 0.6,
    "axes.prop_cycle": f"cycler(color={SERIES})",
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlesize": 8,
    "figure.constrained_layout.use": True,
    "figure.labelsize": 8,
    "figure.titlesize": 9,
    "font.size": 8,
    "legend.fontsize": 7.5,
    "legend.frameon": False,
    "lines.linewidth": 1.1,
    "pdf.fonttype": 42,  # Publishers refuse the default Type 3 fonts.
    "savefig.dpi": 200,
    "xtick.labelsize": 7,
    "xtick.major.size": 2.5,
    "xtick.major.width": 0.6,
    "ytick.labelsize": 7,
    "ytick.major.size": 2.5,
    "ytick.major.width": 0.6,
}


def styled[**P, R](function: Callable[P, R]) -> Callable[P, R]:
    """Run `function` under the shared style, and leave matplotlib's settings as they were."""

    @wraps(function)
    def wrapper(*args: P.args, **kwargs: P.kwargs) -> R:
        with mpl.rc_context(_STYLE):
            return function(*args, **kwargs)

    return wrapper


def literal(text: str) -> str:
    """Return `text` as matplotlib must be given it to show it as typed: `$` starts mathematics."""
    return text.replace("$", r"\$")


def heading(figure: FigureBase, text: str) -> None:
    """Put a heading at the top left of a figure or subfigure."""
    figure.suptitle(literal(text), x=0.005, ha="left", fontweight="bold")


def show_image(axes: Axes, pixels: ArrayLike, low: float, high: float) -> None:
    """Draw grey pixels, with `low` black and `high` white."""
    # Small images are enlarged as sharp squares. Large ones are reduced, and must not alias.
    interpolation = "none" if max(np.shape(pixels)) <= 256 else "antialiased"
    axes.imshow(pixels, cmap="gray", vmin=low, vmax=high, interpolation=interpolation)
    axes.set(xticks=[], yticks=[])
    axes.spines[:].set_visible(False)


@styled
def save_figure(figure: Figure, *paths: str | os.PathLike[str], note: str = "") -> None:
    """Write `figure` atomically to each path, in the format of its suffix, with `note` beneath."""
    engine = figure.get_layout_engine()
    caption = figure.text(0.5, 0, literal(note), ha="center", va="top", color=VERMILION)
    try:
        # The layout takes longer than the drawing, so it is done once for all formats.
        if engine:
            engine.execute(figure)
        figure.set_layout_engine("none")
        parts = [figure.bbox, caption.get_window_extent().padded(4)] if note else [figure.bbox]
        page = Bbox.union(parts).transformed(figure.dpi_scale_trans.inverted())
        for path in paths:
            # Without its date, the same figure gives the same file.
            metadata = {"CreationDate": None} if Path(path).suffix.lower() == ".pdf" else None
            with atomic_path(path) as partial:
                figure.savefig(partial, bbox_inches=page, metadata=metadata)
    finally:
        caption.remove()
        figure.set_layout_engine(engine)
