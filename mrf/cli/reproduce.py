"""The command that runs the workflow."""

import signal
import sys
from typing import Annotated

from typer import Argument, Context, Exit, Option, echo

#: What follows CONFIG reaches Snakemake as it was typed.
SETTINGS = {"allow_interspersed_args": False}


def reproduce(
    context: Context,
    config: Annotated[
        str,
        Argument(
            metavar="CONFIG",
            help="A study (paper, chapter, priors, leaderboard), all, demo, smoke or a YAML file.",
        ),
    ],
    stages: Annotated[
        list[str] | None,
        Argument(
            metavar="STAGE",
            help="Such as data, train, statistics, denoise, tables or figures. The default is all.",
        ),
    ] = None,
    cores: Annotated[
        int | None, Option(min=1, metavar="N", help="Cores to use. The default is all of them.")
    ] = None,
) -> None:
    """Run the paper's experiments, another study, or your own benchmark.

    Results go to results/<config name>/ in the current folder. Only what is missing or out of date
    is computed, so the same command continues an interrupted run. Options after CONFIG go to
    Snakemake.

    \b
    Examples:
      mrf reproduce demo
      mrf reproduce paper train statistics --cores 8
      mrf reproduce all --dry-run
      mrf reproduce my-benchmark.yaml tables
    """
    if {*context.help_option_names} & {*(stages or [])}:
        echo(context.get_help())
        return

    import mrf.reproduce

    # As an exception, SIGTERM lets the runner wait until the jobs have stopped.
    previous = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        raise Exit(mrf.reproduce.reproduce(config, stages or [], cores))
    except mrf.reproduce.UsageError as error:
        context.fail(str(error))
    finally:
        signal.signal(signal.SIGTERM, previous)
