"""The energy of many cliques and its gradient in the parameters, for either kind of model."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from mrf.model.base import Boundary, Field
from mrf.model.field import FieldOfExperts
from mrf.model.gated import GatedField
from mrf.sampling.cliques import CliqueAverages, Cliques, all_cliques
from mrf.sampling.expert_averages import average_experts
from mrf.sampling.gate_averages import average_gates


def average_cliques(
    model: Field, cliques: Cliques, threads: int = 1, *, energy_only: bool = False
) -> CliqueAverages:
    """Return the model's sufficient statistics over each batch, or just its log-potentials."""
    if isinstance(model, GatedField):
        return average_gates(model, cliques, threads, energy_only)
    assert isinstance(model, FieldOfExperts)
    return average_experts(model, cliques, threads, energy_only)


def energies(
    model: Field, images: NDArray[Any], boundary: Boundary, threads: int = 1
) -> NDArray[np.float64]:
    """Return `model.energy(images, boundary)` for an (N, H, W) stack, many times sooner."""
    cliques = all_cliques(images, model.size, boundary, model.stride)
    return average_cliques(model, cliques, threads, energy_only=True).energies(images)
