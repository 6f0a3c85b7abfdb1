"""Estimate one model's normaliser on one torus."""

from pathlib import Path

import pandas as pd

from mrf.likelihood.normaliser import log_normaliser
from mrf_workflow.shared.reporting.sheets import write_csv


def anneal_field(
    model: Path | str, estimates: Path, name: str, side: int, threads: int, **effort: int
) -> None:
    """Write a row for either direction, in nats for the whole torus."""
    runs = log_normaliser(model, side, threads=threads, **effort)._asdict()
    rows = [
        {"model": name, "side": side, "direction": direction} | effort | run._asdict()
        for direction, run in runs.items()
    ]
    write_csv(pd.DataFrame(rows), estimates)
