"""The noisy images that every method gets."""

from pathlib import Path

from mrf.evaluation import noisy_image
from mrf_workflow.shared.data.archives import read_images, write_images


def add_noise(photographs: Path, noisy: Path, sigma: float, protocol: str) -> None:
    """Write a noisy copy of each photograph."""
    clean = read_images(photographs)
    write_images(noisy, {name: noisy_image(clean[name], name, sigma, protocol) for name in clean})
