"""Denoise with one of the ablation's variants."""

from pathlib import Path
from typing import Any

from mrf_workflow.paper.ablation.variants import load_variant
from mrf_workflow.shared.data.archives import write_images
from mrf_workflow.shared.grid.restore import restore_batch


def denoise(model: Path, restored: Path, record: Path, threads: int, **arguments: Any) -> None:
    """Denoise as any MRF does. A variant that diverged gives no images."""
    if load_variant(model):
        restore_batch(
            clipped=False,
            model=model,
            restored=restored,
            record=record,
            threads=threads,
            **arguments,
        )
    else:
        write_images(restored, {})
        record.write_text("[]")
