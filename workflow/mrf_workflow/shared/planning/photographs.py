"""Which photographs a run uses."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mrf.errors import InputError
from mrf_workflow.shared.data.sources import bsds300_checksums
from mrf_workflow.shared.planning.config import suggest
from mrf_workflow.shared.planning.fingerprint import file_digest

#: Photographs that are installed with scikit-image, and so need no download.
BUNDLED = {
    "train": ["rocket", "motorcycle_left", "coins", "brick", "coffee"],
    "test": ["camera", "astronaut", "chelsea"],
}


@dataclass(frozen=True)
class Photographs:
    """The training or the test photographs: `files` maps their names to paths in the source."""

    source: str
    files: dict[str, str]
    crop: int | None
    options: dict[str, Any]

    @property
    def stage(self) -> str:
        """The stage that collects them."""
        known = {"bsds300": "collect_bsds300", "scikit-image": "collect_bundled"}
        stage = f"photographs:{known[self.source]}" if self.source in known else "folder:collect"
        return f"shared.data.{stage}"

    def digests(self) -> list[str]:
        """Return hashes of a user's files, so that editing one reruns what uses it."""
        own = self.stage.endswith("folder:collect")
        return [file_digest(Path(path)) for path in self.files.values()] if own else []

    @property
    def is_test_set_of_paper(self) -> bool:
        """Whether these are the 68 whole images."""
        return self.crop is None and self.files == _bsds300_files("test")


def find_photographs(split: str, section: dict[str, Any]) -> Photographs:
    """Return what the config's `images.train` or `images.test` section stands for."""
    source, where = section["source"], f"images.{split}"
    options = {}
    if source == "bsds300":
        files = _bsds300_files(split)
    elif source == "scikit-image":
        files = {name: name for name in BUNDLED[split]}
    elif Path(source).expanduser().is_dir():
        files = _folder_files(Path(source).expanduser())
        options = {"data_range": section.get("data_range")}
    else:
        raise InputError(
            f"{where}.source is {source!r}, but it must be bsds300, scikit-image or a folder, "
            f"and {Path(source).absolute()} is not a folder"
        )
    names = choose(section.get("only"), list(files), f"{where}.only")
    return Photographs(source, {name: files[name] for name in names}, section.get("crop"), options)


def choose(subset: int | list[Any] | None, names: list[str], where: str) -> list[str]:
    """Return the images that a config picks: all, so many evenly spaced ones, or those named."""
    if subset is None:
        return names
    if isinstance(subset, int):
        count = min(subset, len(names))
        return [names[index * len(names) // count] for index in range(count)]
    chosen = list(dict.fromkeys(map(str, subset)))
    for name in chosen:
        if name not in names:
            raise InputError(
                f"{where} names {name!r}, which is not an image. {suggest(name, names)}"
            )
    return chosen


def _bsds300_files(split: str) -> dict[str, str]:
    paths = {Path(path).stem: path for path in bsds300_checksums() if f"/{split}/" in path}
    names = sorted(paths)
    if split == "test":
        # The 68 images of Roth and Black.
        names = [name for name in names[:69] if name != "156065"]
    return {name: paths[name] for name in names}


def _folder_files(folder: Path) -> dict[str, str]:
    from mrf.images import list_images  # The image codecs are slow to load, and seldom needed.

    paths = list_images(folder)
    distinct = len({path.stem for path in paths}) == len(paths)
    return {path.stem if distinct else path.name: str(path) for path in paths}
