"""Denoising, inpainting and deblurring by the posterior mean."""

from mrf.noise.white_level import estimate_sigma
from mrf.restoration.result import Posterior
from mrf.restoration.stacks import restore_planes
from mrf.restoration.tasks import deblur, denoise, inpaint, posterior

__all__ = [
    "Posterior",
    "deblur",
    "denoise",
    "estimate_sigma",
    "inpaint",
    "posterior",
    "restore_planes",
]
