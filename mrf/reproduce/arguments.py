"""Tell stages from options in what the user gives for Snakemake, with Snakemake's own parser."""

from argparse import ArgumentError
from collections.abc import Sequence
from dataclasses import dataclass

from snakemake.cli import get_argument_parser
from snakemake.exceptions import CliException, WorkflowError

from mrf.reproduce import UsageError

#: With these options, Snakemake's own output is what the user asks for.
_PRINTING = """
    archive cleanup_metadata cleanup_shadow containerize d3dag dag debug debug_dag
    delete_all_output delete_temp_output detailed_summary dryrun filegraph generate_unit_tests lint
    list_changes list_input_changes list_params_changes list_rules list_target_rules
    list_untracked print_compilation report reporter rulegraph summary touch unlock verbose
"""


@dataclass(frozen=True)
class Arguments:
    """Snakemake's targets and options. If `printing`, its output belongs on the console."""

    targets: list[str]
    options: list[str]
    printing: bool
    quiet: bool


class _Word(str):
    """A string with an identity, which tells the target in `train -R train` from the value."""


def read_arguments(given: Sequence[str]) -> Arguments:
    """Split a command line, in which stages may stand before, between or after the options."""
    words = [_Word(word) for word in given]
    parser = get_argument_parser()
    parser.exit_on_error = False
    try:
        parsed, rest = parser.parse_known_args(words)
    except (ArgumentError, CliException, WorkflowError, ValueError) as error:
        raise UsageError(f"Snakemake cannot read the options: {error}") from None
    targets = [word for word in (*parsed.targets, *rest) if word != "--"]
    if unknown := [word for word in targets if word.startswith("-")]:
        raise UsageError(f"Snakemake has no option {unknown[0]}")
    if parsed.configfile:
        raise UsageError("give the config file as CONFIG, in place of --configfile")
    if parsed.cores is not None and parsed.cores < 1:
        raise UsageError("--cores must be at least 1")
    taken = set(map(id, targets))
    return Arguments(
        targets=targets,
        options=[word for word in words if id(word) not in taken and word != "--"],
        printing=any(getattr(parsed, name) for name in _PRINTING.split()),
        quiet=parsed.quiet is not None,
    )
