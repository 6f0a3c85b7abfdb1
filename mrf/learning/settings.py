"""The settings of a training run."""

from dataclasses import dataclass, fields
from inspect import cleandoc
from typing import Literal, NamedTuple

from mrf.errors import InputError
from mrf.learning.records import Record, setting

_MOST_EXPERTS = 64
# With dither, the filters learn for this share of the updates before settling. The potentials then
# need time to fit the true images.
_DITHERED_EXPERTS, _DITHERED_GATES = 0.5, 0.75


@dataclass(frozen=True)
class Architecture(Record):
    """What is learned.

    size, count : int
        The filters' side and number.
    pairwise : bool
        Use the two first differences, with one potential, in place of learned filters.
    states, stride : int
        With states, the model is a `GatedField`, whose cliques may lie `stride` pixels apart.
        Without, it is the paper's Field of Experts.
    scales : {"coarse", "fine", "narrow"}
        The variances: the 15 of the 2010 paper, or 16 without its gaps between the narrowest.
        "narrow" is 16 that reach further down, for wholly flat regions. It needs `dither`, or
        filters are drawn to patterns of whole numbers, which often respond with exactly zero.
    """

    size: int = setting(5, 2, 15)
    count: int = setting(16, 1, 512)
    pairwise: bool = setting(False, gated=False)
    states: int = setting(0, 0, 2048)
    stride: int = setting(1, 1, 15)
    scales: Literal["fine", "coarse", "narrow"] = setting("fine", gated=False)


@dataclass(frozen=True)
class Chains(Record):
    """How the model is sampled while it learns.

    persistent : bool
        PCD (section 3.1), or else CD, whose chains restart from the data at every update.
    boundary : {"toroidal", "fixed"}
        Section 3.2. CD needs "fixed".
    chains, patch_size : int
        The number and side of the chains. With CD, these are the patches of a batch.
    sweeps : int
        Gibbs sweeps in an update: the k of CD-k.
    rescaling : bool
        End each update of a torus with a Metropolis move on its contrast.
    seed : int
    """

    persistent: bool = setting(True, gated=False)
    boundary: Literal["toroidal", "fixed"] = setting("toroidal", gated=False)
    chains: int = setting(32, 2, 4096)
    patch_size: int = setting(48, 4, 512)
    sweeps: int = setting(1, 1, 1000)
    rescaling: bool = True
    seed: int = setting(0, 0, 2**63)


@dataclass(frozen=True)
class Optimiser(Record):
    """How the parameters start and move.

    learn_filters : bool
        False keeps the initial filters.
    keep_states : bool
        Start from the states of the gated field `start`, and not only from its filters.
    normalise_filters : bool
        Keep each filter at unit norm (section 3.3).
    initialisation : {"broad", "uniform"}
        The first weights (section 3.4).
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
    damping : bool
        With "natural", run the chains a little ahead of the weights, so that the two do not
        oscillate. The offset is zero where the statistics match.
    """

    learn_filters: bool = True
    keep_states: bool = False
    normalise_filters: bool = setting(True, gated=False)
    initialisation: Literal["broad", "uniform"] = setting("broad", gated=False)
    optimiser: Literal["natural", "adam", "momentum"] = setting("natural", gated=False)
    weight_rate: float = setting(0.015, 0, 1000)
    filter_rate: float = setting(0.02, 0, 1000)
    precision_rate: float = setting(0.04, 0, 1000)
    ridge: float = setting(0.003, 1e-6, 100)
    whiten: bool = setting(True, gated=False)
    damping: bool = True


@dataclass(frozen=True)
class Course(Record):
    """How long each phase lasts, and what it sees.

    updates : int
    dither : float
        Learn the filters first, on the images plus noise of this σ, and then the weights on the
        images as they are. Large filters otherwise go to faint detail, such as JPEG's.
    mirror : bool
        Train on the images' mirror images too.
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
    """

    updates: int = setting(6000, 1, 10**7)
    dither: float = setting(0.0, 0, 50)
    mirror: bool = False
    settling: float = setting(0.4, 0, 0.95)
    calibration: int = setting(0, 0, 10**7, gated=False)
    settling_size: int = setting(0, 0, 512)
    averaging: bool = True


class Phases(NamedTuple):
    """The updates of each phase, in order. Any may be empty."""

    #: Everything moves, on the images with any dither.
    filters: range
    #: The potentials alone, on the true images.
    potentials: range
    #: The weights alone, in small steps.
    settling: range
    #: The weights alone, in Newton steps. A gated field settles only in this way.
    calibration: range


@dataclass(frozen=True)
class Settings(Course, Optimiser, Chains, Architecture):
    """How to train. The defaults are the paper's procedure with our stabilisers."""

    @property
    def phases(self) -> Phases:
        """When each phase runs."""
        end = self.updates - self.calibration
        settling = round(end * (1 - self.settling))
        if self.states:
            refit, end = round(_DITHERED_GATES * settling), settling
        else:
            refit = int(_DITHERED_EXPERTS * settling)
        edges = 0, refit if self.dither else settling, settling, end, self.updates
        return Phases(*map(range, edges[:-1], edges[1:], strict=True))

    def __post_init__(self) -> None:
        super().__post_init__()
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
        if self.stride > 1 or self.count > _MOST_EXPERTS or self.keep_states:
            raise InputError(f"stride, keep_states or a count above {_MOST_EXPERTS}, needs states")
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
        for each in fields(self):
            if not each.metadata.get("gated", True) and getattr(self, each.name) != each.default:
                raise InputError(f"{each.name} does not apply to a model with states: leave it out")
        for name in "size", "patch_size", "settling_size":
            if (side := getattr(self, name)) % self.stride:
                raise InputError(
                    f"stride must divide {name}, but they are {self.stride} and {side}"
                )


# `help(Settings)` lists every setting.
Settings.__doc__ = "\n\n".join(
    cleandoc(part.__doc__ or "") for part in (Settings, *reversed(Settings.__bases__))
)
