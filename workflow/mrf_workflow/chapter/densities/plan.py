"""What the config's `densities` section stands for."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import baselines
from baselines.densities import MODELS
from baselines.densities.pixels import VAN_HATEREN_SUFFIXES
from mrf.errors import InputError
from mrf_workflow.shared.data.sources import bsds300_checksums
from mrf_workflow.shared.planning.config import suggest
from mrf_workflow.shared.planning.fingerprint import file_digest, fingerprint
from mrf_workflow.shared.planning.jobs import slug
from mrf_workflow.shared.planning.layout import Layout
from mrf_workflow.shared.planning.photographs import choose

VAN_HATEREN_URL = "http://bethgelab.org/datasets/vanhateren/"

#: EPLL's default mixture. Importing the denoiser for its path would make every plan wait for numba.
SHIPPED_MIXTURE = Path(baselines.__file__).parent / "denoisers/patch_mixture/mixture.npz"

DEFAULT_PATCHES = 200_000
#: The patches must fit in one job's memory.
MAX_PATCH_BYTES = 3_100_000_000

_HOW_TO_GET = (
    f"Download .iml or .imc images of van Hateren and van der Schaaf from {VAN_HATEREN_URL}, and "
    "put them in the folder vanhateren of MRF_DATA, or name their folder in "
    "densities.vanhateren.folder."
)


@dataclass(frozen=True)
class Fit:
    """One model on one data set: it is fitted to so many `patches`, and `scored` on so many."""

    kind: str
    patches: int
    scored: int
    seed: int
    settings: dict[str, Any]

    @property
    def model_class(self) -> str:
        """Its class, as module:name."""
        return f"baselines.densities.{MODELS[self.kind]}"

    @property
    def code(self) -> str:
        """A hash of the source of that class."""
        return fingerprint(self.model_class.replace(":", "."))


@dataclass(frozen=True)
class Dataset:
    """Patches of one `size`, and the models of them.

    `ensembles` are equal mixtures of those models, and `files` are van Hateren's images by name.
    """

    size: int
    test_patches: int
    seed: int
    models: dict[str, Fit]
    ensembles: dict[str, list[str]]
    files: dict[str, str] = field(default_factory=dict)

    def digests(self) -> dict[str, str]:
        """Return a hash of each of `files`."""
        return {name: file_digest(Path(path)) for name, path in self.files.items()}


def find_datasets(config: dict[str, Any]) -> tuple[dict[str, Dataset], list[str]]:
    """Return the data sets that can be used, and a paragraph on each one that is skipped."""
    datasets, skipped = {}, []
    for name, section in config.get("densities", {}).items():
        models = {model: _fit(name, model, section) for model in section["models"]}
        if all(fit.scored < section["test_patches"] for fit in models.values()):
            raise InputError(f"densities.{name} needs one model without `scored`, such as pca")
        ensembles = _ensembles(name, section, models)
        files = _van_hateren_files(section) if name == "vanhateren" else {}
        if name == "vanhateren" and not files:
            skipped.append(f"The van Hateren part was skipped for lack of its data. {_HOW_TO_GET}")
        else:
            sizes = section["size"], section["test_patches"], section["seed"]
            datasets[name] = Dataset(*sizes, models, ensembles, files)
    if datasets and "vanhateren" not in config["densities"]:
        skipped.append(
            "The van Hateren part was skipped: this config has no section densities.vanhateren, "
            f"as chapter.yaml has. {_HOW_TO_GET}"
        )
    return datasets, skipped


def density_path(files: Layout, dataset: str, model: str) -> str:
    """Return the file of a fitted model."""
    return files / f"densities/{dataset}/models/{slug(model)}.npz"


def epll_mixture(config: dict[str, Any], files: Layout) -> str | None:
    """Return the file of the mixture that the config trains for EPLL, if it names one."""
    sections = {name: part for name, part in config.get("densities", {}).items() if "epll" in part}
    if len(sections) > 1:
        raise InputError("both densities.bsds300 and densities.photographs name `epll`: keep one")
    for dataset, section in sections.items():
        mixtures = [
            name for name in section["models"] if _fit(dataset, name, section).kind == "mog"
        ]
        if (name := section["epll"]) not in mixtures:
            raise InputError(
                f"densities.{dataset}.epll must name one of its models of kind mog, and {name!r} "
                f"is none. {suggest(name, mixtures)}"
            )
        return density_path(files, dataset, name)
    return None


def bsds300_files(split: str) -> dict[str, str]:
    """Return all the "train" or "test" photographs of BSDS300: their paths, by name."""
    return {Path(path).stem: path for path in sorted(bsds300_checksums()) if f"/{split}/" in path}


def _fit(dataset: str, model: str, section: dict[str, Any]) -> Fit:
    settings, where = dict(section["models"][model]), f"densities.{dataset}.models.{model}"
    kind = settings.pop("kind", model)
    if kind not in MODELS:
        raise InputError(f"{where}: {kind!r} is no kind of model. {suggest(kind, MODELS)}")
    patches = settings.pop("patches", DEFAULT_PATCHES)
    most = MAX_PATCH_BYTES // (4 * section["size"] ** 2)
    if max(patches, section["test_patches"]) > most:
        raise InputError(f"{where}: a job can hold at most {most} patches of this size")
    scored = min(settings.pop("scored", most), section["test_patches"])
    return Fit(kind, patches, scored, settings.pop("seed", 0), settings)


def _ensembles(dataset: str, section: dict[str, Any], fits: dict[str, Fit]) -> dict[str, list[str]]:
    ensembles = section.get("ensembles", {})
    for name, members in ensembles.items():
        where = f"densities.{dataset}.ensembles.{name}"
        if name in fits:
            raise InputError(f"{where} has the name of a model: rename one")
        for member in members:
            if member not in fits:
                raise InputError(f"{where}: there is no model {member!r}. {suggest(member, fits)}")
            if fits[member].scored < section["test_patches"]:
                raise InputError(f"{where}: {member} must score all test patches: drop `scored`")
    return ensembles


def _van_hateren_files(section: dict[str, Any]) -> dict[str, str]:
    if "folder" in section:
        folder = Path(section["folder"]).expanduser()
    elif (data := os.environ.get("MRF_DATA")) and Path(data, "vanhateren").exists():
        folder = Path(data, "vanhateren")
    else:
        return {}
    try:
        paths = sorted(folder.iterdir())
    except OSError as error:
        raise InputError(f"cannot read the van Hateren folder {folder}: {error.strerror}") from None
    # One scene may be there in several forms. Taking two could put it in training and test alike.
    files: dict[str, str] = {}
    for suffix in sorted(VAN_HATEREN_SUFFIXES, key=lambda suffix: "imc" in suffix):
        for path in paths:
            if path.name.lower().endswith(suffix) and not path.name.startswith("."):
                if not (path.is_file() and os.access(path, os.R_OK)):
                    raise InputError(f"{path} is not a file that can be read")
                files.setdefault(path.name[: -len(suffix)].lower(), str(path))
    if len(files) < 3:
        raise InputError(
            f"{folder} holds {len(files)} van Hateren images ({', '.join(VAN_HATEREN_SUFFIXES)}), "
            "and training, validation and test need one each; subfolders are not searched"
        )
    names = choose(section["images"], sorted(files), "densities.vanhateren.images")
    return {name: files[name] for name in names}
