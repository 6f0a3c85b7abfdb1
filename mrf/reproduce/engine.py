"""Snakemake as the runner's child: python -m mrf.reproduce.engine SOCKET ARGUMENT...

It sends its events over the socket, and stops with all its jobs once the runner's end is closed,
which happens however the runner ends.
"""

import json
import os
import signal
import sys
import threading
import time
from contextlib import suppress
from logging import LogRecord
from multiprocessing.connection import Connection

import psutil
from snakemake import cli
from snakemake.logging import logger

from mrf.reproduce.events import to_event

#: Time for Snakemake to cancel a cluster's jobs and to remove unfinished files.
_SECONDS_TO_STOP = 30

_stopping = threading.Event()


def _signal_jobs(number: int) -> None:
    for job in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            job.send_signal(number)


def _interrupt(*_: object) -> None:
    """Stop the jobs, which Snakemake would wait for. A second call must not cut its cleanup."""
    if not _stopping.is_set():
        _stopping.set()
        _signal_jobs(signal.SIGTERM)
        raise KeyboardInterrupt


def _stop_after(runner: Connection, main_thread: int) -> None:
    runner.poll(None)
    signal.pthread_kill(main_thread, signal.SIGUSR1)
    time.sleep(_SECONDS_TO_STOP)
    _signal_jobs(signal.SIGKILL)
    os._exit(1)


def main() -> None:
    runner = Connection(int(sys.argv.pop(1)))
    os.set_inheritable(runner.fileno(), False)
    sending = threading.Lock()

    def forward(record: LogRecord) -> bool:
        if event := to_event(record):
            with sending, suppress(ConnectionError):
                runner.send_bytes(json.dumps(event).encode())
        return True

    # Snakemake removes its logger's handlers, and a plugin needs a top-level package of its own.
    logger.addFilter(forward)
    signal.signal(signal.SIGUSR1, _interrupt)
    if signal.getsignal(signal.SIGINT) != signal.SIG_IGN:
        signal.signal(signal.SIGINT, _interrupt)
    threading.Thread(target=_stop_after, args=(runner, threading.get_ident()), daemon=True).start()
    with suppress(KeyboardInterrupt):
        cli.main()
    sys.exit(128 + signal.SIGINT)


if __name__ == "__main__":
    main()
