"""A model's filters, potentials and marginals (Gao & Roth, Figures 1, 2a, 4 and 5)."""

import math
from collections.abc import Mapping
from itertools import cycle
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure, FigureBase
from numpy.typing import NDArray

from mrf.model import Field, FieldOfExperts, GatedField
from mrf.plots.gates import gates_figure
from mrf.plots.style import (
    BLUE,
    GREEN,
    GREY,
    VERMILION,
    WIDTH,
    heading,
    literal,
    show_image,
    styled,
)
from mrf.statistics import BINS, filter_gains, kl_divergence

_REACH = 150
# Close together near zero, where a potential's peak is a fraction of a grey level wide.
_RESPONSES = np.sinh(np.linspace(-1, 1, 301) * np.arcsinh(20 * _REACH)) / 20
_RESPONSE_LABEL = "filter response (grey levels)"
_COLUMNS = 4
# The earlier procedure, then the paper's.
_PAIR = VERMILION, BLUE


class Marginals(NamedTuple):
    """A model, with the (F, bins) `feature_histograms` of natural patches and of its samples."""

    model: FieldOfExperts
    natural: NDArray[np.float64]
    sampled: NDArray[np.float64]


@styled
def model_figure(model: Field) -> Figure:
    """Draw each filter with its potential, relative to the potential's peak.

    Responses are those of the filter at unit norm (see `mrf.statistics.standard_filters`), so a
    filter that has decayed shows a flat potential. A gated field gets `gates_figure`.
    """
    if isinstance(model, GatedField):
        return gates_figure(model)
    assert isinstance(model, FieldOfExperts)
    columns = min(model.count, _COLUMNS)
    figure = Figure(figsize=(0.6 + 1.65 * columns, 0.5 + 1.15 * _rows(model, _COLUMNS)))
    panels = _panels(figure, model, _COLUMNS)
    _draw_potentials(panels, model, headroom=0.7)
    for axes, taps in zip(panels, model.filters, strict=True):
        _inset_filter(axes, taps)
    _label_responses(panels)
    figure.supxlabel(_RESPONSE_LABEL)
    figure.supylabel("potential")
    return figure


@styled
def filters_figure(model: FieldOfExperts) -> Figure:
    """Draw the filters, each at full contrast with zero as mid-grey."""
    figure = Figure(figsize=(0.9 * min(model.count, 8), 0.9 * _rows(model, 8)))
    _draw_filters(figure, model, 8)
    return figure


@styled
def marginals_figure(models: Mapping[str, Marginals]) -> Figure:
    """Draw each named model's filters and potentials, with both marginals and their KL."""
    heights = [0.5 + 1.35 * _rows(entry.model, _COLUMNS) for entry in models.values()]
    figure = Figure(figsize=(WIDTH, sum(heights) + 0.3))
    grid = figure.add_gridspec(len(models) + 1, height_ratios=[*heights, 0.3])
    *parts, footer = (figure.add_subfigure(grid[row]) for row in range(grid.nrows))
    for part, (name, (model, natural, sampled)) in zip(parts, models.items(), strict=True):
        heading(part, name)
        panels = _panels(part, model, _COLUMNS)
        # A potential spans far fewer decades than a marginal, so it has an axis of its own.
        twins = [axes.twinx() for axes in panels]
        _draw_potentials(twins, model, headroom=1 / 3)
        for index, (axes, twin) in enumerate(zip(panels, twins, strict=True)):
            twin.tick_params(labelright=index % _COLUMNS == _COLUMNS - 1, colors=GREEN)
            twin.spines["right"].set(visible=True, color=GREEN)
            draw_marginal(axes, natural[index], color=GREY, linewidth=2.6, label="natural patches")
            draw_marginal(axes, sampled[index], color=BLUE, linewidth=0.8, label="model samples")
            label = _kl_label(natural[index], sampled[index])
            axes.text(0.03, 1, label, transform=axes.transAxes, size=7, va="top")
            axes.set(ylim=(1e-6, 100), yticks=[1e-6, 1e-4, 1e-2, 1])
            _inset_filter(twin, model.filters[index])
        _label_responses(panels)
        for twin in twins:
            twin.minorticks_off()
    parts[-1].supxlabel(_RESPONSE_LABEL)
    footer.legend(handles=[*panels[0].lines, *twins[0].lines], loc="center", ncols=3)
    return figure


