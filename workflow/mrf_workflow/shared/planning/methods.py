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
WITH_MRF = "shared.grid.with_mrf"


@dataclass(frozen=True)
class Method:
    """A way to restore images. An MRF's `model` is in its settings or its inputs.

    Attributes
    ----------
    factory : str
        The module whose function `restorer` makes it ready to run.
    settings, inputs : dict
        That function's arguments. The paths in `inputs` may hold the field {sigma}.
    depends : str
        A hash of what else decides its results.
    skipped : str or None
        Why it cannot run here.
    tuned : bool
        Whether it has a strength, which a tuning set chooses.
    """

    factory: str
    settings: dict[str, Any] = field(default_factory=dict)
    inputs: dict[str, str] = field(default_factory=dict)
    depends: str = ""
    skipped: str | None = None
    tuned: bool = False

    @property
    def code(self) -> str:
        """A hash of all that decides its results, but for its arguments."""
        return fingerprint(f"mrf_workflow.{self.factory}") + self.depends

    def inputs_at(self, sigma: float) -> dict[str, str]:
        """Return the inputs for this noise level."""
        return {key: path.replace("{sigma}", f"{sigma:g}") for key, path in self.inputs.items()}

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
    if model := known_model(use, config, files):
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

        return function_method(function, {}, bm3d_unavailable())
    if name == "roth-black":
        inputs = {"coefficients": published_file(name, files)}
        return function_method(function, inputs, lacking(name, config, files))
    inputs = {"dictionary": files / "nlsc/dictionary-{sigma}.npy"} if name == "nlsc" else {}
    return function_method(function, inputs)


def calibrated_baselines(config: dict[str, Any], files: Layout) -> list[str]:
    """Return the baselines that the run calibrates. That takes BM3D, to which they are held."""
    return [
        name
        for name in config.get("calibration", {}).get("settings", {})
        if not any(baseline(needed, config, files).skipped for needed in (name, "bm3d"))
    ]


def known_model(use: str, config: dict[str, Any], files: Layout) -> Method | None:
    """Return the model that `use` names, if it names one."""
    if use in config["models"] or (use == BEST and "beyond" in config):
        source = borrowed_filters(use, config["models"]) if use in config["models"] else None
        skipped = lacking(source, config, files) if source else None
        return Method(WITH_MRF, inputs={"model": files.model(use)}, skipped=skipped)
    if use == SCHMIDT:
        skipped = lacking(use, config, files)
        return Method(WITH_MRF, inputs={"model": files.published(use)}, skipped=skipped)
    if (name := use.removeprefix("shipped-")) in mrf.shipped_models():
        path = Path(mrf.__file__).parent / f"model/shipped/{name}.json"
        return Method(WITH_MRF, {"model": name}, depends=file_digest(path))
    if use.lower().endswith(".json"):
        path = Path(use).expanduser()
        mrf.load(path)  # A missing or damaged file is reported before any job starts.
        return Method(WITH_MRF, {"model": str(path)}, depends=file_digest(path))
    return None


def own_function(use: str, key: str) -> Method | None:
    """Return a user's function, if `use` has the form module:function."""
    if not re.fullmatch(r"\w[\w.]*:\w[\w.]*", use):
        return None
    sys.path.append(str(Path.cwd()))
    if not find_spec(package := re.split("[.:]", use)[0]):
        raise InputError(
            f"{key} names {use}, but there is no module {package}: install it, "
            f"or put {package}.py in the current folder"
        )
    return function_method(use)


def _method(
    use: str, quality: str | None, config: dict[str, Any], files: Layout, key: str
) -> Method:
    if model := known_model(use, config, files):
        # The paper's likelihood is the plain Gaussian one, even where pixels saturate.
        return model.given(quality=quality or config["denoising"]["quality"], clipped=False)
    if quality:
        raise InputError(f"{key} gives {use!r} a quality, which only an MRF has: leave it out")
    if use in BASELINES:
        method = baseline(use, config, files)
        if use in calibrated_baselines(config, files):
            chosen = {"calibration": files / f"calibration/{use}.json"}
            return replace(method, inputs=method.inputs | chosen)
        return method
    if own := own_function(use, key):
        return own.given(denoiser=True)
    known = [*config["models"], *mrf.shipped_models(), SCHMIDT, *BASELINES, "shipped"]
    raise InputError(
        f"{key} names {use!r}, which is not a model, a baseline, a .json file or a "
        f"module:function. {suggest(use, known)}"
    )


def _epll(trained: str | None) -> Method:
    method = function_method("baselines.denoisers:epll", {"mixture": trained} if trained else {})
    return replace(
        method, depends=method.depends + ("" if trained else file_digest(SHIPPED_MIXTURE))
    )


def function_method(
    function: str, inputs: dict[str, str] | None = None, skipped: str | None = None
) -> Method:
    """Return the method that calls module:function, with the files in `inputs`."""
    try:
        code = fingerprint(function.replace(":", "."))
    except SyntaxError as error:
        raise InputError(f"the method {function} has a syntax error: {error}") from error
    return Method("shared.grid.with_function", {"function": function}, inputs or {}, code, skipped)


def published_file(name: str, files: Layout) -> str:
    """Return where a run keeps its verified copy of a published file."""
    return files / f"data/{PUBLISHED[name].name}"


def lacking(published: str, config: dict[str, Any], files: Layout) -> str | None:
    """Say so if a published model's file cannot be had."""
    source, folder = PUBLISHED[published], os.environ.get("MRF_DATA")
    places = [
        Path(published_file(published, files)),
        *([Path(folder, source.path)] if folder else []),
    ]
    if config["download"] or any(place.exists() for place in places):
        return None
    return f"{source.name} needs a download, which the config does not allow"
