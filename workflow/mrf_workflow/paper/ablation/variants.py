"""Train the ablation's variants, any of which may diverge."""

import json
import logging
from pathlib import Path
from typing import Any

from mrf.learning import DivergedError
from mrf.model import Field, load
from mrf_workflow.shared.train import train_model


def train_variant(model: Path, history: Path, threads: int, **arguments: Any) -> None:
    """Train as `train_model` does. If that diverges, write the reason in place of the model."""
    try:
        train_model(model=model, history=history, threads=threads, **arguments)
    except DivergedError as error:
        logging.getLogger(__name__).info("%s", error)
        model.write_text(json.dumps({"diverged": str(error)}))
        history.write_text("update,mismatch\n")


def load_variant(path: Path) -> Field | None:
    """Return the variant's model, or None if its training diverged."""
    return None if "diverged" in json.loads(path.read_bytes()) else load(path)
