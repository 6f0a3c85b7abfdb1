"""Choose a peer's strength, and fit a method's trivial error bar, on a tuning set."""

import json
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from mrf.errors import InputError
from mrf.evaluation import Scoring, constant_error_bar
from mrf_workflow.shared.data.archives import read_extras, read_images
from mrf_workflow.shared.grid.restore import make_restorer, read_inputs, run

#: Strengths are the powers of this, up to so many steps either side of 1.
RUNG, MOST_RUNGS = 2**0.5, 12


def tune(
    observed: Path,
    truth: Path,
    chosen: Path,
    name: str,
    factory: str,
    tuned: bool,
    scoring: dict[str, Any],
    threads: int,
    **arguments: Any,
) -> None:
    """Write the `constant_std` of the method `name`, and its best `strength` if it is `tuned`."""
    inputs, clean = read_inputs(observed), read_images(truth)
    missing, scorer = read_extras(truth, clean), Scoring(**scoring)

    def setting(rung: int) -> dict[str, float]:
        return {"strength": round(RUNG**rung, 4)} if tuned else {}

    @cache
    def scores(rung: int) -> list[dict[str, float]]:
        restorer = make_restorer(factory, threads=threads, **arguments, **setting(rung))
        return [
            scorer.score(clean[image], answer.mean, **missing[image])
            for image, answer in run(restorer._replace(warm_up=False), inputs)
        ]

    try:
        rung = climb(lambda rung: np.mean([row["psnr"] for row in scores(rung)])) if tuned else 0
        constant = constant_error_bar(
            [row.get("psnr_missing", row["psnr"]) for row in scores(rung)]
        )
    except InputError as error:
        raise InputError(f"{name} fails on its tuning set: {error}") from error
    chosen.write_text(json.dumps(setting(rung) | {"constant_std": constant}))


def climb(merit: Callable[[int], Any]) -> int:
    """Return the rung at which `merit` stops rising, on the way up or down from 0."""
    rung, step = 0, 1 if merit(1) > merit(0) else -1
    while abs(rung) < MOST_RUNGS and merit(rung + step) > merit(rung):
        rung += step
    return rung
