"""Figures that set a variant of the ablation beside its base model."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mrf import plots
from mrf.learning import Settings, initial_model
from mrf.model import load_experts
from mrf_workflow.paper.ablation.measures import distinct_filters
from mrf_workflow.paper.ablation.variants import load_variant
from mrf_workflow.shared.data.archives import read_images
from mrf_workflow.shared.reporting.declarations import Plot
from mrf_workflow.shared.reporting.sheets import read_csv

if TYPE_CHECKING:
    from mrf_workflow.paper.ablation.plan import Run
    from mrf_workflow.plan import Plan


def declare(plan: Plan) -> Iterator[Plot]:
    if (ablation := plan.paper.experiments.get("ablation")) is None:
        return

    def paths(runs: list[Run], suffix: str) -> list[str]:
        return [plan.files / f"{ablation.stems[run]}{suffix}" for run in runs]

    if runs := ablation.pair(normalise_filters=False):
        yield Plot(
            "figure2b",
            "Figure 2b",
            f"Filter coefficients and norms during training: {runs[0][0]} beside {runs[1][0]}. The "
            "paper shows coefficients that decay to zero or disperse without normalisation.",
            normalisation,
            {"histories": paths(runs, ".history.csv")},
        )
    if runs := ablation.pair(initialisation="uniform"):
        yield Plot(
            "figure4",
            "Figure 4",
            "Initial potentials, relative to their peaks, and the filters learned from each: "
            f"{runs[0][0]} beside {runs[1][0]}. In the paper, the uniform start learns a Laplacian "
            "several times over, and the broad one more varied filters.",
            initialisation,
            {"photographs": plan.files.photographs("train"), "models": paths(runs, ".json")},
            {"settings": [ablation.trainings[run].given for run in runs]},
        )


def normalisation(histories: list[Path], files: list[Path], note: str) -> str | None:
    """Figure 2b, from the histories of training without and with normalisation."""
    runs = {}
    for title, path in zip(("Without normalisation", "With normalisation"), histories, strict=True):
        history = read_csv(path)
        runs[f"{title}: training diverged" if history.empty else title] = history
    plots.save_figure(plots.history_figure(runs), *files, note=note)
    if (history := next(iter(runs.values()))).empty:
        return None
    norms = history.filter(regex=r"^norm_").iloc[-1]
    return f"Ours start at unit norm, and end between {norms.min():.2g} and {norms.max():.2g}."


def initialisation(
    photographs: Path,
    models: list[Path],
    files: list[Path],
    settings: list[dict[str, Any]],
    note: str,
) -> str | None:
    """Figure 4, from the `models` that these `settings` gave."""
    images, runs = read_images(photographs).values(), {}
    for path, given in zip(models, settings, strict=True):
        chosen, last = Settings(**given), load_experts(path) if load_variant(path) else None
        title = f"{chosen.initialisation.capitalize()} initialisation"
        first = initial_model(images, chosen)
        runs[title if last else f"{title}: training diverged"] = first, last
    plots.save_figure(plots.initialisation_figure(runs), *files, note=note)
    counts = [distinct_filters(last.filters) for _, last in runs.values() if last]
    if len(counts) < 2:
        return None
    return f"Ours amount to {counts[0]:.1f} and {counts[1]:.1f} distinct patterns."
