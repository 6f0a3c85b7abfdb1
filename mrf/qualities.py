"""How long each quality samples."""

from typing import Literal, NamedTuple

Quality = Literal["fast", "standard", "paper", "precise"]

# Under a blur the chains start further away and move in smaller steps.
_BLUR_BURN_INS = 3
# The pilot is a close start for a chain that sees every pixel, and the closer the less noise there
# is. At this σ, in grey levels, the chain needs the whole burn-in.
_SLOW_NOISE = 100
_SHORTEST_BURN_IN = 2


class Schedule(NamedTuple):
    """How long to run. Sweeps are counted for each chain."""

    #: The Monte Carlo error to stop at, as the dB that it adds to the posterior variance.
    tolerance: float
    burn_in: int
    most_sweeps: int
    #: The sweeps between two samples of one chain, which is how long it takes to forget.
    spacing: int = 1
    #: Whether a denoised mean is drawn towards the pilot, by as much as it is itself in error.
    shrinks: bool = False


SCHEDULES: dict[str, Schedule] = {
    "fast": Schedule(tolerance=0.12, burn_in=10, most_sweeps=200, spacing=10, shrinks=True),
    "standard": Schedule(tolerance=0.045, burn_in=20, most_sweeps=500, spacing=20),
    "paper": Schedule(tolerance=0.016, burn_in=25, most_sweeps=1000, spacing=25),
    "precise": Schedule(tolerance=0.005, burn_in=40, most_sweeps=3000, spacing=40),
}


def plan_sweeps(
    quality: str, sigma: float, *, blurred: bool = False, holes: bool = False, patience: int = 1
) -> Schedule:
    """Return a quality's schedule for one problem, with `patience` times its most sweeps."""
    schedule = SCHEDULES[quality]
    if quality != "fast":
        schedule = schedule._replace(most_sweeps=patience * schedule.most_sweeps)
    if blurred or holes:
        longer = _BLUR_BURN_INS if blurred else 1
        burn_in, spacing = longer * schedule.burn_in, longer * schedule.spacing
        return schedule._replace(burn_in=burn_in, spacing=spacing, shrinks=False)
    burn_in = round(schedule.burn_in * min(sigma / _SLOW_NOISE, 1))
    return schedule._replace(burn_in=max(burn_in, _SHORTEST_BURN_IN))
