"""The priors: their densities, their gradients and their files."""

from mrf.model.base import EPSILON, Boundary, Field, cliques
from mrf.model.field import STANDARD_VARIANCES, FieldOfExperts
from mrf.model.gated import GatedField
from mrf.model.storage import load, load_experts, shipped_models

__all__ = [
    "EPSILON",
    "STANDARD_VARIANCES",
    "Boundary",
    "Field",
    "FieldOfExperts",
    "GatedField",
    "cliques",
    "load",
    "load_experts",
    "shipped_models",
]
