"""Figures 1.1, 1.4 and 1.10 of the chapter: what linear filters capture, and what they leave."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from scipy import stats

from baselines.densities.base import Array
from baselines.densities.linear import spectra
from baselines.densities.linear.models import ICA, LpSpherical
from baselines.densities.patches import to_patches
from mrf.plots.style import GREY, WIDTH, styled
from mrf_workflow.chapter.densities.cutting import read_patches
from mrf_workflow.chapter.panels import centre, draw_panel, grid, save_small, stretched
from mrf_workflow.shared.data.archives import read_images
from mrf_workflow.shared.reporting.declarations import Plot

if TYPE_CHECKING:
    from mrf_workflow.plan import Plan

# More patches than these hardly smooth the histograms of Figure 1.4.
_RESPONSE_PATCHES = 200_000
_CROP, _REACH = 160, 40
_SHOWN_FILTERS, _SHOWN_PATCHES = 64, 64
#: In standard deviations of a source.
_EDGES = np.linspace(-4, 4, 42)
_MIDDLES = (_EDGES[:-1] + _EDGES[1:]) / 2


def declare(plan: Plan) -> Iterator[Plot]:
    if not plan.chapter.datasets:
        return
    yield Plot(
        "figure1.1",
        "Figure 1.1",
        f"The centre of the image {plan.shown_image}. Whitening removes its pairwise correlations, "
        "and scrambling its Fourier phases keeps only those. Below, for the whole image: the log "
        "histogram of neighbouring pixels, and the correlation of pixels by their distance.",
        second_order,
        {"photographs": plan.files.photographs("test")},
        {"image": plan.shown_image, "seed": 0},
        section="densities",
    )
    if shown := _shown_fit(plan, "ica"):
        dataset, inputs, settings = shown
        count = min(_RESPONSE_PATCHES, 4 * plan.chapter.datasets[dataset].test_patches)
        yield Plot(
            "figure1.4",
            "Figure 1.4",
            f"ICA on {dataset}: up to 64 basis functions, evenly spaced by falling variance, and "
            "their filters. Below: two responses to test patches, in standard deviations. The "
            "correlation of their magnitudes is the median of all pairs. Each column of the "
            "conditional is scaled to its peak; for independent sources, all would be alike.",
            independent_components,
            inputs,
            settings | {"count": count},
            section="densities",
        )
    if shown := _shown_fit(plan, "lp"):
        dataset, inputs, settings = shown
        yield Plot(
            "figure1.10",
            "Figure 1.10",
            f"Test patches of {dataset} less their means, and samples of the Lp-spherical model. "
            "Each impostor has the same density under that model as the patch in its place.",
            stimulus,
            inputs,
            settings,
            section="densities",
        )


def _shown_fit(plan: Plan, kind: str) -> tuple[str, dict[str, str], dict[str, int]] | None:
    """Return the data set, inputs and settings of a figure on this kind of model, if any."""
    chapter = plan.chapter
    # The chapter's figures are of van Hateren's images.
    for key in sorted(chapter.datasets, key=lambda name: name != "vanhateren"):
        for name, fit in chapter.datasets[key].models.items():
            if fit.kind == kind:
                inputs = {"model": chapter.density(key, name), "test": chapter.images(key, "test")}
                return key, inputs, {"size": chapter.datasets[key].size, "seed": fit.seed}
    return None


@styled
def second_order(photographs: Path, files: list[Path], image: str, seed: int, note: str) -> None:
    """Figure 1.1."""
    grey = read_images(photographs, [image])[image].astype(float)
    figure = Figure(figsize=(WIDTH * 0.75, 3.9))
    halves = figure.add_gridspec(2)
    above, below = map(figure.add_subfigure, (halves[0], halves[1]))
    axes = above.subplot_mosaic("ADE") | below.subplot_mosaic("BC", width_ratios=[1, 2])
    scrambled = spectra.phase_scrambled(grey, np.random.default_rng(seed))
    for key, title, pixels in [
        ("A", "Photograph", grey),
        ("D", "Whitened", spectra.whitened(grey)),
        ("E", "Phases scrambled", scrambled),
    ]:
        draw_panel(axes[key], (title, stretched(centre(pixels, _CROP))))

    reach = min(_REACH, min(grey.shape) // 2)
    correlations = spectra.autocorrelation(grey, reach)
    pairs = np.histogram2d(grey[:, :-1].ravel(), grey[:, 1:].ravel(), 64, [(0, 256)] * 2)[0]
    _draw_table(axes["B"], np.log1p(pairs), (0, 256), "gray_r")
    title = f"Neighbours, ρ = {correlations[reach, reach + 1]:.2f}"
    axes["B"].set(title=title, xlabel="pixel", ylabel="pixel to its right")
    axes["C"].plot(correlations[reach, reach:], label="across")
    axes["C"].plot(correlations[reach:, reach], label="down")
    axes["C"].set(title="Autocorrelation", xlabel="distance in pixels", xlim=(0, reach))
    axes["C"].set_ylim(float(correlations.min(initial=0)), 1)
    axes["C"].legend()
    save_small(figure, files, note)


@styled
def independent_components(
    model: Path, test: Path, files: list[Path], size: int, count: int, seed: int, note: str
) -> None:
    """Figure 1.4, from `count` test patches."""
    transform = ICA.load(model).transform
    sources = transform.apply(read_patches(test, size, count, seed).points, np.float32)
    basis, filters = in_pixels(transform.matrix)
    # From coarse to fine: a source's share of the pixels' variance falls with its frequency.
    order = np.argsort(-np.linalg.norm(basis, axis=(1, 2)) * sources.std(axis=0))
    shown = order[np.linspace(0, len(order) - 1, min(_SHOWN_FILTERS, len(order)), dtype=int)]

    figure = Figure(figsize=(WIDTH * 0.85, 5))
    axes = figure.subplot_mosaic("AAABBB;CCDDEE", height_ratios=[1.7, 1])
    for key, title, patches in [("A", "Basis functions", basis), ("B", "Filters", filters)]:
        peaks = np.abs(patches).max(axis=(1, 2), keepdims=True)
        draw_panel(axes[key], (title, tiled(0.5 + (patches / peaks)[shown] / 2, 1)), 17)

    pair = sources[:, typical_pair(sources)]
    first, second = (pair / pair.std(axis=0)).T
    for source, label in [(first, "$s_1$"), (second, "$s_2$")]:
        heights = np.histogram(source, _EDGES)[0] / len(source) / np.diff(_EDGES)
        axes["C"].plot(_MIDDLES, heights, label=label)
    axes["C"].plot(_MIDDLES, stats.norm.pdf(_MIDDLES), color=GREY, label="normal", zorder=0)
    axes["C"].set(title="Marginals", xlabel="response", yscale="log", ylim=(1e-3, 5))
    axes["C"].legend(handlelength=0.8, borderaxespad=0, handletextpad=0.4)
    joint = np.histogram2d(first, second, [_EDGES, _EDGES])[0]
    limits = _EDGES[0], _EDGES[-1]
    _draw_table(axes["D"], np.log1p(joint), limits, "gray")
    _draw_table(axes["E"], joint / joint.max(axis=1, keepdims=True).clip(1), limits, "gray")
    for key, title in [("D", "$\\log p(s_1, s_2)$"), ("E", "$p(s_2 \\mid s_1)$")]:
        axes[key].set(title=title, xlabel="$s_1$", ylabel="$s_2$")
    save_small(figure, files, note)


def stimulus(model: Path, test: Path, files: list[Path], size: int, seed: int, note: str) -> None:
    """Figure 1.10."""
    points = read_patches(test, size, _SHOWN_PATCHES, seed).points
    impostors = LpSpherical.load(model).impostors(points, np.random.default_rng(seed))
    # One stretch for both sides, so that their contrasts can be compared.
    sides = stretched(np.array([tiled(to_patches(part), 0) for part in (points, impostors)]))
    panels = list(zip(["Natural patches", "Impostors"], sides, strict=True))
    save_small(grid([panels], 32, WIDTH / 3), files, note)


def in_pixels(matrix: Array) -> tuple[Array, Array]:
    """Return the basis functions and the zero-mean filters of a (D, D) matrix, as patches."""
    basis = to_patches(np.linalg.inv(matrix).T)
    filters = np.pad(matrix, [(0, 0), (0, 1)]).reshape(basis.shape)
    return basis, filters - filters.mean(axis=(1, 2), keepdims=True)


def typical_pair(sources: Array) -> list[int]:
    """Return the two columns whose magnitudes have the median correlation of all pairs."""
    pairs = np.triu_indices(sources.shape[1], 1)
    correlations = np.asarray(np.corrcoef(np.abs(sources).T, dtype=sources.dtype))[pairs]
    return [int(columns[np.argsort(correlations)[len(correlations) // 2]]) for columns in pairs]


def tiled(patches: Array, gap: int) -> Array:
    """Lay (N, side, side) patches out in rows of a square, with ones in the gaps."""
    across = int(np.ceil(len(patches) ** 0.5))
    widths = [(0, across**2 - len(patches)), (0, gap), (0, gap)]
    cells = np.pad(patches, widths, constant_values=1)
    return np.block([list(row) for row in np.split(cells, across)])


def _draw_table(axes: Axes, table: Array, limits: tuple[float, float], colours: str) -> None:
    """Draw a table whose first axis runs to the right."""
    extent = (*limits, *limits)
    axes.imshow(table.T, cmap=colours, origin="lower", extent=extent, interpolation="none")
