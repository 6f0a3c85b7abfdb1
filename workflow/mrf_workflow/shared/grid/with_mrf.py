"""The posterior of an MRF as a method."""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

import mrf
from mrf.evaluation import damage
from mrf.noise import Correlated, PoissonGaussian, White
from mrf_workflow.shared.grid.restore import Answer, Input, Restorer

# A shrunken image has no noise but its rounding. The sampler would not move at so little.
_SHRUNKEN_SIGMA = 2
_OF_THE_NOISE = ["sigma", "gain", "read_variance", "noise_kernel"]


def restorer(model: Path | str | None = None, blind: bool = False, **options: Any) -> Restorer:
    """Call `mrf.posterior` with `options`, and with a model's file, a shipped model or its default.

    It is told the facts that it takes, but nothing of the noise if it is `blind`.
    """
    prior = mrf.load(model) if model else None
    posterior = partial(mrf.posterior, model=prior, data_range=255, **options)
    usable = ["mask", "kernel", "factor", "pattern", *_OF_THE_NOISE * (not blind)]

    def restore(given: Input) -> Answer:
        facts = {key: given.facts[key] for key in usable if key in given.facts}
        results = [posterior(**call) for call in _calls(given, _with_noise_model(dict(facts)))]
        mean, std = (
            np.dstack([getattr(result, part) for result in results]).reshape(given.shape_of_result)
            for part in ("mean", "std")
        )
        details = {
            "sweeps": max(int(result.sweeps) for result in results),
            "mc_error": float(np.mean([result.mc_error**2 for result in results]) ** 0.5),
            "rhat": max(float(result.rhat) for result in results),
            "converged": all(result.converged for result in results),
            "told": " ".join(sorted(facts)),
        }
        found = {
            "estimated_sigma": float(np.mean(results[0].sigma)),
            "noise": str(results[0].noise),
        }
        return Answer(mean, std, details | (found if blind else {}))

    return Restorer("the MRF", restore, warm_up=True)


def _with_noise_model(facts: dict[str, Any]) -> dict[str, Any]:
    """Replace the facts of a noise that is not white by its model."""
    if not facts.keys() & {"gain", "noise_kernel"}:
        return facts
    level: White | PoissonGaussian = White(facts.pop("sigma"))
    if "gain" in facts:
        level = PoissonGaussian(facts.pop("gain"), facts.pop("read_variance") ** 0.5)
    kernel = facts.pop("noise_kernel", None)
    # Beside photon noise, only the read noise is correlated, and no model has that form.
    plain = kernel is None or isinstance(level, PoissonGaussian)
    return facts | {"noise": level if plain else Correlated.filtered(level, kernel)}


def _calls(given: Input, facts: dict[str, Any]) -> list[dict[str, Any]]:
    """Return the arguments of the calls whose results, side by side, are the channels.

    The library has no operator for a mosaic or for shrinking. A mosaic's channels are therefore
    inpainted apart, and a shrunken image is a blurred one of which most pixels are missing.
    """
    if pattern := facts.pop("pattern", None):
        seen = damage.bayer_filter(given.pixels.shape, pattern)
        return [facts | {"image": given.pixels, "mask": ~seen[..., index]} for index in range(3)]
    if factor := facts.pop("factor", None):
        large = given.pixels.repeat(factor, 0).repeat(factor, 1)
        mask, centre = np.ones(large.shape[:2], bool), (factor - 1) // 2
        mask[centre::factor, centre::factor] = False
        taps = np.pad(damage.shrinking_taps(factor)[::-1], (0, 1 - factor % 2))
        blur = {"image": large, "mask": mask, "kernel": np.outer(taps, taps)}
        return [{"sigma": _SHRUNKEN_SIGMA} | facts | blur]
    return [facts | {"image": given.pixels}]
