"""Either kind of potential, as the one type that the kernels are compiled for."""

from typing import NamedTuple

from mrf.model.base import Field
from mrf.model.field import FieldOfExperts
from mrf.model.gated import GatedField
from mrf.sampling.gates import NO_GATE, GateTable, gate_table
from mrf.sampling.scales import ScaleTable, scale_table


class Potentials(NamedTuple):
    """The kernels use the gate if it has states, and else the scales."""

    scales: ScaleTable
    gate: GateTable


#: Its tables give the kernels their types.
PLACEHOLDER = FieldOfExperts([[[1.0]]], [1.0], [[1.0]])
_NO_SCALES = scale_table(PLACEHOLDER)


def potential_tables(model: Field) -> Potentials:
    """Arrange the model's potential for the kernels."""
    if isinstance(model, GatedField):
        return Potentials(_NO_SCALES, gate_table(model))
    assert isinstance(model, FieldOfExperts)
    return Potentials(scale_table(model), NO_GATE)
