"""The `mrf` command.

Modules that declare commands import the library inside them, so that help needs no NumPy or numba.
"""

import atexit
import gc
import io
import logging
import sys
from collections.abc import Sequence

import typer

from mrf.cli import noise, priors, reproduce, restore
from mrf.cli.messages import FAILURES, report_failure

_EXAMPLES = """\b
Examples:
  mrf denoise noisy.png clean.png
  mrf train photos/ prior.json
  mrf reproduce demo
  mrf denoise --help
"""

# Without rich, help appears sooner, and brackets in a file's name are never taken for markup.
app = typer.Typer(
    help="Restore images with a Markov random field prior, and train such priors.",
    epilog=_EXAMPLES,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    add_completion=False,
    no_args_is_help=True,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
for command in (
    restore.denoise,
    restore.inpaint,
    restore.deblur,
    noise.noise,
    priors.train,
    priors.sample,
    priors.show,
):
    app.command()(command)
app.command(context_settings=reproduce.SETTINGS)(reproduce.reproduce)


def main(arguments: Sequence[str] | None = None) -> None:
    """Run a command, and exit with 0, or 1 on failure, 2 on wrong usage and 130 on Ctrl-C."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A file name that the terminal cannot show must not fail a finished job.
        sys.stdout.reconfigure(errors="backslashreplace")
    # The decoders log remarks on metadata. What matters in a damaged file comes as an error.
    for decoder in ("tifffile", "imagecodecs"):
        logging.getLogger(decoder).setLevel(logging.CRITICAL)
    # Collecting numba's objects on the way out would add a fifth to a small job's time.
    atexit.register(gc.freeze)
    try:
        app(arguments, prog_name="mrf")
    except FAILURES as error:
        report_failure(error)
        sys.exit(1)
