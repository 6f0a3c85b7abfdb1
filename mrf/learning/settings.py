"""The settings of a training run."""

from dataclasses import dataclass
from typing import Literal, get_args, get_origin, get_type_hints

import numpy as np

from mrf.errors import InputError

_RANGES = {
    "size": (2, 15),
    "count": (1, 512),
    "states": (0, 2048),
    "stride": (1, 15),
    "seed": (0, 2**63),
    "updates": (1, 10**7),
    "chains": (2, 4096),
    "patch_size": (4, 512),
    "calibration": (0, 10**7),
    "settling_size": (0, 512),
    "sweeps": (1, 1000),
    "weight_rate": (0, 1000),
    "filter_rate": (0, 1000),
    "precision_rate": (0, 1000),
    "ridge": (1e-6, 100),
    "dither": (0, 50),
    "settling": (0, 0.95),
}
_MOST_EXPERTS = 64
_ONLY_FOR_EXPERTS = (
    *("pairwise", "persistent", "boundary", "normalise_filters", "initialisation", "scales"),
    *("optimiser", "whiten", "calibration"),
)


@dataclass(frozen=True)
class Settings:
    """How to train. The defaults are the paper's procedure with our stabilisers.

    Attributes
    ----------
    size, count : int
        The filters' side and number.
    states, stride : int
        With states, the model is a `GatedField`, whose cliques may lie `stride` pixels apart.
        Without, it is the paper's Field of Experts.
    pairwise : bool
        Use the two first differences, with one potential, in place of learned filters.
    learn_filters : bool
        False keeps the initial filters.
    persistent : bool
        PCD (section 3.1), or else CD, whose chains restart from the data at every update.
    boundary : {"toroidal", "fixed"}
        Section 3.2. CD needs "fixed".
    normalise_filters : bool
        Keep each filter at unit norm (section 3.3).
    initialisation : {"broad", "uniform"}
        The first weights (section 3.4).
    updates : int
    chains, patch_size : int
        The number and side of the chains. With CD, these are the patches of a batch.
    sweeps : int
        Gibbs sweeps in an update: the k of CD-k.
    scales : {"coarse", "fine", "narrow"}
        The variances: the 15 of the 2010 paper, or 16 without its gaps between the narrowest.
        "narrow" is 16 that reach further down, for wholly flat regions. It needs `dither`, or
        filters are drawn to patterns of whole numbers, which often respond with exactly zero.
    optimiser : {"natural", "adam", "momentum"}
        "natural" is a natural gradient for the weights, and Adam for the filters. "momentum" is
        the 2010 paper's stochastic gradient ascent with momentum 0.9.
    weight_rate, filter_rate, precision_rate : float
        The step sizes. The last is for the logarithms of a gated field's precisions.
    ridge : float
        With "natural", the share of each scale's frequency that is added to its mobility. Less
        lets the potentials' tails converge sooner.
    whiten : bool
        Step the filters in coordinates that whiten the data's cliques.
    dither : float
        Learn the filters first, on the images plus noise of this σ, and then the weights on the
        images as they are. Large filters otherwise go to faint detail, such as JPEG's.
    mirror : bool
        Train on the images' mirror images too.
    damping : bool
        With "natural", run the chains a little ahead of the weights, so that the two do not
        oscillate. The offset is zero where the statistics match.
    rescaling : bool
        End each update of a torus with a Metropolis move on its contrast.
    settling : float
        The last share of the updates, in which the filters stay still and the weights settle.
    calibration : int
        This many of the updates come after settling. Each is eight sweeps and an ever smaller
        Newton step of the weights, so that new chains of the result match the data closely. A gated
        field always settles in this way.
    settling_size : int
        The side of the chains in those steps, if not `patch_size`. Contrast mixes much sooner on a
        smaller torus.
    averaging : bool
        Return the mean of the log-potentials over the last phase, not the last ones.
    seed : int
    """

    size: int = 5
    count: int = 16
    pairwise: bool = False
    learn_filters: bool = True
    persistent: bool = True
    boundary: Literal["toroidal", "fixed"] = "toroidal"
    normalise_filters: bool = True
    initialisation: Literal["broad", "uniform"] = "broad"
    updates: int = 6000
    chains: int = 32
    patch_size: int = 48
    sweeps: int = 1
    scales: Literal["fine", "coarse", "narrow"] = "fine"
    optimiser: Literal["natural", "adam", "momentum"] = "natural"
    weight_rate: float = 0.015
    filter_rate: float = 0.02
    ridge: float = 0.003
    whiten: bool = True
    dither: float = 0.0
    damping: bool = True
    rescaling: bool = True
    settling: float = 0.4
    averaging: bool = True
    seed: int = 0
    states: int = 0
    stride: int = 1
    precision_rate: float = 0.04
    mirror: bool = False
    settling_size: int = 0
    calibration: int = 0

    def __post_init__(self) -> None:
        for name, kind in get_type_hints(Settings).items():
            if isinstance(value := getattr(self, name), np.generic):
                object.__setattr__(self, name, value := value.item())
            if get_origin(kind) is Literal:
                if value not in get_args(kind):
                    raise InputError(
                        f"{name} must be one of {', '.join(get_args(kind))}, not {value!r}"
                    )
            elif not isinstance(value, (int, float) if kind is float else kind):
                raise InputError(f"{name} must be of type {kind.__name__}, not {value!r}")
        for name, (low, high) in _RANGES.items():
            if not low <= getattr(self, name) <= high:
                raise InputError(
                    f"{name} must lie between {low} and {high}, not {getattr(self, name)}"
                )
        if self.pairwise:
            for name, value in {"size": 2, "count": 2, "learn_filters": False}.items():
                object.__setattr__(self, name, value)
        if not self.persistent and self.boundary == "toroidal":
            raise InputError(
                'CD starts from patches, which do not wrap around: set boundary to "fixed"'
            )
        if self.patch_size < 3 * self.size:
            raise InputError(f"patch_size must be at least 3 × size, which is {3 * self.size}")
        if self.states:
            self._check_gated()
        else:
            self._check_experts()
        if self.settling_size and not 3 * self.size <= self.settling_size <= self.patch_size:
            raise InputError(
                f"settling_size must lie between 3 × size and patch_size, which are "
                f"{3 * self.size} and {self.patch_size}"
            )

    def _check_experts(self) -> None:
        if self.stride > 1 or self.count > _MOST_EXPERTS:
            raise InputError(f"stride, or a count above {_MOST_EXPERTS}, needs states")
        if self.settling_size and not self.calibration:
            raise InputError("settling_size needs states or calibration")
        if self.calibration and self.boundary != "toroidal":
            raise InputError('calibration needs the boundary "toroidal"')
        if self.calibration >= self.updates:
            raise InputError(
                f"calibration counts among the updates, so it must be below {self.updates}, "
                f"not {self.calibration}"
            )

    def _check_gated(self) -> None:
        for name in _ONLY_FOR_EXPERTS:
            if getattr(self, name) != getattr(Settings, name):
                raise InputError(f"{name} does not apply to a model with states: leave it out")
        for name in "size", "patch_size", "settling_size":
            if (side := getattr(self, name)) % self.stride:
                raise InputError(
                    f"stride must divide {name}, but they are {self.stride} and {side}"
                )
