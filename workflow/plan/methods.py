"""What each entry of the config's `denoising.methods` stands for."""

import os
import re
import sys
from collections import Counter
from dataclasses import dataclass, field, replace
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import mrf
from mrf.errors import InputError
from plan.config import suggest
from plan.densities import SHIPPED_MIXTURE, epll_mixture
from plan.fingerprint import file_digest, fingerprint
from plan.jobs import slug
from stages.sources import ROTH_BLACK_PATH

BASELINES = ("bm3d", "bls-gsm", "nlsc", "roth-black", "epll")
#: The model that the section `beyond` trains.
BEST = "best"


@dataclass(frozen=True)
class Method:
    """A denoiser, as the job that runs it.

    Attributes
    ----------
    stage : str
        The stage that runs it.
    settings, inputs : dict
        The stage's arguments. The paths in `inputs` may hold the wildcard {sigma}.
    depends : str
        A hash of what else decides its results.
    skipped : str or None
        Why it cannot run here.
    """

    stage: str
    settings: dict[str, Any] = field(default_factory=dict)
    inputs: dict[str, str] = field(default_factory=dict)
    depends: str = ""
    skipped: str | None = None


def find_methods(
    config: dict[str, Any], results: str, key: str = "denoising.methods"
) -> dict[str, Method]:
    """Return the config's methods by name, in its order. Errors call their list `key`."""
    entries = []
    for entry in config["denoising"]["methods"]:
        if entry == "shipped":
            entries += [{"use": f"shipped-{name}"} for name in mrf.shipped_models()]
        else:
            entries.append({"use": entry} if isinstance(entry, str) else entry)
    names = [entry.get("name", entry["use"]) for entry in entries]
    for name, count in Counter(names).items():
        if count > 1:
            raise InputError(f"{key} lists {name!r} twice: remove or rename one")
    methods = {
        name: _method(entry["use"], entry.get("quality"), config, results, key)
        for name, entry in zip(names, entries, strict=True)
    }
    if all(method.skipped for method in methods.values()):
        reasons = "".join(f" {name}: {method.skipped}" for name, method in methods.items())
        raise InputError(f"none of {key} can run here.{reasons}")
    return methods


def require_model(
    use: str, config: dict[str, Any], results: str, key: str = "restoration.model"
) -> Method:
    """Return how a job gets the trained, shipped or saved model that the config's `key` names."""
    if model := _model(use, config, results):
        return model
    hint = suggest(use, [*config["models"], *mrf.shipped_models()])
    raise InputError(f"{key} {use!r} is not a model or a .json file. {hint}")


def _model(use: str, config: dict[str, Any], results: str) -> Method | None:
    stage = "denoise_mrf:denoise"
    if use in config["models"] or (use == BEST and "beyond" in config):
        return Method(stage, inputs={"model": f"{results}/models/{slug(use)}.json"})
    if (name := use.removeprefix("shipped-")) in mrf.shipped_models():
        path = Path(mrf.__file__).parent / f"model/shipped/{name}.json"
        return Method(stage, {"model": name}, depends=file_digest(path))
    if use.lower().endswith(".json"):
        path = Path(use).expanduser()
        mrf.load(path)  # A missing or damaged file is reported before any job starts.
        return Method(stage, {"model": str(path)}, depends=file_digest(path))
    return None


def _method(
    use: str, quality: str | None, config: dict[str, Any], results: str, key: str
) -> Method:
    if model := _model(use, config, results):
        settings = model.settings | {"quality": quality or config["denoising"]["quality"]}
        return Method(model.stage, settings, model.inputs, model.depends)
    if quality:
        raise InputError(f"{key} gives {use!r} a quality, which only an MRF has: leave it out")
    if use == "epll":
        return _epll(epll_mixture(config, results))
    if use in BASELINES:
        inputs = {
            "nlsc": {"dictionary": f"{results}/nlsc/dictionary-{{sigma}}.npy"},
            "roth-black": {"coefficients": f"{results}/data/5x5.foe"},
        }.get(use, {})
        function = f"baselines.denoisers:{use.replace('-', '_')}"
        return _function(function, inputs, _reason_to_skip(use, config["download"], inputs))
    if re.fullmatch(r"\w[\w.]*:\w[\w.]*", use):
        sys.path.append(str(Path.cwd()))
        if not find_spec(package := re.split("[.:]", use)[0]):
            raise InputError(
                f"{key} names {use}, but there is no module {package}: install it, "
                f"or put {package}.py in the current folder"
            )
        return _function(use, {}, None)
    known = [*config["models"], *mrf.shipped_models(), *BASELINES, "shipped"]
    raise InputError(
        f"{key} names {use!r}, which is not a model, a baseline, a .json file or a "
        f"module:function. {suggest(use, known)}"
    )


def _epll(trained: str | None) -> Method:
    if trained:
        return Method("denoise_epll:denoise", inputs={"mixture": trained})
    method = _function("baselines.denoisers:epll", {}, None)
    return replace(method, depends=method.depends + file_digest(SHIPPED_MIXTURE))


def _function(function: str, inputs: dict[str, str], skipped: str | None) -> Method:
    try:
        code = fingerprint(function.replace(":", "."))
    except SyntaxError as error:
        raise InputError(f"the denoiser {function} has a syntax error: {error}") from error
    return Method("denoise_function:denoise", {"function": function}, inputs, code, skipped)


def _reason_to_skip(baseline: str, download: bool, inputs: dict[str, str]) -> str | None:
    if baseline == "bm3d":
        from baselines.denoisers import bm3d_unavailable

        return bm3d_unavailable()
    if baseline == "roth-black" and not download and not Path(inputs["coefficients"]).exists():
        folder = os.environ.get("MRF_DATA")
        if not folder or not Path(folder, ROTH_BLACK_PATH).exists():
            return "its coefficients need a download, which the config does not allow"
    return None
