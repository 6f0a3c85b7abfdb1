"""For each family of tasks: quality against time, calibration, and crops side by side."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray

from mrf.evaluation.uncertainty import LEVELS
from mrf.plots.style import GREY, SERIES, WIDTH, literal, save_figure, show_image, styled
from mrf_workflow.leaderboard.tables import contests_in
from mrf_workflow.shared.data.archives import read_images
from mrf_workflow.shared.data.photographs import centre
from mrf_workflow.shared.reporting.declarations import Plot, preferred

if TYPE_CHECKING:
    from mrf_workflow.leaderboard.plan import Contest
    from mrf_workflow.plan import Plan

_CROP = 96
_MARKERS = "osD^vPX<>"


def declare(plan: Plan) -> Iterator[Plot]:
    files, scores = plan.files, plan.files / "leaderboard.csv"
    for section, contests in plan.leaderboard.families.items() if plan.leaderboard else ():
        shown = _one_a_dataset(contests)
        labels = [contest.description for contest in shown]
        yield Plot(
            f"{section}-1-scores",
            f"{contests[0].task.family}: quality, time and calibration",
            "Left: mean PSNR against CPU time. Right: the share of true values inside each "
            "interval, less the share that it promises, so that honest error bars lie on zero. "
            "Solid lines are a method's own error bars, and dotted ones a constant.",
            draw_scores,
            {"scores": scores},
            {"contests": labels},
            section,
        )
        problem, methods = shown[0].problem, list(shown[0].cells)
        image, restored = problem.images[0], [files.restored(problem.stem, m, 0) for m in methods]
        yield Plot(
            f"{section}-2-crops",
            shown[0].title,
            f"The centre of the first image, {image}. Each PSNR is that of the whole image.",
            draw_crops,
            {"scores": scores, "restored": restored}
            | {"truth": files.truth(problem.stem), "observed": files.observed(problem.stem)},
            {"contest": labels[0], "image": image, "methods": methods},
            section,
        )


def _one_a_dataset(contests: list[Contest]) -> list[Contest]:
    by_dataset: dict[str, dict[str, Contest]] = {}
    for contest in contests:
        by_dataset.setdefault(contest.dataset.name, {})[contest.task.name] = contest
    return [tasks[preferred(["gaussian-25"], tasks, 1)[0]] for tasks in by_dataset.values()]


@styled
def draw_scores(scores: Path, contests: list[dict[str, Any]], files: list[Path], note: str) -> None:
    figure = Figure(figsize=(WIDTH, 2.3 * len(contests)))
    grid, styles = figure.subplots(len(contests), 2, squeeze=False), dict[str, dict[str, str]]()
    columns = ["coverage" if level == 90 else f"coverage_{level}" for level in LEVELS]
    for (speed, honesty), contest, rows in zip(
        grid, contests, contests_in(scores, contests), strict=True
    ):
        numbers = rows.reindex(columns=["psnr", "cpu_seconds", "mean_std", *columns])
        means = numbers.groupby(rows.method, sort=False).mean()
        # The input itself would squeeze the others into a corner.
        for method, row in means.drop(
            index="unchanged" if len(means) > 1 else [], errors="ignore"
        ).iterrows():
            style = styles.setdefault(str(method), _style(len(styles)))
            line = ":" if np.isnan(row.mean_std) else "-"
            speed.plot(max(row.cpu_seconds, 1e-4), row.psnr, linestyle="", **style)
            excess = 100 * row[columns] - LEVELS
            honesty.plot(LEVELS, excess, line, markersize=3, label=literal(str(method)), **style)
        honesty.axhline(0, color=GREY, linewidth=0.8, zorder=0)
        speed.set(xscale="log", xlabel="CPU seconds an image", ylabel="PSNR (dB)")
        speed.set_title(literal(contest["title"]), loc="left")
        speed.margins(0.12)
        honesty.set(xlabel="Level of the interval (%)", ylabel="Coverage less level (points)")
        honesty.legend(loc="center left", bbox_to_anchor=(1, 0.5), markerscale=1.6)
    save_figure(figure, *files)


def _style(index: int) -> dict[str, str]:
    return {"color": SERIES[index % (len(SERIES) - 1)], "marker": _MARKERS[index % len(_MARKERS)]}


@styled
def draw_crops(
    scores: Path,
    truth: Path,
    observed: Path,
    restored: list[Path],
    contest: dict[str, Any],
    image: str,
    methods: list[str],
    files: list[Path],
    note: str,
) -> None:
    (rows,) = contests_in(scores, [contest])
    psnr = rows[rows.image == image].set_index("method").psnr
    clean, seen, *estimates = (
        read_images(path, [image])[image] for path in (truth, observed, *restored)
    )
    factor = len(clean) // len(seen)
    panels: dict[str, NDArray[Any]] = {
        "Truth": clean,
        "Observed": seen.repeat(factor, 0).repeat(factor, 1),
    }
    for method, estimate in zip(methods, estimates, strict=True):
        if method != "unchanged":
            panels[f"{literal(method)}\n{psnr[method]:.2f} dB"] = estimate
    lines = math.ceil(len(panels) / 6)
    across = max(math.ceil(len(panels) / lines), 4)
    figure = Figure(figsize=(WIDTH, lines * (WIDTH / across + 0.3)))
    for index, (title, pixels) in enumerate(panels.items(), 1):
        axes = figure.add_subplot(lines, across, index, title=title)
        show_image(axes, centre(pixels, _CROP).clip(0, 255).round().astype(np.uint8), 0, 255)
    save_figure(figure, *files)
