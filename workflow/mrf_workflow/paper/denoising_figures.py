"""Figures of denoising. Each stage writes one figure to its `files`."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from mrf import plots
from mrf.evaluation import psnr, ssim
from mrf_workflow.shared.data.archives import read_images
from mrf_workflow.shared.grid.per_image import psnr_table
from mrf_workflow.shared.reporting.declarations import Plot, preferred

if TYPE_CHECKING:
    from mrf_workflow.plan import Plan


def declare(plan: Plan) -> Iterator[Plot]:
    if not plan.methods:
        return
    (protocol, sigma), image = plan.shown_condition, plan.shown_image
    # The paper's choice has first call on the four places. They are filled in the config's order.
    wanted = [plan.best_mrf, plan.reference_method, "schmidt-2010", "nlsc", *reversed(plan.methods)]
    chosen = preferred(dict.fromkeys(wanted), plan.methods, 4)
    names = [name for name in plan.methods if name in chosen]
    yield Plot(
        "figure7",
        "Figure 7",
        f"Denoising the image {image} at σ = {sigma:g}, protocol {protocol}. "
        "The choice of image is ours.",
        example,
        {
            "photographs": plan.files.photographs("test"),
            "noisy": plan.shown_noisy,
            "restored": [plan.restored(name, image) for name in names],
        },
        {"names": names, "image": image},
    )
    if len(plan.methods) > 1:
        yield Plot(
            "per-image",
            "Image by image",
            f"Each method against {plan.reference_method} at σ = {sigma:g}, protocol {protocol}.",
            per_image,
            {"scores": plan.files.listed_scores},
            {"protocol": protocol, "sigma": sigma, "reference": plan.reference_method},
        )


def example(
    photographs: Path,
    noisy: Path,
    restored: list[Path],
    files: list[Path],
    names: list[str],
    image: str,
    note: str,
) -> None:
    """Figure 7."""
    clean = read_images(photographs, [image])[image]
    panels = {"Original\n": clean}
    for name, path in zip(["Noisy", *names], [noisy, *restored], strict=True):
        pixels = read_images(path, [image])[image]
        panels[f"{name}\n{psnr(clean, pixels):.2f} dB, SSIM {ssim(clean, pixels):.3f}"] = pixels
    plots.save_figure(plots.restoration_figure(panels), *files, note=note)


def per_image(
    scores: Path, files: list[Path], protocol: str, sigma: float, reference: str, note: str
) -> None:
    """Each method against `reference`, image by image."""
    figure = plots.per_image_figure(psnr_table(scores, protocol, sigma), reference)
    plots.save_figure(figure, *files, note=note)
