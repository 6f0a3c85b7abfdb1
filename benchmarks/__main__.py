"""Run the benchmarks, write their report, and fail if a target is missed."""

import argparse
import sys
import warnings
from importlib import import_module
from pathlib import Path

import pandas as pd

from benchmarks.report import record_versions, write_report
from benchmarks.targets import checks
from mrf import ConvergenceWarning
from mrf.files import atomic_path

TIMED = ["race", "denoising", "peers", "sweeps", "commands", "mixtures", "mcgsm"]
PARTS = [*TIMED, "mixing", "accuracy", "limit", "convergence"]

parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
parser.add_argument(
    "parts", nargs="*", help=f"those to measure, of {', '.join(PARTS)}; all by default"
)
parser.add_argument(
    "--output", type=Path, default=Path("results/benchmarks"), help="the report's folder"
)
arguments = parser.parse_args()
for part in set(arguments.parts) - set(PARTS):
    parser.error(f"there is no part {part!r}")

# The parts record whether their chains converged.
warnings.simplefilter("ignore", ConvergenceWarning)
arguments.output.mkdir(parents=True, exist_ok=True)
files = {part: arguments.output / f"{part}.csv" for part in PARTS}
for part in arguments.parts or PARTS:
    print(f"Measuring {part}", flush=True)
    with atomic_path(files[part]) as partial:
        rows = import_module(f"benchmarks.{part}").measure()
        pd.DataFrame(rows).to_csv(partial, index=False, float_format="%.6g")
record_versions(arguments.output)

if missing := [part for part, path in files.items() if not path.exists()]:
    sys.exit(f"The report also needs: {' '.join(missing)}")
tables = {part: pd.read_csv(path) for part, path in files.items()}
write_report(tables, arguments.output)
verdicts = checks(tables)
print(verdicts.to_string(index=False))
sys.exit(0 if verdicts.met.all() else 1)