@styled
def potential_comparison_figure(models: Mapping[str, Marginals], index: int) -> Figure:
    """Compare the potential and marginal of one filter, which the named models share."""
    figure = Figure(figsize=(WIDTH, 2.6))
    potentials, marginals, peaks = figure.subplots(1, 3)
    first = next(iter(models.values()))
    for axes in (marginals, peaks):
        draw_marginal(axes, first.natural[index], color=GREY, linewidth=3, label="natural patches")
    for (name, entry), colour in zip(models.items(), cycle(_PAIR)):
        label = f"{literal(name)} ({_kl_label(entry.natural[index], entry.sampled[index])})"
        potentials.semilogy(_RESPONSES, _potentials(entry.model)[index], color=colour)
        for axes in (marginals, peaks):
            draw_marginal(axes, entry.sampled[index], color=colour, linewidth=0.9, label=label)
    _inset_filter(marginals, first.model.filters[index])
    potentials.set(title="Potential, relative to its peak", xlim=(-_REACH, _REACH))
    marginals.set(title="Marginal", xlim=(-_REACH, _REACH), ylim=(1e-6, 1), ylabel="probability")
    peaks.set(title="Peak of the marginal", xlim=(-8, 8), yscale="linear", ylim=(0, None))
    marginals.set_xlabel(_RESPONSE_LABEL)
    figure.legend(*peaks.get_legend_handles_labels(), loc="outside upper center", ncols=3)
    return figure


@styled
def initialisation_figure(
    runs: Mapping[str, tuple[FieldOfExperts, FieldOfExperts | None]],
) -> Figure:
    """Draw each named run's initial potential and learned filters, from (first, last) models.

    A run that diverged has no last model.
    """
    figure = Figure(figsize=(WIDTH, 0.2 + 1.1 * max(len(runs), 2)))
    left, right = figure.subfigures(1, 2, width_ratios=[1, 2], squeeze=False)[0]
    axes = left.subplots()
    parts = right.subfigures(len(runs), 1, squeeze=False).ravel()
    for part, colour, (name, (first, last)) in zip(parts, cycle(_PAIR), runs.items()):
        axes.semilogy(_RESPONSES, _potentials(first)[0], color=colour)
        part.suptitle(literal(name), color=colour, fontweight="bold")
        if last:
            _draw_filters(part, last, 8)
    axes.set(title="Initial potential", xlabel=_RESPONSE_LABEL, xlim=(-_REACH, _REACH))
    return figure


def draw_marginal(axes: Axes, counts: NDArray[np.float64], **style: object) -> None:
    """Draw counts over `BINS` as probabilities, on a logarithmic axis."""
    shares = np.where(counts > 0, counts, np.nan) / counts.sum()
    # The outer bins hold whole tails, and would show as spikes.
    axes.semilogy(BINS[1:-1], shares[1:-1], **style)


def _kl_label(natural: NDArray[np.float64], sampled: NDArray[np.float64]) -> str:
    return f"KL {kl_divergence(natural, sampled):.4f}" if sampled.any() else "no samples"


def _rows(model: FieldOfExperts, columns: int) -> int:
    return math.ceil(model.count / columns)


def _panels(figure: FigureBase, model: FieldOfExperts, columns: int) -> list[Axes]:
    """Give each filter its axes."""
    grid = figure.add_gridspec(_rows(model, columns), min(model.count, columns))
    panels = [figure.add_subplot(grid[divmod(index, columns)]) for index in range(model.count)]
    for index, axes in enumerate(panels):
        axes.tick_params(labelleft=index % columns == 0, labelbottom=False)
    return panels


def _label_responses(panels: list[Axes]) -> None:
    for axes in panels:
        axes.set(xlim=(-_REACH, _REACH), xticks=[-100, 0, 100])
        axes.minorticks_off()
    for axes in panels[-_COLUMNS:]:
        axes.tick_params(labelbottom=True)


def _potentials(model: FieldOfExperts) -> NDArray[np.float64]:
    log_potentials = model.log_potentials(np.outer(_RESPONSES, filter_gains(model))).T
    return np.exp(np.maximum(log_potentials - log_potentials.max(axis=1, keepdims=True), -30))


def _draw_potentials(panels: list[Axes], model: FieldOfExperts, headroom: float) -> None:
    potentials = _potentials(model)
    decades = int(np.clip(np.ceil(-np.log10(potentials.min())), 1, 8))
    limits = 10.0**-decades, 10.0 ** (headroom * decades)
    for axes, potential in zip(panels, potentials, strict=True):
        axes.semilogy(_RESPONSES, potential, color=GREEN, label="potential, relative to its peak")
        axes.set(yticks=[limits[0], 1], ylim=limits)


def _draw_filters(figure: FigureBase, model: FieldOfExperts, columns: int) -> None:
    panels = _panels(figure, model, columns)
    for axes, taps in zip(panels, model.filters, strict=True):
        _draw_filter(axes, taps)


def _inset_filter(axes: Axes, taps: NDArray[np.float64]) -> None:
    inset = axes.inset_axes((0.76, 0.66, 0.24, 0.34))
    inset.set_anchor("NE")
    _draw_filter(inset, taps)


def _draw_filter(axes: Axes, taps: NDArray[np.float64]) -> None:
    reach = np.abs(taps).max() or 1.0
    show_image(axes, taps, -reach, reach)
    axes.spines[:].set_visible(True)
