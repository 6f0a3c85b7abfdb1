"""Start Snakemake, and follow it to its end."""

import json
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from pathlib import Path
from typing import IO

from mrf.reproduce.arguments import Arguments
from mrf.reproduce.display import Display
from mrf.reproduce.events import Event
from mrf.reproduce.studies import ROOT, Run


def supervise(run: Run, arguments: Arguments) -> int:
    """Run Snakemake once, and return its exit status."""
    words = [*run.targets, "--configfile", str(run.config)]
    words += ["--snakefile", str(ROOT / "workflow/Snakefile")]
    # Snakemake would take any folder named `default` for the profile.
    words += ["--workflow-profile", str(ROOT / "workflow/profiles/default/config.yaml")]
    words += arguments.options

    if arguments.printing:
        with _snakemake(words, None) as (process, connection):
            for _ in _events(connection):
                pass
        return _status(process)

    log = Path(".snakemake/log", f"{time.strftime('%Y-%m-%dT%H%M%S')}.{run.name}.log")
    log.parent.mkdir(parents=True, exist_ok=True)
    with closing(Display(run, log, arguments.quiet)) as display:
        with log.open("ab") as output, _snakemake(words, output) as (process, connection):
            for event in _events(connection):
                if event:
                    getattr(display, event[0])(*event[1:])
                display.refresh()
        display.conclude(_status(process))
    return _status(process)


@contextmanager
def _snakemake(
    words: list[str], output: IO[bytes] | None
) -> Iterator[tuple[subprocess.Popen[bytes], Connection]]:
    """Start Snakemake. Leaving the block early stops it and its jobs, and waits for that."""
    ours, theirs = Pipe()
    # -P keeps the user's own files from standing in for installed modules.
    command = [sys.executable, "-P", "-m", "mrf.reproduce.engine", str(theirs.fileno()), *words]
    with theirs:
        process = subprocess.Popen(
            command, stdout=output, stderr=output, pass_fds=[theirs.fileno()]
        )
    try:
        with ours:
            yield process, ours
            process.wait()
    finally:
        process.wait()


def _events(connection: Connection) -> Iterator[Event | None]:
    """Yield events until Snakemake ends, and None for each second without one."""
    with suppress(EOFError):
        while True:
            yield json.loads(connection.recv_bytes()) if connection.poll(1) else None


def _status(process: subprocess.Popen[bytes]) -> int:
    """Return the exit status as a shell gives it: 128 and the number of a fatal signal."""
    return process.returncode if process.returncode >= 0 else 128 - process.returncode
