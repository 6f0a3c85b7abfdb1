"""The data sets that a leaderboard may name: public ones, and a user's folders."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from mrf.errors import InputError
from mrf_workflow.leaderboard.pairs import find_files
from mrf_workflow.leaderboard.tasks import LEVIN_KERNELS, kernel_file
from mrf_workflow.shared.data.sources import files_under
from mrf_workflow.shared.planning.config import suggest
from mrf_workflow.shared.planning.fingerprint import file_digest
from mrf_workflow.shared.planning.jobs import slug
from mrf_workflow.shared.planning.layout import Layout
from mrf_workflow.shared.planning.methods import published_file
from mrf_workflow.shared.planning.photographs import BUNDLED, choose, find_photographs


class Known(NamedTuple):
    """A public set: where its files are, and what it is.

    A set of real pairs has the `task` that they pose. One for tuning is `tuned_on` nothing.
    """

    place: str
    title: str
    colour: bool
    tuned_on: str | None
    task: str | None = None


KNOWN = {
    "bsd68": Known("bsds300/test", "BSD68", False, "held-back"),
    "cbsd68": Known("bsds300/test", "CBSD68", True, "held-back-colour"),
    "set12": Known("set12", "Set12", False, "held-back"),
    "set5": Known("set5", "Set5", True, "held-back-colour"),
    "kodak": Known("kodak24", "Kodak", True, "held-back-colour"),
    "cc15": Known("cc15", "CC15", True, "polyu", "real-noise"),
    "fmd": Known("fmd", "FMD", False, "w2s", "real-noise"),
    "levin": Known("levin", "Levin", False, "held-back", "real-blur"),
    "held-back": Known("bsds300/train", "Held-back BSDS300", False, None),
    "held-back-colour": Known("bsds300/train", "Held-back BSDS300 in colour", True, None),
    "polyu": Known("polyu", "PolyU", True, None, "real-noise"),
    "w2s": Known("w2s", "W2S", False, None, "real-noise"),
    "scikit-image": Known("scikit-image/test", "scikit-image", False, "samples"),
    "scikit-image-colour": Known("scikit-image/test", "scikit-image", True, "samples-colour"),
    "samples": Known("scikit-image/train", "scikit-image's other photographs", False, None),
    "samples-colour": Known("scikit-image/train", "scikit-image's other photographs", True, None),
}
_GREY_PHOTOGRAPHS = {"camera", "coins", "brick"}
# The study `priors` holds the same photographs back from its candidates.
_HELD_BACK = slice(None, None, 8)


@dataclass(frozen=True)
class Dataset:
    """Named images, and the job that collects them into one archive.

    Attributes
    ----------
    task : str or None
        The task that its real pairs pose, or None if it has only clean images.
    tuned_on : str or None
        The set on which the methods that run on it are tuned.
    for_tuning : bool
        Whether it is meant for tuning, so that scores on it are no test.
    whole : str or None
        The name of the public set that it is, if it has all of that.
    stage, settings, inputs, depends
        The job, as `jobs.call` takes it.
    """

    name: str
    title: str
    images: list[str]
    colour: bool
    task: str | None
    tuned_on: str | None
    for_tuning: bool
    whole: str | None
    stage: str
    settings: dict[str, Any]
    inputs: dict[str, str]
    depends: list[str] = field(default_factory=list)

    def archive(self, files: Layout) -> str:
        return files / f"data/sets/{slug(self.name)}.npz"


def entry_of(name: str, own: dict[str, Any], where: str) -> dict[str, Any]:
    """Return the config's entry for the set that `where` names. A public set needs none."""
    if name not in own and name not in KNOWN:
        hint = suggest(name, [*own, *KNOWN])
        raise InputError(f"{where} names {name!r}, which is not a data set. {hint}")
    return own.get(name, {"source": name})


def find_dataset(name: str, entry: dict[str, Any], files: Layout) -> Dataset:
    """Return the data set that a config's `entry` describes."""
    source, where = entry["source"], f"leaderboard.datasets.{name}"
    if source in KNOWN:
        return _public(name, entry, files, where)
    if not (folder := Path(source).expanduser()).is_dir():
        raise InputError(
            f"{where}.source is {source!r}, but {folder.absolute()} is not a folder, and no public "
            f"set has that name. {suggest(source, KNOWN)}"
        )
    return _folder(name, folder, entry, where)


