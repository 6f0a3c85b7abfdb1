"""The priors: their densities, their gradients and their files."""

from mrf.model.base import Field, cliques
from mrf.model.batches import EPSILON, Boundary
from mrf.model.experts.field import STANDARD_VARIANCES, FieldOfExperts
from mrf.model.gates.field import GatedField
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
