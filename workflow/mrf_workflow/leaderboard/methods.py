"""The methods that a leaderboard may name: ours, the peers, and a user's own."""

from dataclasses import dataclass, replace
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import mrf
from mrf.errors import InputError
from mrf.model.storage import BEST, HEAVY_TAILED
from mrf_workflow.leaderboard.tasks import NamedTask
from mrf_workflow.shared.data.sources import PUBLISHED
from mrf_workflow.shared.planning.config import suggest
from mrf_workflow.shared.planning.fingerprint import file_digest
from mrf_workflow.shared.planning.grid import Problem
from mrf_workflow.shared.planning.jobs import slug
from mrf_workflow.shared.planning.layout import Layout
from mrf_workflow.shared.planning.methods import (
    BASELINES,
    WITH_MRF,
    Method,
    baseline,
    find_model,
    function_method,
    known_model,
    lacking,
    own_function,
    published_file,
)

#: The library's default call, and that call with one option changed.
OURS: dict[str, dict[str, Any]] = {
    "mrf": {},
    "mrf-fast": {"quality": "fast"},
    "mrf-blind": {"blind": True},
}


@dataclass(frozen=True)
class Peer:
    """A `function` of `baselines.restorers`, which may need an optional `package`.

    A `tuned` peer has a strength. One that is `calibrated` keeps a strength of 1 under white
    Gaussian noise, for which its authors chose its settings.
    """

    function: str
    package: str | None = None
    tuned: bool = False
    calibrated: bool = False


PEERS = {
    "unchanged": Peer("interpolation:unchanged"),
    "bm3d": Peer("block_matching:bm3d", "bm3d", tuned=True, calibrated=True),
    "bm3d-vst": Peer("block_matching:stabilised_bm3d", "bm3d", tuned=True),
    "bm3d-untuned": Peer("block_matching:bm3d", "bm3d"),
    "bm3d-blind": Peer("block_matching:blind_bm3d", "bm3d"),
    "bm3d-deblurring": Peer("block_matching:deblurring_bm3d", "bm3d", tuned=True),
    "dncnn": Peer("networks:dncnn", "h5py"),
    "ffdnet": Peer("networks:ffdnet", "h5py", tuned=True, calibrated=True),
    "non-local-means": Peer("scikit_image:non_local_means", tuned=True),
    "total-variation": Peer("scikit_image:total_variation", tuned=True),
    "biharmonic": Peer("scikit_image:biharmonic"),
    "wiener": Peer("scikit_image:wiener", tuned=True),
    "unsupervised-wiener": Peer("scikit_image:unsupervised_wiener"),
    "richardson-lucy": Peer("scikit_image:richardson_lucy", tuned=True),
    "bicubic": Peer("interpolation:bicubic"),
    "malvar": Peer("interpolation:malvar", "colour_demosaicing"),
    "menon": Peer("interpolation:menon", "colour_demosaicing"),
}
#: These restore R, G and B apart, so `peers` leaves them out on images in colour.
GREY_ONLY = {"dncnn", *BASELINES} - {"bm3d"}


def peers_of(task: NamedTask, colour: bool) -> list[str]:
    """Return what the word `peers` stands for."""
    left_out = (GREY_ONLY if colour else set()) | (set() if _dncnn_weights(task) else {"dncnn"})
    return [name for name in task.peers if name not in left_out]


def find_method(
    entry: dict[str, Any], task: NamedTask, config: dict[str, Any], files: Layout, where: str
) -> Method:
    """Return the method that a config's `entry` names with `use`, as it runs on this task."""
    use, quality = entry["use"], {"quality": entry["quality"]} if "quality" in entry else {}
    if use in OURS:
        digests = (
            find_model(f"shipped-{name}", config, files, where).depends
            for name in (BEST, HEAVY_TAILED)
        )
        return Method(WITH_MRF, OURS[use] | quality, depends="".join(digests))
    if model := known_model(use, config, files):
        return model.given(**quality)
    if quality:
        raise InputError(f"{where} gives {use!r} a quality, which only an MRF has: leave it out")
    if use in PEERS:
        return _peer(use, task, config, files, where)
    if use in BASELINES:
        if not task.is_white_noise:
            raise InputError(f"{where}: {use} removes white Gaussian noise, unlike {task.name}")
        return baseline(use, config, files).given(grey_only=True)
    if own := own_function(use, where):
        return replace(own, tuned=entry.get("tune", False))
    known = [*OURS, "peers", *PEERS, *BASELINES, *config["models"], *mrf.shipped_models()]
    raise InputError(
        f"{where} names {use!r}, which is not a model, a peer, a .json file or a module:function. "
        f"{suggest(use, known)}"
    )


def outputs_method(folder: str, problem: Problem) -> Method:
    """Return the method that reads a problem's estimates from a user's folder."""
    from mrf.images import list_images

    place = Path(folder).expanduser() / problem.stem
    if not place.is_dir():
        why = f"there is no folder {place}, to which the stage `export` gives the inputs"
        return Method("shared.grid.with_outputs", skipped=why)
    found: dict[str, str] = {}
    for path in list_images(place):
        if (other := found.setdefault(path.stem, str(path))) != str(path):
            raise InputError(f"{other} and {path} are outputs for one image: remove one")
    outputs = {}
    for image in problem.images:
        if (stem := slug(image)) not in found:
            raise InputError(f"{place} has no output for the image {image}, such as {stem}.tif")
        outputs[image] = [found[name] for name in (stem, f"{stem}.std") if name in found]
    digests = "".join(file_digest(Path(path))[:16] for each in outputs.values() for path in each)
    return Method("shared.grid.with_outputs", {"folder": folder, "outputs": outputs}, {}, digests)


def unavailable(package: str | None) -> str | None:
    """Say so if an optional package cannot be had."""
    if package == "bm3d":
        from baselines.denoisers import bm3d_unavailable

        return bm3d_unavailable()
    if package and not find_spec(package):
        return f"it needs the package {package}: install mrf-priors[peers]"
    return None


def _peer(name: str, task: NamedTask, config: dict[str, Any], files: Layout, where: str) -> Method:
    peer, weights = PEERS[name], {}
    if name == "dncnn":
        if not (trained := _dncnn_weights(task)):
            raise InputError(f"{where}: dncnn was trained for gaussian-15, -25 and -50 alone")
        weights = {"weights": trained}
    elif name == "ffdnet":
        weights = {"grey": "ffdnet-grey", "colour": "ffdnet-colour"}
    reasons = [
        unavailable(peer.package),
        *(lacking(key, config, files) for key in weights.values()),
    ]
    method = function_method(
        f"baselines.restorers.{peer.function}",
        {key: published_file(each, files) for key, each in weights.items()},
        next(filter(None, reasons), None),
    )
    return replace(method, tuned=peer.tuned and not (peer.calibrated and task.is_white_noise))


def _dncnn_weights(task: NamedTask) -> str | None:
    name = f"dncnn-{(task.task.recipe or {}).get('sigma', 0):g}"
    return name if task.is_white_noise and name in PUBLISHED else None
