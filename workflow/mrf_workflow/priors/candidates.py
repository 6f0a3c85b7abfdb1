"""Train a candidate, and keep what that cost."""

import json
import time
from pathlib import Path
from typing import Any

import numpy as np

import mrf
from mrf_workflow.shared.train import train_model


def train_candidate(model: Path, cost: Path, threads: int, **more: Any) -> None:
    """Write the model, and its size and training time to `cost`. `more` goes to `train_model`."""
    start = time.process_time()
    train_model(model=model, threads=threads, **more)
    seconds = time.process_time() - start
    parameters = sum(a.size for a in vars(mrf.load(model)).values() if isinstance(a, np.ndarray))
    cost.write_text(json.dumps({"parameters": parameters, "training_seconds": seconds}))
