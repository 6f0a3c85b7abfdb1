"""Make a run of a study that study's part of the reference, and ship the models that it trained."""

import json
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd

from mrf.errors import InputError
from mrf.files import atomic_path
from mrf_workflow.chapter.densities.plan import epll_mixture
from mrf_workflow.reference.checks import require_one_clean_run
from mrf_workflow.shared.planning.fingerprint import file_digest
from mrf_workflow.shared.planning.layout import Layout
from mrf_workflow.shared.planning.methods import BEST
from mrf_workflow.shared.planning.provenance import describe, write_json
from mrf_workflow.shared.planning.training import borrowed_filters
from mrf_workflow.shared.reporting.sheets import read_csv, write_csv

STUDIES = ("paper", "chapter", "priors", "leaderboard")
MAX_BYTES = 15_000_000

#: These hold the rows of every study, with a column that names it.
JOINED = ("claims.csv", "denoising.csv", "statistics.csv")
#: Every study may write these. The paper's stand at the top, and any other's in its own folder.
REPEATED = ("report", "table1", "statistics", "convergence")


def study_of(run: Path) -> str:
    """Return the study of which `run` is a finished run."""
    if missing := [name for name in ("run.json", "report.html") if not (run / name).is_file()]:
        raise InputError(f"{run} is not a finished run: it lacks {', '.join(missing)}")
    if (study := json.loads((run / "run.json").read_bytes())["config"].get("study")) is None:
        raise InputError(f"{run} is not a run of one of the studies: {', '.join(STUDIES)}")
    return str(study)


def publish(run: Path, root: Path) -> str:
    """Replace the study's files in the reference of the checkout `root`, and say what was done."""
    study, record = study_of(run), describe(run)
    models = _own_models(run, record["config"])
    found = [path for each in ("*.csv", "tables/*", "figures/*") for path in sorted(run.glob(each))]
    files = [run / "report.html", *models, *(path for path in found if path.name[0] != ".")]
    require_one_clean_run(run, root / f"config/{study}.yaml", files)
    if (size := sum(path.stat().st_size for path in files)) >= MAX_BYTES:
        raise InputError(f"the files take {size / 1e6:.1f} MB; the limit is {MAX_BYTES / 1e6:g}")

    reference = root / "results/reference"
    reference.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=reference.parent) as scratch:
        fresh = Path(shutil.copytree(reference, Path(scratch, "new")))
        _replace_study(fresh, study, record, {_place(run, path, study): path for path in files})
        reference.rename(Path(scratch, "old"))
        fresh.rename(reference)
    for model in models:
        with atomic_path(root / "mrf/model/shipped" / model.name) as partial:
            shutil.copyfile(model, partial)
    if trained := epll_mixture(record["config"], Layout(str(run))):
        shipped = root / "baselines/denoisers/patch_mixture/mixture.npz"
        with np.load(trained) as arrays, atomic_path(shipped) as partial:
            np.savez_compressed(partial, **arrays)
    return f"Published {study} to {reference}, and shipped {len(models) + bool(trained)} models"


def _own_models(run: Path, config: dict[str, Any]) -> list[Path]:
    """A model on other people's filters is scored, but is not ours to pass on."""
    names = [name for name in config["models"] if not borrowed_filters(name, config["models"])]
    return [Path(Layout(str(run)).model(name)) for name in names + [BEST] * ("beyond" in config)]


def _place(run: Path, path: Path, study: str) -> str:
    name = path.relative_to(run).as_posix()
    repeated = study != "paper" and path.stem in REPEATED and name not in JOINED
    return f"{study}/{name}" if repeated else name


def _replace_study(
    reference: Path, study: str, record: dict[str, Any], files: dict[str, Path]
) -> None:
    manifest = reference / "manifest.json"
    studies = json.loads(manifest.read_bytes()).get("studies", {}) if manifest.exists() else {}
    for name in set(studies.get(study, {}).get("files", [])) - set(JOINED):
        (reference / name).unlink(missing_ok=True)
    for name in JOINED:
        _join(reference / name, study, files.get(name))
    for name in files.keys() - JOINED:
        (reference / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(files[name], reference / name)
    studies[study] = record | {"files": sorted(files)}
    kept = sorted(path for path in reference.rglob("*") if path.is_file() and path != manifest)
    write_json(
        manifest,
        {
            "studies": {name: studies[name] for name in STUDIES if name in studies},
            "sha256": {path.relative_to(reference).as_posix(): file_digest(path) for path in kept},
        },
    )


def _join(joined: Path, study: str, own: Path | None) -> None:
    """Put the study's rows in place of its former ones."""
    former = read_csv(joined) if joined.exists() else pd.DataFrame()
    parts = dict(list(former.groupby("study"))) if "study" in former else {}
    parts[study] = read_csv(own).assign(study=study) if own else pd.DataFrame()
    if filled := [parts[name] for name in STUDIES if name in parts and not parts[name].empty]:
        write_csv(pd.concat(filled), joined)
