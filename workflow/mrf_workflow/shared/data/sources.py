"""Where the outside data come from, and their checksums."""

from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

BSDS300_URL = (
    "https://www2.eecs.berkeley.edu/Research/Projects/CS/vision/grouping/segbench/"
    "BSDS300-images.tgz"
)
BSDS300_CHECKSUMS = Path(__file__).parent / "bsds300.sha256"


class Source(NamedTuple):
    """A single file: its `path` under MRF_DATA, its address, and its checksum."""

    path: str
    url: str
    sha256: str

    @property
    def name(self) -> str:
        return Path(self.path).name


def _on_github(repository: str, commit: str, path: str, sha256: str) -> Source:
    url = f"https://raw.githubusercontent.com/{repository}/{commit}/{quote(path)}"
    return Source(f"published/{Path(path).name}", url, sha256)


#: The 3×3 Field of Experts that Schmidt, Gao and Roth (2010) released, for non-commercial use.
SCHMIDT = "schmidt-2010"
#: The 16 filters of Gao & Roth's 5×5 model. Their potentials are not to be had.
GAO_ROTH = "gao-roth-2012"
#: What `filters_from` may name, beside the config's own models.
PUBLISHED_FILTERS = (SCHMIDT, GAO_ROTH)

PUBLISHED = {
    "roth-black": _on_github(
        "ceres-solver/ceres-solver",
        "fe351d5ab8cbc574f33456376bf5aa90d3162d5d",
        "data/5x5.foe",
        "ad85b5fbf567ffd65ef6225ab9a4c5891d6c705b5bae0f5a9d5a72ceee752491",
    ),
    SCHMIDT: _on_github(
        "MihawkHu/Image_Inpainting",
        "8fad64066e096960b28d81c19c24fb1a15046385",
        "mrf/+learned_models/cvpr_3x3_foe.m",
        "e9447e974b3da0b203476d5b40675f541d6989e4fc1cb53f04a70ce06dc9fcbf",
    ),
    GAO_ROTH: _on_github(
        "visinf/interleaved-rtf",
        "440be21e164e5c4145f016061d0a2210048947da",
        "Deblur/QiDAGM12Filterbank.cpp",
        "f7c04ec6a21c420757c2e57706641c686b8a4688ea65d143f64c6c425ce262ed",
    ),
}


def bsds300_checksums() -> dict[str, str]:
    """Return the SHA-256 of each photograph, by its path in the archive."""
    lines = BSDS300_CHECKSUMS.read_text().splitlines()
    return {path: checksum for checksum, path in map(str.split, lines)}
