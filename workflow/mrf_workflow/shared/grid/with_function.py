"""A peer, or any function named as module:function, as a method."""

import inspect
import json
import sys
from collections.abc import Callable
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import numpy as np

from baselines.restorers.channels import channel_by_channel
from mrf.errors import InputError
from mrf_workflow.shared.grid.restore import Answer, Input, Restorer


def restorer(
    function: str,
    threads: int,
    denoiser: bool = False,
    grey_only: bool = False,
    calibration: Path | None = None,
    options: dict[str, Any] | None = None,
    **keywords: Any,
) -> Restorer:
    """Call `function` on float grey levels 0-255, with those facts that it has parameters for.

    A `denoiser` is called as `function(noisy, sigma)`, whatever its parameters' names. A peer also
    gets its files in `keywords`, and the `options` that are given or that `calibration` chose.
    """
    method = _load(function)
    method = channel_by_channel(method) if grey_only else method
    keywords |= json.loads(calibration.read_bytes()) if calibration else options or {}
    if "dictionary" in keywords:
        keywords["dictionary"] = np.load(keywords["dictionary"])

    def restore(given: Input) -> Answer:
        pixels = given.pixels.astype(float)
        result: Any
        if denoiser:
            told, result = ["sigma"], method(pixels, given.facts["sigma"], **keywords)
        else:
            facts = _asked_for(method, function, given.facts, keywords)
            told, result = list(facts), method(pixels, **facts, **keywords)
        with_std = isinstance(result, tuple) and len(result) == 2
        mean, std = result if with_std else (result, None)
        return Answer(mean, std, {"told": " ".join(sorted(told))})

    return Restorer(function, restore, warm_up=function.startswith("baselines."))


def _load(function: str) -> Callable[..., Any]:
    sys.path.append(str(Path.cwd()))
    try:
        return resolve_name(function)
    except (ImportError, AttributeError) as error:
        raise InputError(
            f"cannot load the method {function} ({error}): correct its name in the config, "
            "or install what it needs"
        ) from error


def _asked_for(
    method: Callable[..., Any], name: str, facts: dict[str, Any], keywords: dict[str, Any]
) -> dict[str, Any]:
    _, *parameters = inspect.signature(method).parameters.values()
    for each in parameters:
        needed = each.default is each.empty and each.kind < each.VAR_KEYWORD
        if needed and each.kind != each.VAR_POSITIONAL and each.name not in facts | keywords:
            raise InputError(
                f"{name} needs `{each.name}`, but this task tells a method only: "
                f"{', '.join(sorted(facts)) or 'nothing'}. Give the parameter a default, or leave "
                "the method out of this task"
            )
    if any(each.kind == each.VAR_KEYWORD for each in parameters):
        return facts
    return {each.name: facts[each.name] for each in parameters if each.name in facts}
