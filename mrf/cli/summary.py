"""The line that reports a restored image, or one channel of a stack."""

from dataclasses import dataclass
from typing import Any

from tqdm import tqdm

from mrf.cli.jobs import Job
from mrf.cli.messages import warn
from mrf.images.shared_levels import Kind
from mrf.restoration import Posterior


@dataclass
class Summary:
    """What the planes of one channel have in common, and the worst of their chains."""

    kind: Kind
    planes: int = 0
    sweeps: int = 0
    noise: str = ""
    hot_pixels: int = 0
    ends: tuple[float, float] = (0.0, 0.0)
    unconverged: int = 0
    rhat: float = 0.0
    mc_error: float = 0.0

    def add(self, result: Posterior) -> None:
        self.planes += 1
        self.sweeps += result.sweeps
        self.hot_pixels += result.hot_pixels
        self.noise, self.ends = str(result.noise), (result.levels.black, result.levels.white)
        if not result.converged:
            self.unconverged += 1
            self.rhat = max(self.rhat, result.rhat)
            self.mc_error = max(self.mc_error, result.mc_error)

    def report(self, job: Job, settings: dict[str, Any]) -> None:
        mask = settings["mask"]
        estimated = settings["sigma"] is settings["noise"] is mask is None
        black, white = self.ends
        facts = [
            f"channel {self.kind.channel + 1}" * (self.kind.channels > 1),
            f"{self.planes} planes" * (self.planes > 1),
            self.noise + " (estimated)" * estimated,
            f"{self.hot_pixels} hot pixel{'s' * (self.hot_pixels > 1)} filled in"
            * bool(self.hot_pixels),
            f"range {black:g}{' to ' if black < 0 else '-'}{white:g}",
            "" if mask is None else f"{mask.mean():.1%} of pixels missing",
            f"{self.sweeps} sweeps",
        ]
        tqdm.write(f"{job.source} -> {job.image}: {', '.join(filter(None, facts))}")
        if self.unconverged:
            where = f" in {self.unconverged} of {self.planes} planes" * (self.planes > 1)
            remedy = "; a higher --quality samples for longer" * (settings["quality"] != "precise")
            warn(
                f"warning: {job.source}: the sampler has not converged{where} (R-hat "
                f"{self.rhat:.2f}, Monte Carlo error {self.mc_error:.3g}){remedy}"
            )
