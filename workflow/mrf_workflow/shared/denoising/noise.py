"""The noisy images that every method gets."""

import zlib
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mrf_workflow.shared.data.archives import read_images, write_images


def image_seed(name: str) -> int:
    """Return an image's number, or a checksum of its name if that is not a number."""
    return int(name) if name.isdecimal() else zlib.crc32(name.encode())


def noisy_image(clean: NDArray[Any], name: str, sigma: float, protocol: str) -> NDArray[Any]:
    """Add Gaussian noise. The protocol "8bit" rounds and clips the sum, and "float" does not."""
    noisy = clean + sigma * np.random.default_rng(image_seed(name)).standard_normal(clean.shape)
    return noisy.round().clip(0, 255).astype(np.uint8) if protocol == "8bit" else noisy


def add_noise(photographs: Path, noisy: Path, sigma: float, protocol: str) -> None:
    """Write a noisy copy of each photograph."""
    clean = read_images(photographs)
    write_images(noisy, {name: noisy_image(clean[name], name, sigma, protocol) for name in clean})
