"""A folder of outputs, made elsewhere from exported inputs, as a method."""

import math

from mrf.images.reading import read_image
from mrf_workflow.shared.grid.restore import Answer, Input, Restorer


def restorer(folder: str, outputs: dict[str, list[str]], threads: int) -> Restorer:
    """Read each image's estimate and any std from its files in `outputs`. Its time is unknown."""

    def restore(given: Input) -> Answer:
        mean, *std = (read_image(path).pixels for path in outputs[given.name])
        times = dict.fromkeys(("seconds", "cpu_seconds"), math.nan)
        return Answer(mean, std[0] if std else None, times | {"told": "unknown"})

    return Restorer(f"the folder {folder}", restore)
