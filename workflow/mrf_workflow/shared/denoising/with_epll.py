"""Denoise with EPLL, under a mixture that the run has trained."""

from pathlib import Path

from baselines.denoisers import epll
from baselines.densities.mixtures.models import MixtureOfGaussians
from mrf_workflow.shared.denoising.batch import denoise_batch


def denoise(
    noisy: Path, mixture: Path, restored: Path, record: Path, images: list[str], sigma: float
) -> None:
    """Denoise each of `images`."""
    model = MixtureOfGaussians.load(mixture)
    denoise_batch(
        lambda image: (epll(image, sigma, model), {}), noisy, images, restored, record, warm_up=True
    )
