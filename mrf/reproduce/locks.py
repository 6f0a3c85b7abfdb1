"""Let a run resume after one that was killed."""

import fcntl
import os
import shutil
from contextlib import suppress
from pathlib import Path


def release_stale_locks() -> None:
    """Remove Snakemake's locks on the current folder, unless their owner may be alive.

    Each run holds a shared lock on one file, which the kernel releases however the run ends.
    Whoever can lock that file alone knows that Snakemake's locks were left by a killed run.
    A file system without `flock` cannot tell, so there they stay until `--unlock`.
    """
    folder = Path(".snakemake")
    folder.mkdir(exist_ok=True)
    alive = os.open(folder / "alive", os.O_RDWR | os.O_CREAT, 0o666)  # Open until the process ends.
    with suppress(OSError):
        fcntl.flock(alive, fcntl.LOCK_EX | fcntl.LOCK_NB)
        shutil.rmtree(folder / "locks", ignore_errors=True)
    with suppress(OSError):
        fcntl.flock(alive, fcntl.LOCK_SH)
