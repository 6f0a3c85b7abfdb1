"""A whole training run, with its progress, history and checkpoints."""

import json
import logging
import os
import time
from collections.abc import Iterable
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from threadpoolctl import threadpool_limits
from tqdm import tqdm

from mrf.arguments import as_path
from mrf.errors import InputError
from mrf.files import atomic_path
from mrf.learning.checkpoints import resume, save_checkpoint
from mrf.learning.data import TrainingSet
from mrf.learning.expert_trainer import ExpertTrainer
from mrf.learning.gate_trainer import GateTrainer
from mrf.learning.settings import Settings
from mrf.model.base import Field
from mrf.model.storage import load

_SECONDS_A_CHECKPOINT = 5
_HISTORY_ROWS = 1600
_LOG_LINES = 20

logger = logging.getLogger("mrf.learning")


def _write_history(path: str | os.PathLike[str], rows: list[list[float]], plan: Settings) -> None:
    columns = ["update", "mismatch", *(f"norm_{i}" for i in range(plan.count))]
    columns += [f"c_{i}" for i in range(plan.size**2)]
    with atomic_path(path) as partial:
        np.savetxt(partial, rows, "%.8g", ",", header=",".join(columns), comments="")


# BLAS rounds differently on different numbers of threads, and the matrices here are small.
@threadpool_limits.wrap(1, "blas")
def train(
    images: Iterable[ArrayLike],
    *,
    data_range: float | None = None,
    start: Field | str | os.PathLike[str] | None = None,
    checkpoint: str | os.PathLike[str] | None = None,
    overwrite: bool = True,
    history: str | os.PathLike[str] | None = None,
    threads: int | None = None,
    progress: bool = False,
    **settings: Any,
) -> Field:
    """Fit a Field of Experts, or with `states` a gated field, to images by maximum likelihood.

    Parameters
    ----------
    images : sequence of (H, W) arrays
        Photographs or patches. Grey levels 0-255 are taken as they are. For other values, black
        and white are measured as in `mrf.posterior`, once for all the images.
    data_range : float, optional
        The value of white in the images that are not uint8, where black is 0.
    start : a model, shipped name or path, optional
        A model whose filters to start from, in place of random ones.
    checkpoint : path, optional
        Written every few seconds. A later call with the same images and settings resumes from it,
        and gives the model that an unbroken run would.
    overwrite : bool
        Whether a checkpoint of other images or settings is replaced, or else refused.
    history : path, optional
        A CSV file of the mismatch, the filters' norms and the first filter's coefficients.
    threads, progress
        As in `mrf.posterior`. Progress also goes to the logger "mrf.learning".
    **settings
        Fields of `mrf.learning.Settings`, such as `size`, `count`, `updates` and `seed`.
    """
    known = [field.name for field in fields(Settings)]
    if unknown := sorted(settings.keys() - known):
        raise InputError(f"there is no setting {unknown[0]}; the settings are {', '.join(known)}")
    first = None if start is None else load(start)
    if first:
        settings = {"size": first.size, "count": first.count} | settings
    plan = Settings(**settings)
    for name, path in ("checkpoint", checkpoint), ("history", history):
        if path is not None and not (folder := as_path(name, path).parent).is_dir():
            raise InputError(f"cannot write the {name} {path}: there is no folder {folder}")
    kind = GateTrainer if plan.states else ExpertTrainer
    trainer = kind(TrainingSet(images, plan.mirror, data_range), plan, first, threads)
    record = asdict(plan) | {"images_sha256": trainer.data.digest()}
    key = json.dumps([record, first and first.filters.tolist()])
    rows = resume(Path(checkpoint), trainer, key, overwrite) if checkpoint else []

    saved = time.monotonic()
    with tqdm(
        total=plan.updates,
        initial=trainer.updates,
        unit="update",
        leave=False,
        disable=not progress,
    ) as bar:
        while trainer.updates < plan.updates:
            mismatch = trainer.update()
            if trainer.updates % -(-plan.updates // _HISTORY_ROWS) == 0:
                filters = trainer.state["filters"]
                rows.append(
                    [trainer.updates, mismatch, *np.linalg.norm(filters, axis=1), *filters[0]]
                )
            if trainer.updates % -(-plan.updates // _LOG_LINES) == 0:
                logger.info(
                    "update %d of %d: mismatch %+.3f", trainer.updates, plan.updates, mismatch
                )
            if checkpoint and time.monotonic() - saved > _SECONDS_A_CHECKPOINT:
                save_checkpoint(Path(checkpoint), trainer, key, rows)
                saved = time.monotonic()
            bar.update()
    if history:
        _write_history(history, rows, plan)
    model = trainer.result()
    model.settings = record
    return model
