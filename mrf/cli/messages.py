"""What the commands say when something goes wrong."""

import sys

from mrf.errors import InputError

#: The failures that are the user's to mend. Anything else is a bug, and keeps its traceback.
FAILURES = (InputError, OSError, MemoryError)


def warn(message: str) -> None:
    """Print a line to standard error, above any progress bar."""
    from tqdm import tqdm

    tqdm.write(f"mrf: {message}", file=sys.stderr)


def report_failure(error: Exception) -> None:
    """Print one line, which names options as the command line spells them."""
    message = "not enough memory" if isinstance(error, MemoryError) else str(error)
    if isinstance(error, OSError) and error.filename:
        message = f"{error.filename}: {error.strerror}"
    warn(f"error: {message}".replace(" data_range", " --data-range"))
