"""The memory that local jobs share, which the workflow's default profile asks for."""

import sys

import psutil
from snakemake.cli import get_argument_parser


def local_resources() -> dict[str, int] | None:
    """Return the limits for this start of Snakemake, which ignores `mem_mb` without one.

    There is none on a cluster, whose jobs it would cap at the memory of the submitting node, or
    where the user's profile sets limits, which it would override.
    """
    profiles = get_argument_parser().parse_known_args(sys.argv[1:])[0].profile or []
    parser = get_argument_parser([profile for profile in profiles if profile != "none"])
    parsed, _ = parser.parse_known_args(sys.argv[1:])
    if parsed.executor not in (None, "local") or parsed.resources:
        return None
    return {"mem_mb": psutil.virtual_memory().available // 10**6}
