"""Filter-based Markov random fields as priors for natural images."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from mrf import noise
    from mrf.errors import ConvergenceWarning, InputError
    from mrf.learning import train
    from mrf.model import FieldOfExperts, GatedField, load, shipped_models
    from mrf.restoration import Posterior, deblur, denoise, estimate_sigma, inpaint, posterior
    from mrf.sampling import sample

__all__ = [
    "ConvergenceWarning",
    "FieldOfExperts",
    "GatedField",
    "InputError",
    "Posterior",
    "deblur",
    "denoise",
    "estimate_sigma",
    "inpaint",
    "load",
    "noise",
    "posterior",
    "sample",
    "shipped_models",
    "train",
]

# Names are imported on first use, so that `mrf --help` does not wait for numba.
_SUBPACKAGES = {
    "errors": ("ConvergenceWarning", "InputError"),
    "learning": ("train",),
    "model": ("FieldOfExperts", "GatedField", "load", "shipped_models"),
    "restoration": ("Posterior", "deblur", "denoise", "estimate_sigma", "inpaint", "posterior"),
    "sampling": ("sample",),
}


def __getattr__(name: str) -> Any:
    if name == "noise":
        return import_module("mrf.noise")
    for subpackage, names in _SUBPACKAGES.items():
        if name in names:
            return getattr(import_module(f"mrf.{subpackage}"), name)
    raise AttributeError(f"module 'mrf' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
