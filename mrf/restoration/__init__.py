"""Denoising, inpainting and deblurring by the posterior mean."""

from mrf.restoration.noise import estimate_sigma
from mrf.restoration.tasks import Posterior, deblur, denoise, inpaint, posterior

__all__ = [
    "Posterior",
    "deblur",
    "denoise",
    "estimate_sigma",
    "inpaint",
    "posterior",
]
