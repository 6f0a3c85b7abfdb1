"""Choose the free setting of each reimplemented baseline, on training photographs.

The paper gives no settings for them. We take the value at which a baseline's gap to BM3D is nearest
to its gap in Table 1, so that row is no independent check of the table.
"""

import json
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd

from mrf.evaluation.intervals import paired_gap
from mrf_workflow.paper.published import SIGMA, TABLE_1
from mrf_workflow.shared.data.archives import image_names
from mrf_workflow.shared.grid.degrade import degrade
from mrf_workflow.shared.grid.restore import restore_batch
from mrf_workflow.shared.grid.scores import score_images
from mrf_workflow.shared.planning.photographs import choose
from mrf_workflow.shared.reporting.sheets import read_csv, write_csv
from mrf_workflow.shared.reporting.typeset import gap_text, number, write_tables


def choose_images(train: Path, photographs: Path, noisy: Path, count: int) -> None:
    """Write so many evenly spaced training photographs, and their noisy copies."""
    names = choose(count, image_names(train), "calibration.images")
    degrade(train, noisy, photographs, names, {"sigma": SIGMA, "rounded": True})


def try_baseline(
    photographs: Path, noisy: Path, scores: Path, method: str, threads: int, **more: Any
) -> None:
    """Score a baseline at one value of its setting. `more` goes to `restore_batch`."""
    with TemporaryDirectory() as folder:
        restored, record = Path(folder, "restored.npz"), Path(folder, "record.json")
        restore_batch(noisy, restored, record, image_names(noisy), threads=threads, **more)
        frame = pd.DataFrame(score_images(photographs, restored, record))
    write_csv(frame.assign(method=method, options=json.dumps(more.get("options", {}))), scores)


def calibrate(
    trials: list[Path], choices: list[Path], csv: Path, md: Path, tex: Path, note: str
) -> None:
    """Tabulate the trials, and write each baseline's chosen keywords to its file in `choices`."""
    scores = pd.concat(map(read_csv, trials)).set_index("image")
    bm3d = scores.psnr[scores.method == "bm3d"]
    table = pd.DataFrame(
        {"method": method, "options": options, "published_gap": _published_gap(str(method))}
        | dict(zip(("gap", "gap_low", "gap_high"), paired_gap(own.psnr - bm3d), strict=True))
        for (method, options), own in scores.groupby(["method", "options"], sort=False)
        if method != "bm3d"
    )
    nearest = (table.gap - table.published_gap).abs().groupby(table.method, sort=False).idxmin()
    table["chosen"] = table.index.isin(nearest)
    for path, options in zip(choices, table.options[table.chosen], strict=True):
        path.write_text(options)
    write_csv(table.assign(note=note), csv)
    cells = [
        [
            row.method,
            ", ".join(f"{key} {value}" for key, value in json.loads(row.options).items()),
            gap_text(row.gap, row.gap_low, row.gap_high),
            number(row.published_gap, 2, signed=True),
            "yes" * row.chosen,
        ]
        for row in table.itertuples()
    ]
    caption = (
        f"{note} Each baseline's gap to BM3D on {len(bm3d)} training photographs, at σ = {SIGMA} "
        "under the protocol 8bit. Table 1 uses the setting whose gap is nearest to the published "
        "one. In brackets: the 95% interval from a paired bootstrap over images."
    )
    header = ["Method", "Setting", "Gap to BM3D (dB)", "Published", "Chosen"]
    write_tables(md, tex, [(header, cells, caption)])


def _published_gap(method: str) -> float:
    return round(TABLE_1[method][0] - TABLE_1["bm3d"][0], 2)
