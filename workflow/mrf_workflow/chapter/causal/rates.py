"""The mean log-density a pixel of each test image."""

from pathlib import Path

import numpy as np
import pandas as pd

from baselines.densities.base import Array
from baselines.densities.mcgsm.haar import trimmed
from baselines.densities.mcgsm.images import ImageMCGSM
from mrf.errors import InputError
from mrf_workflow.chapter.causal.grey import LEVELS, to_unit
from mrf_workflow.shared.data.archives import read_images
from mrf_workflow.shared.reporting.sheets import write_csv

#: The pixels at each edge that are context only.
MARGIN = 8


def score(
    models: list[Path], images: Path, rates: list[Path], names: list[str], grey: bool = False
) -> None:
    """Write each model's rates, on the interior pixels that no NaN keeps any model from scoring.

    If `grey`, the images and the rates are in grey levels, and the models on the unit interval.
    """
    loaded, rows = [ImageMCGSM.load(path) for path in models], []
    for name, image in read_images(images).items():
        terms = np.array([_interior(model, to_unit(image) if grey else image) for model in loaded])
        terms = terms[:, ~np.isnan(terms).any(axis=0)] - grey * np.log(LEVELS)
        if not terms.size:
            raise InputError(
                f"the test image {name} has no pixels to score: {MARGIN} at each edge are left "
                "out, as are those near saturated ones"
            )
        rows.append((name, terms.shape[1], terms.mean(axis=1)))
    for index, (model, path) in enumerate(zip(names, rates, strict=True)):
        table = [(model, image, pixels, nats[index]) for image, pixels, nats in rows]
        write_csv(pd.DataFrame(table, columns=["model", "image", "pixels", "nats"]), path)


def _interior(model: ImageMCGSM, image: Array) -> Array:
    # At three levels or fewer, trimming takes only from the margin.
    terms = model.pixel_log_densities(trimmed(image, model.levels))
    return terms[MARGIN : image.shape[0] - MARGIN, MARGIN : image.shape[1] - MARGIN]
