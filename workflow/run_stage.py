"""Run one job: python run_stage.py CONFIG_DIGEST MODULE:FUNCTION SETTINGS FILES THREADS LOG.

SETTINGS and FILES are JSON, as `jobs.call` writes them. Beside its log, a job that succeeds leaves
a record of the commit and config that made its outputs.
"""

import atexit
import gc
import inspect
import json
import logging
import os
import resource
import sys
import time
import warnings
from contextlib import ExitStack
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from mrf.errors import ConvergenceWarning, InputError
from mrf.files import atomic_path
from mrf_workflow.shared.planning.fingerprint import file_digest
from mrf_workflow.shared.planning.provenance import commit, write_json


def convert(paths: str | list[str], function: Any) -> Any:
    return function(paths) if isinstance(paths, str) else [function(path) for path in paths]


def run(stage: str, settings: dict[str, Any], files: dict[str, Any], threads: int) -> None:
    """Call the stage. Its outputs appear only once it has succeeded."""
    function = resolve_name(f"mrf_workflow.{stage}")
    if "threads" in inspect.signature(function).parameters:
        settings = settings | {"threads": threads}
    with ExitStack() as stack:
        inputs = {name: convert(paths, Path) for name, paths in files["input"].items()}
        outputs = {
            name: convert(paths, lambda path: stack.enter_context(atomic_path(path)))
            for name, paths in files["output"].items()
        }
        function(**inputs, **outputs, **settings, **files["incidental"])


def main() -> int:
    config, stage, settings, files, threads, log = sys.argv[1:]
    # Collecting garbage while the libraries load, and at exit, is a fifth of a small job.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    os.environ["NUMBA_NUM_THREADS"] = threads
    with Path(log).open("wb") as stream:
        os.dup2(stream.fileno(), sys.stdout.fileno())
        os.dup2(stream.fileno(), sys.stderr.fileno())
    logging.basicConfig(format="%(asctime)s %(message)s")
    for name in ("mrf", "baselines", "mrf_workflow"):
        logging.getLogger(name).setLevel(logging.INFO)

    # Jobs record whether their chains converged.
    warnings.simplefilter("ignore", ConvergenceWarning)

    start, first_commit = time.perf_counter(), commit()
    record = Path(log).with_suffix(".json")
    record.unlink(missing_ok=True)
    try:
        run(stage, json.loads(settings), json.loads(files), int(threads))
    except InputError as error:
        print("Error:", *str(error).splitlines())
        return 1
    seconds, cpu = time.perf_counter() - start, time.process_time()
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    gigabytes = peak * (1 if sys.platform == "darwin" else 1024) / 1e9
    outputs = [
        path
        for paths in json.loads(files)["output"].values()
        for path in ([paths] if isinstance(paths, str) else paths)
    ]
    write_json(
        record,
        {
            "commit": first_commit if commit() == first_commit else None,
            "config": config,
            "cpu_seconds": round(cpu, 2),
            "sha256": {path: file_digest(Path(path)) for path in outputs},
        },
    )
    print(f"Finished in {seconds:.1f} s ({cpu:.1f} s of CPU), with a peak of {gigabytes:.2f} GB")
    return 0


if __name__ == "__main__":
    sys.exit(main())
