"""Train one model."""

from pathlib import Path
from typing import Any

import mrf
from mrf_workflow.shared.data.archives import read_images


def train_model(
    images: Path,
    model: Path,
    history: Path,
    checkpoint: str,
    settings: dict[str, Any],
    threads: int,
    start: Path | None = None,
    patches: int | None = None,
) -> None:
    """Train on the first `patches` of `images`, from the filters of any model `start`.

    The checkpoint is no output, since Snakemake deletes those when a job starts. It outlives the
    job, so that a run that is killed just as the job ends need not train again.
    """
    Path(checkpoint).parent.mkdir(parents=True, exist_ok=True)
    mrf.train(
        list(read_images(images).values())[:patches],
        start=mrf.load(start) if start else None,
        checkpoint=checkpoint,
        history=history,
        threads=threads,
        **settings,
    ).save(model)
