"""Which files a restoration reads and writes."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from mrf.errors import InputError
from mrf.images import list_images
from mrf.images.writing import DEEP_SUFFIXES


@dataclass(frozen=True)
class Job:
    """One input image and its outputs."""

    source: Path
    image: Path
    std: Path | None
    samples: list[Path]

    @property
    def extras(self) -> list[Path]:
        return self.samples if self.std is None else [self.std, *self.samples]

    @property
    def outputs(self) -> list[Path]:
        return [self.image, *self.extras]


def plan_jobs(source: Path, output: Path, std: Path | None, samples: int) -> list[Job]:
    """Return a job for the file `source`, or for each image in the folder `source`."""
    batch = source.is_dir()
    sources = list_images(source) if batch else [source]
    for folder in (output, std):
        if batch and folder and folder.suffix.lower() in (".png", ".jpg", *DEEP_SUFFIXES):
            raise InputError(f"{source} is a folder, so {folder} must name a folder too")
    names = _output_names(sources)
    stems = Counter(name.stem.casefold() for name in names)
    jobs = []
    for path, name in zip(sources, names, strict=True):
        image = output / name if batch or output.is_dir() else output
        std_name = f"{name.name if stems[name.stem.casefold()] > 1 else name.stem}-std.tif"
        std_path = std / std_name if std and (batch or std.is_dir()) else std
        numbers = [f"{number + 1:0{len(str(samples))}}" for number in range(samples)]
        sample_paths = [image.with_stem(f"{image.stem}-sample-{number}") for number in numbers]
        jobs.append(Job(path, image, std_path, sample_paths))
    return jobs


def _output_names(sources: list[Path]) -> list[Path]:
    """Keep the names of lossless files, and make the rest PNG, so that no output is degraded.

    Where a.jpg and a.png would meet, the first becomes a.jpg.png.
    """
    stems = Counter(path.stem.casefold() for path in sources)
    return [
        Path(path.name)
        if path.suffix.lower() in (".png", *DEEP_SUFFIXES)
        else Path(f"{path.name if stems[path.stem.casefold()] > 1 else path.stem}.png")
        for path in sources
    ]
