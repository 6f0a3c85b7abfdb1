"""Run the Snakemake workflow that comes with the package."""

import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from mrf.errors import InputError

# A wheel carries workflow/ and config/ inside the package. A checkout has them beside it.
_BUNDLE = Path(__file__).parents[1] / "_bundle"
_ROOT = _BUNDLE if _BUNDLE.is_dir() else Path(__file__).parents[2]


def reproduce(config: str, targets: Sequence[str] = (), cores: int | None = None) -> int:
    """Run the workflow in the current folder, or resume it, and return Snakemake's exit status.

    Parameters
    ----------
    config : str
        "smoke", "demo", "paper", or the path of a config file.
    targets : sequence of str
        Stages to make, such as "train" or "tables". The default is all of them.
    cores : int, optional
        How many cores to use. The default is all of them.
    """
    bundled = {path.stem: path for path in sorted((_ROOT / "config").glob("*.yaml"))}
    path = bundled.get(config, Path(config))
    if not path.is_file():
        raise InputError(f"{config} is neither a config file nor one of {', '.join(bundled)}")
    try:
        path.read_text(encoding="utf-8")
    except UnicodeDecodeError as error:
        raise InputError(f"{config} is not UTF-8 text: save it with that encoding") from error

    # -P keeps the user's own files from standing in for installed modules.
    command = [sys.executable, "-P", "-m", "snakemake"]
    command += ["--snakefile", str(_ROOT / "workflow/Snakefile")]
    command += ["--configfile", str(path.absolute()), "--cores", str(cores or "all"), *targets]
    with subprocess.Popen(command) as snakemake:
        try:
            return snakemake.wait()
        except KeyboardInterrupt:
            snakemake.wait()  # It gets the same Ctrl-C, and needs a moment to stop its jobs.
            raise