def _public(name: str, entry: dict[str, Any], files: Layout, where: str) -> Dataset:
    source, known = entry["source"], KNOWN[entry["source"]]
    for key in entry.keys() & {"colour", "data_range", "kernel"}:
        raise InputError(f"{where}.{key} is for a folder, and {source} is a public set")
    origin, _, split = known.place.partition("/")
    found: dict[str, Any]
    if origin == "bsds300":
        paths = list(find_photographs(split, {"source": origin}).files.items())
        found = dict(paths[_HELD_BACK] if split == "train" else paths)
        stage, inputs = "shared.data.photographs:collect_bsds300", {"archive": files.bsds300}
    elif origin == "scikit-image":
        found = {
            each: each
            for each in BUNDLED[split]
            if each not in _GREY_PHOTOGRAPHS or not known.colour
        }
        stage, inputs = "shared.data.photographs:collect_bundled", {}
    else:
        found = _files_of(origin)
        stage, inputs = (
            "leaderboard.collecting:collect_public",
            {"archive": files / f"data/sets/{origin}.zip"},
        )
        inputs |= {"kernels": published_file(LEVIN_KERNELS, files)} if source == "levin" else {}
    images = choose(entry.get("only"), list(found), f"{where}.only")
    settings = {"files": {each: found[each] for each in images}, "crop": entry.get("crop")}
    settings |= {"colour": known.colour} | ({"match_gain": True} if source == "w2s" else {})
    whole = source if len(images) == len(found) and "crop" not in entry else None
    return Dataset(
        name,
        _title(known.title, images, len(found), entry),
        images,
        known.colour,
        known.task,
        entry.get("tuned_on", known.tuned_on or source),
        known.tuned_on is None,
        whole,
        stage,
        settings,
        inputs,
    )


def _files_of(origin: str) -> dict[str, dict[str, Any]]:
    """Return the paths of each image of a public set, in its archive."""
    paths = [path for path in files_under(origin) if not path.endswith(".mat")]
    if origin == "levin":
        captures = {Path(path).stem.removesuffix("_img"): path for path in paths if "_img" in path}
        return {
            name: {
                "clean": f"levin/gt/{name[:3]}.png",
                "capture": path,
                "kernel": int(name[-1]) - 1,
            }
            for name, path in captures.items()
        }
    if origin == "w2s":
        return {
            path[-9:-4]: {"clean": path, "capture": f"w2s/noisy/input_avg1_{path[-9:]}"}
            for path in paths
            if "/gt/" in path
        }
    return find_files([Path(path) for path in paths], Path(origin))


def _folder(name: str, folder: Path, entry: dict[str, Any], where: str) -> Dataset:
    from mrf.images.folders import list_tree
    from mrf.images.reading import read_image

    found = find_files(list_tree(folder), folder)
    images = choose(entry.get("only"), list(found), f"{where}.only")
    chosen = {each: found[each] for each in images}
    first = chosen[images[0]]
    colour = entry.get("colour", True) and read_image(first["clean"]).pixels.ndim == 3
    task = "real-noise" if "capture" in first else None
    inputs = {}
    if "kernel" in entry:
        if not task:
            raise InputError(
                f"{where} has a kernel, but no blurred images: give the kernel to a task"
            )
        task, inputs = "real-blur", {"kernels": kernel_file(entry["kernel"], where)}
    settings = {"files": chosen, "crop": entry.get("crop"), "colour": entry.get("colour", True)}
    samples = "samples-colour" if colour else "samples"
    return Dataset(
        name,
        _title(name, images, len(found), entry),
        images,
        colour,
        task,
        entry.get("tuned_on", None if task else samples),
        False,
        None,
        "leaderboard.collecting:collect_folder",
        settings | {"data_range": entry.get("data_range")},
        inputs,
        [file_digest(Path(path))[:16] for paths in chosen.values() for path in paths.values()],
    )


def _title(name: str, images: list[str], total: int, entry: dict[str, Any]) -> str:
    parts = [f"{len(images)} of {total} images"] * (len(images) < total)
    parts += [f"central {entry.get('crop')}×{entry.get('crop')} pixels"] * ("crop" in entry)
    return f"{name} ({', '.join(parts)})" if parts else name
