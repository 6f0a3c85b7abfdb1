"""Run the Snakemake workflow that comes with the package."""

import sys
from collections.abc import Sequence

from mrf.errors import InputError


class UsageError(InputError):
    """Options that Snakemake does not take."""


def reproduce(config: str, targets: Sequence[str] = (), cores: int | None = None) -> int:
    """Run the workflow in the current folder, or resume it, and return Snakemake's exit status.

    Progress, skipped parts and errors are printed. Snakemake's own output goes to a log file.

    Parameters
    ----------
    config : str
        A study ("paper", "chapter", "priors" or "leaderboard"), "all" for the four in turn,
        "demo", "smoke", or the path of a config file.
    targets : sequence of str
        Stages to make, such as "train" or "tables", and any of Snakemake's options. The default
        is every stage.
    cores : int, optional
        How many cores to use. The default is all of them.
    """
    if sys.platform == "win32":
        raise InputError("the workflow needs a POSIX system: on Windows, run it under WSL")
    # Imported late: Snakemake is slow to load, and the workflow imports this package too.
    from mrf.reproduce.arguments import read_arguments
    from mrf.reproduce.studies import plan_runs
    from mrf.reproduce.supervision import supervise

    arguments = read_arguments([*targets] if cores is None else [f"--cores={cores}", *targets])
    for run in plan_runs(config, arguments.targets):
        if status := supervise(run, arguments):
            return status
    return 0
