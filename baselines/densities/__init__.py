"""The density models of image patches that the chapter ranks. docs/densities.md describes them."""

import os
from pkgutil import resolve_name

from baselines.densities.base import Density
from baselines.densities.storage import stored_kind
from mrf.errors import InputError

__all__ = ["MODELS", "Density", "load", "model_class"]

#: Each model's `kind`, and its class as "module:name" inside this package. A class is imported
#: when it is asked for, so that a job depends on the source of its own model alone.
MODELS = {
    "pca": "gaussian:Gaussian",
    "ica": "linear.models:ICA",
    "isa": "linear.models:ISA",
    "hica": "linear.hierarchical:HierarchicalICA",
    "l2": "linear.models:Elliptical",
    "lp": "linear.models:LpSpherical",
    "lp-nested": "linear.models:LpNested",
    "oica": "intractable.overcomplete:OvercompleteICA",
    "pot": "intractable.product:ProductOfExperts",
    "dbn": "intractable.belief:DeepBeliefNetwork",
    "gsm": "mixtures.models:GSM",
    "mog": "mixtures.models:MixtureOfGaussians",
    "mogsm": "mixtures.models:MixtureOfGSMs",
    "mcgsm": "mcgsm.patches:PatchMCGSM",
}


def model_class(kind: str) -> type[Density]:
    """Return the class of the model with this abbreviation, such as "mog"."""
    if kind not in MODELS:
        raise InputError(f"there is no density model {kind!r}. The models are {', '.join(MODELS)}")
    return resolve_name(f"{__name__}.{MODELS[kind]}")


def load(path: str | os.PathLike[str]) -> Density:
    """Return the model in a file that `Density.save` wrote, whatever its kind."""
    return model_class(stored_kind(path)).load(path)
