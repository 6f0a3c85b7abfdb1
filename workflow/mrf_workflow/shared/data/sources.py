"""Where the outside data come from, and their checksums."""

import csv
from pathlib import Path
from typing import NamedTuple

BSDS300_URL = (
    "https://www2.eecs.berkeley.edu/Research/Projects/CS/vision/grouping/segbench/"
    "BSDS300-images.tgz"
)
BSDS300_CHECKSUMS = Path(__file__).parent / "bsds300.sha256"
FILES_TABLE = Path(__file__).parent / "files.csv"


class Source(NamedTuple):
    """A single file: its `path` under MRF_DATA, its address, and its checksum."""

    path: str
    url: str
    sha256: str

    @property
    def name(self) -> str:
        return Path(self.path).name


with FILES_TABLE.open(newline="") as _table:
    #: Every single file that a study may download, by its path.
    FILES = {row["path"]: Source(**row) for row in csv.DictReader(_table)}

#: The 3×3 Field of Experts that Schmidt, Gao and Roth (2010) released, for non-commercial use.
SCHMIDT = "schmidt-2010"
#: The 16 filters of Gao & Roth's 5×5 model. Their potentials are not to be had.
GAO_ROTH = "gao-roth-2012"
#: What `filters_from` may name, beside the config's own models.
PUBLISHED_FILTERS = (SCHMIDT, GAO_ROTH)

#: Other people's models and kernels.
PUBLISHED = {
    "roth-black": FILES["published/5x5.foe"],
    SCHMIDT: FILES["published/cvpr_3x3_foe.m"],
    GAO_ROTH: FILES["published/QiDAGM12Filterbank.cpp"],
    **{f"dncnn-{sigma}": FILES[f"published/dncnn-sigma-{sigma}.mat"] for sigma in (15, 25, 50)},
    "ffdnet-grey": FILES["published/FFDNet_gray.mat"],
    "ffdnet-colour": FILES["published/FFDNet_color.mat"],
    "levin-kernels": FILES["levin/Levin09.mat"],
}


def files_under(folder: str) -> dict[str, Source]:
    """Return the files of a data set, by their paths."""
    return {path: source for path, source in FILES.items() if path.startswith(f"{folder}/")}


def bsds300_checksums() -> dict[str, str]:
    """Return the SHA-256 of each photograph, by its path in the archive."""
    lines = BSDS300_CHECKSUMS.read_text().splitlines()
    return {path: checksum for checksum, path in map(str.split, lines)}
