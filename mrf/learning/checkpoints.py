"""Saving a training run, to resume it bit for bit."""

import json
import logging
from dataclasses import asdict
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np

from mrf.errors import InputError
from mrf.files import atomic_path
from mrf.learning.settings import Settings
from mrf.learning.trainer import Trainer

FORMAT_VERSION = 1

logger = logging.getLogger("mrf.learning")


def save_checkpoint(path: Path, trainer: Trainer, key: str, history: list[list[float]]) -> None:
    """Write the run's state. `key` identifies its settings and data."""
    header = {
        "format_version": FORMAT_VERSION,
        "key": key,
        "updates": trainer.updates,
        "rng": trainer.rng.bit_generator.state,
    }
    with atomic_path(path) as partial, partial.open("wb") as file:
        np.savez(file, header=json.dumps(header), history=np.array(history), **trainer.state)


def _completed(key: str) -> list[Any]:
    """Give the settings that a checkpoint does not name their defaults."""
    settings, start = json.loads(key)
    return [asdict(Settings()) | settings, start]


def resume(path: Path, trainer: Trainer, key: str, overwrite: bool) -> list[list[float]]:
    """Restore the state saved under `key`, if there is one, and return its history."""
    if not path.exists():
        return []
    try:
        with path.open("rb") as file, np.load(file) as saved:
            header = json.loads(saved["header"].item())
            if header["format_version"] > FORMAT_VERSION:
                raise ValueError("a newer release wrote it")
            if matches := _completed(header["key"]) == _completed(key):
                trainer.state = {name: saved[name] for name in trainer.state}
                history = saved["history"].tolist()
    except (BadZipFile, EOFError, KeyError, TypeError, ValueError) as error:
        raise InputError(
            f"cannot resume from {path} ({error}); delete it to start afresh"
        ) from error
    if not matches:
        if not overwrite:
            raise InputError(
                f"{path} holds an unfinished training of other settings or images: repeat that "
                "training to finish it, or delete the file"
            )
        logger.warning("%s is of other settings or images, so training starts afresh", path)
        return []
    trainer.updates, trainer.rng.bit_generator.state = header["updates"], header["rng"]
    logger.info("resuming after update %d", trainer.updates)
    return history
