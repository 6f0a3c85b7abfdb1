"""Models of noise, and their estimation from a noisy image. docs/noise.md describes them."""

from mrf.noise.base import Noise
from mrf.noise.correlated import Correlated
from mrf.noise.estimation import estimate, estimate_series
from mrf.noise.storage import load
from mrf.noise.varying import Curve, PoissonGaussian
from mrf.noise.white import White

__all__ = [
    "Correlated",
    "Curve",
    "Noise",
    "PoissonGaussian",
    "White",
    "estimate",
    "estimate_series",
    "load",
]
