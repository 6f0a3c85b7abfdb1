"""Compare a run with the committed reference run, or make it the reference."""

import argparse
import json
import re
import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from mrf.errors import InputError
from mrf.files import atomic_path
from plan.densities import SHIPPED_MIXTURE, epll_mixture
from plan.fingerprint import file_digest
from plan.methods import BEST
from stages.sheets import read_csv

ROOT = Path(__file__).resolve().parents[1]
REFERENCE = ROOT / "results/reference"

MAX_BYTES = 15_000_000
REQUIRED = ("run.json", "denoising.csv", "statistics.csv", "claims.csv", "report.html")
SMALL_FILES = ("*.csv", "report.html", "models/*.json", "tables/*", "figures/*")

#: File -> the columns that name a result, and how far the mean of each value may lie from the
#: reference. Another processor rounds differently, which changes a chain as another seed would.
TOLERANCES = {
    "denoising.csv": (["protocol", "sigma", "method"], {"psnr": 0.05, "ssim": 0.003}),
    "ablation.csv": (["variant"], {"psnr": 0.1}),
    "tables/restoration.csv": (["experiment", "case"], {"psnr": 0.1, "coverage": 0.01}),
    "likelihood.csv": (["model"], {"bits": 0.02}),
    "densities.csv": (["dataset", "model"], {"multi_information": 0.01}),
}


def publish(run: Path, reference: Path, shipped: Path) -> None:
    """Replace `reference` with the run's small files, and copy its models to `shipped`."""
    if missing := [name for name in REQUIRED if not (run / name).is_file()]:
        raise InputError(f"{run} is not a finished run: it lacks {', '.join(missing)}")
    _require_test_set_of_paper(run)
    files = [path for pattern in SMALL_FILES for path in sorted(run.glob(pattern))]
    files = [path for path in files if not path.name.startswith(".")]
    manifest = json.loads((run / "run.json").read_bytes())
    names = [*manifest["config"]["models"], *[BEST] * ("beyond" in manifest["config"])]
    models = [run / f"models/{name}.json" for name in names]
    manifest["cpu_seconds"] = _cpu_seconds(run / "logs")
    manifest["sha256"] = {path.relative_to(run).as_posix(): file_digest(path) for path in files}
    if (size := sum(path.stat().st_size for path in files)) >= MAX_BYTES:
        raise InputError(f"the files take {size / 1e6:.1f} MB; the limit is {MAX_BYTES / 1e6:g}")

    reference.parent.mkdir(exist_ok=True)
    with TemporaryDirectory(dir=reference.parent) as scratch:
        fresh = Path(scratch, "new")
        for path in files:
            copy = fresh / path.relative_to(run)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, copy)
        (fresh / "manifest.json").write_text(json.dumps(manifest, indent=1) + "\n")
        if reference.exists():
            reference.rename(Path(scratch, "old"))
        fresh.rename(reference)
    shipped.mkdir(exist_ok=True)
    for model in models:
        shutil.copyfile(model, shipped / model.name)
    print(f"Copied {size / 1e6:.1f} MB to {reference}, and {len(models)} models to {shipped}")


def ship_mixture(run: Path, shipped: Path) -> None:
    """Replace EPLL's default mixture with a compressed copy of the run's, if it trained one."""
    config = json.loads((run / "run.json").read_bytes())["config"]
    if trained := epll_mixture(config, str(run)):
        with np.load(trained) as arrays, atomic_path(shipped) as partial:
            np.savez_compressed(partial, **arrays)
        print(f"Copied EPLL's mixture to {shipped}")


def compare(run: Path, reference: Path) -> pd.DataFrame:
    """Return each result of the reference beside the run's: "agrees", "differs" or "missing"."""
    for folder in (run, reference):
        if not (folder / "denoising.csv").is_file():
            raise InputError(f"{folder} has no denoising.csv: `make paper` makes one")
    _require_test_set_of_paper(run)
    rows = []
    for file, (keys, tolerances) in TOLERANCES.items():
        for column, tolerance in tolerances.items():
            ours, theirs = (_means(folder / file, keys, column) for folder in (run, reference))
            for name, expected in theirs.items():
                found = ours.get(name)
                agrees = found is not None and abs(found - expected) <= tolerance
                shown = None if found is None else f"{found:.3f}"
                rows.append((f"{name} {column}", f"{expected:.3f}", shown, agrees))
    given, due = (_verdicts(folder / "claims.csv") for folder in (run, reference))
    rows += [(claim, due[claim], given.get(claim), given.get(claim) == due[claim]) for claim in due]
    return pd.DataFrame(
        [
            (name, value, shown or "", "agrees" if agrees else "differs" if shown else "missing")
            for name, value, shown, agrees in rows
        ],
        columns=["result", "reference", "run", "status"],
    )


def _require_test_set_of_paper(run: Path) -> None:
    if "note" in read_csv(run / "denoising.csv"):
        raise InputError(f"{run} does not use the paper's 68 test images, as the reference must")


def _means(path: Path, keys: list[str], column: str) -> dict[str, float]:
    if not path.exists():
        return {}
    means = read_csv(path).groupby(keys, sort=False, as_index=False)[column].mean().dropna()
    return {" ".join([path.stem, *map(str, row[:-1])]): row[-1] for row in means.to_numpy()}


def _verdicts(path: Path) -> dict[str, str]:
    return read_csv(path).set_index("claim").verdict.to_dict() if path.exists() else {}


def _cpu_seconds(logs: Path) -> dict[str, float]:
    """Return the CPU time of each rule's jobs. A resumed job counts only its last start."""
    totals: dict[str, float] = {}
    for log in sorted(logs.rglob("*.log")):
        if seconds := re.search(rb"\(([\d.]+) s of CPU\)", log.read_bytes()):
            rule = log.relative_to(logs).parts[0].removesuffix(".log")
            totals[rule] = round(totals.get(rule, 0) + float(seconds[1]), 1)
    return totals


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=["compare", "publish"])
    parser.add_argument("run", type=Path, help="a run's folder, such as results/paper")
    arguments = parser.parse_args()
    try:
        if arguments.action == "publish":
            publish(arguments.run, REFERENCE, ROOT / "mrf/model/shipped")
            ship_mixture(arguments.run, SHIPPED_MIXTURE)
            return 0
        table = compare(arguments.run, REFERENCE)
    except InputError as error:
        print(f"Error: {error}", file=sys.stderr)
        return 2
    print(table.to_string(index=False))
    print(", ".join(f"{status}: {count}" for status, count in table.status.value_counts().items()))
    return int((table.status != "agrees").any())


if __name__ == "__main__":
    sys.exit(main())
