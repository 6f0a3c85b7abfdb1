"""What each name of a model or a denoiser in the config stands for."""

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
from mrf_workflow.chapter.densities.plan import SHIPPED_MIXTURE, epll_mixture
from mrf_workflow.shared.data.sources import PUBLISHED, SCHMIDT
from mrf_workflow.shared.planning.config import suggest
from mrf_workflow.shared.planning.fingerprint import file_digest, fingerprint
from mrf_workflow.shared.planning.layout import Layout
from mrf_workflow.shared.planning.training import borrowed_filters

BASELINES = ("bm3d", "bls-gsm", "nlsc", "roth-black", "epll")
#: The model that the section `beyond` trains.
BEST = "best"


@dataclass(frozen=True)
class Method:
    """A denoiser, as the job that runs it. An MRF's `model` is in its settings or its inputs.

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

    def given(self, **settings: Any) -> Method:
        """Return the method with these further settings."""
        return replace(self, settings=self.settings | settings)


def find_methods(
    config: dict[str, Any], files: Layout, key: str = "denoising.methods"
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
        name: _method(entry["use"], entry.get("quality"), config, files, key)
        for name, entry in zip(names, entries, strict=True)
    }
    if methods and all(method.skipped for method in methods.values()):
        reasons = "".join(f" {name}: {method.skipped}" for name, method in methods.items())
        raise InputError(f"none of {key} can run here.{reasons}")
    return methods


def find_model(use: str, config: dict[str, Any], files: Layout, key: str) -> Method:
    """Return how a job gets the trained, shipped, published or saved model that `key` names."""
    if model := _model(use, config, files):
        return model
    hint = suggest(use, [*config["models"], *mrf.shipped_models(), SCHMIDT])
    raise InputError(f"{key} {use!r} is not a model or a .json file. {hint}")


def require_model(use: str, config: dict[str, Any], files: Layout, key: str) -> Method:
    """Return the same, for a stage that cannot do without the model."""
    model = find_model(use, config, files, key)
    if model.skipped:
        raise InputError(f"{key} {use!r} is not to be had: {model.skipped}")
    return model


def baseline(name: str, config: dict[str, Any], files: Layout) -> Method:
    """Return a baseline, with the library's settings."""
    if name == "epll":
        return _epll(epll_mixture(config, files))
    function = f"baselines.denoisers:{name.replace('-', '_')}"
    if name == "bm3d":
        from baselines.denoisers import bm3d_unavailable

        return _function(function, {}, bm3d_unavailable())
    if name == "roth-black":
        inputs = {"coefficients": files / f"data/{PUBLISHED[name].name}"}
        return _function(function, inputs, _lacking(name, config, files))
    inputs = {"dictionary": files / "nlsc/dictionary-{sigma}.npy"} if name == "nlsc" else {}
    return _function(function, inputs, None)


def calibrated_baselines(config: dict[str, Any], files: Layout) -> list[str]:
    """Return the baselines that the run calibrates. That takes BM3D, to which they are held."""
    return [
        name
        for name in config.get("calibration", {}).get("settings", {})
        if not any(baseline(needed, config, files).skipped for needed in (name, "bm3d"))
    ]


def _model(use: str, config: dict[str, Any], files: Layout) -> Method | None:
    stage = "shared.denoising.with_mrf:denoise"
    if use in config["models"] or (use == BEST and "beyond" in config):
        source = borrowed_filters(use, config["models"]) if use in config["models"] else None
        skipped = _lacking(source, config, files) if source else None
        return Method(stage, inputs={"model": files.model(use)}, skipped=skipped)
    if use == SCHMIDT:
        skipped = _lacking(use, config, files)
        return Method(stage, inputs={"model": files.published(use)}, skipped=skipped)
    if (name := use.removeprefix("shipped-")) in mrf.shipped_models():
        path = Path(mrf.__file__).parent / f"model/shipped/{name}.json"
        return Method(stage, {"model": name}, depends=file_digest(path))
    if use.lower().endswith(".json"):
        path = Path(use).expanduser()
        mrf.load(path)  # A missing or damaged file is reported before any job starts.
        return Method(stage, {"model": str(path)}, depends=file_digest(path))
    return None


def _method(
    use: str, quality: str | None, config: dict[str, Any], files: Layout, key: str
) -> Method:
    if model := _model(use, config, files):
        return model.given(quality=quality or config["denoising"]["quality"])
    if quality:
        raise InputError(f"{key} gives {use!r} a quality, which only an MRF has: leave it out")
    if use in BASELINES:
        method = baseline(use, config, files)
        if use in calibrated_baselines(config, files):
            chosen = {"calibration": files / f"calibration/{use}.json"}
            return replace(method, inputs=method.inputs | chosen)
        return method
    if re.fullmatch(r"\w[\w.]*:\w[\w.]*", use):
        sys.path.append(str(Path.cwd()))
        if not find_spec(package := re.split("[.:]", use)[0]):
            raise InputError(
                f"{key} names {use}, but there is no module {package}: install it, "
                f"or put {package}.py in the current folder"
            )
        return _function(use, {}, None)
    known = [*config["models"], *mrf.shipped_models(), SCHMIDT, *BASELINES, "shipped"]
    raise InputError(
        f"{key} names {use!r}, which is not a model, a baseline, a .json file or a "
        f"module:function. {suggest(use, known)}"
    )


def _epll(trained: str | None) -> Method:
    if trained:
        return Method("shared.denoising.with_epll:denoise", inputs={"mixture": trained})
    method = _function("baselines.denoisers:epll", {}, None)
    return replace(method, depends=method.depends + file_digest(SHIPPED_MIXTURE))


def _function(function: str, inputs: dict[str, str], skipped: str | None) -> Method:
    try:
        code = fingerprint(function.replace(":", "."))
    except SyntaxError as error:
        raise InputError(f"the denoiser {function} has a syntax error: {error}") from error
    stage = "shared.denoising.with_function:denoise"
    return Method(stage, {"function": function}, inputs, code, skipped)


def _lacking(published: str, config: dict[str, Any], files: Layout) -> str | None:
    """Say so if a published model's file cannot be had."""
    source, folder = PUBLISHED[published], os.environ.get("MRF_DATA")
    places = [Path(files / f"data/{source.name}"), *([Path(folder, source.path)] if folder else [])]
    if config["download"] or any(place.exists() for place in places):
        return None
    return "its coefficients need a download, which the config does not allow"
