"""Figures of the models and their samples. Each stage writes one figure to its `files`."""

from pathlib import Path

import numpy as np

from mrf import plots
from mrf.model import load_experts
from stages.histograms import TRAIN, natural_statistics, read_histograms, sampled_statistics


def marginals(
    models: list[Path], histograms: list[Path], files: list[Path], names: list[str], note: str
) -> None:
    """Figure 1."""
    figure = plots.marginals_figure(_marginals(names, models, histograms))
    plots.save_figure(figure, *files, note=note)


def cd_against_pcd(
    models: list[Path], histograms: list[Path], files: list[Path], names: list[str], note: str
) -> None:
    """Figure 2a, for the filter that is most active in the first model."""
    index = int(read_histograms(histograms[0])["activity"].argmax())
    figure = plots.potential_comparison_figure(_marginals(names, models, histograms), index)
    plots.save_figure(figure, *files, note=note)


def boundaries(samples: Path, files: list[Path], note: str) -> None:
    """Figure 3."""
    with np.load(samples) as archive:
        plots.save_figure(plots.boundary_figure(**archive), *files, note=note)


def filters(model: Path, files: list[Path], note: str) -> None:
    """Figure 5."""
    plots.save_figure(plots.filters_figure(load_experts(model)), *files, note=note)


def generic_statistics(
    natural: Path, histograms: list[Path], files: list[Path], names: list[str], note: str
) -> None:
    """Figure 6."""
    models = [sampled_statistics(read_histograms(path)) for path in histograms]
    reference = natural_statistics(read_histograms(natural), TRAIN)
    figure = plots.statistics_figure(reference, dict(zip(names, models, strict=True)))
    plots.save_figure(figure, *files, note=note)


def _marginals(
    names: list[str], models: list[Path], histograms: list[Path]
) -> dict[str, plots.Marginals]:
    return {
        name: plots.Marginals(
            load_experts(model),
            counts["natural_features"][TRAIN],
            counts["features"].sum(axis=(0, 1)),
        )
        for name, model, counts in zip(names, models, map(read_histograms, histograms), strict=True)
    }
