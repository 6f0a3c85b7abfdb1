"""Join the results of many jobs."""

from pathlib import Path

import pandas as pd

from mrf_workflow.shared.reporting.sheets import read_csv, write_csv
from mrf_workflow.shared.reporting.verdicts import COLUMNS


def concatenate(parts: list[Path], whole: Path, note: str) -> None:
    """Write the rows of all `parts`, with the column `note` if there is one."""
    frame = pd.concat(map(read_csv, parts), ignore_index=True)
    write_csv(frame.assign(note=note) if note else frame, whole)


def gather_claims(parts: list[Path], claims: Path) -> None:
    """Write claims.csv from each study's rows, of which there may be none."""
    rows = [row for part in parts for row in read_csv(part).to_dict("records")]
    write_csv(pd.DataFrame(rows, columns=COLUMNS), claims)
