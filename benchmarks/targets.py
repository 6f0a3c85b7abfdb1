"""The targets that the measurements are held to."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from benchmarks.comparison import PEERS, Tables, against_bm3d, convergence, equal_error
from benchmarks.subjects import DEFAULT, HUGE, LARGE, MEDIUM, MODELS, SMALL, describe

_LOSSES = {"fast": 0.12, "standard": 0.05, "paper": 0.025, "precise": 0.008}


class Check(NamedTuple):
    """A measurement, and the range that it must lie in."""

    name: str
    value: Any
    low: float = -np.inf
    high: float = np.inf

    def row(self) -> dict[str, Any]:
        bounds = ("≥", self.low), ("≤", self.high)
        target = " and ".join(f"{sign} {bound:g}" for sign, bound in bounds if np.isfinite(bound))
        met = bool(self.low <= self.value <= self.high)
        return {"check": self.name, "measured": self.value, "target": target, "met": met}


def checks(tables: Tables) -> pd.DataFrame:
    """Return each target with its measured value, and whether it is met."""
    groups = _race, _convergence, _samplers, _accuracy, _commands, _densities
    return pd.DataFrame(check.row() for group in groups for check in group(tables))


def _race(tables: Tables) -> Iterator[Check]:
    runs = against_bm3d(tables).set_index("method")
    fast, default = runs.loc["fast"], runs.loc["standard"]
    yield Check("The 68: dB by which “fast” leads bm3d", fast.lead, 0.08)
    yield Check("The 68: “fast” over bm3d's time", fast.time_ratio, high=0.4)
    yield Check("The 68: the default over bm3d's time", default.time_ratio, high=1.25)
    yield Check("The 68: dB that the default loses", default.loss, -0.05, 0.05)
    yield Check("The 68: the default's std over a long run's", default.std_ratio, 0.95, 1.05)


def _convergence(tables: Tables) -> Iterator[Check]:
    for case in convergence(tables).to_dict("records"):
        name = "{kind}, “{quality}”, σ = {sigma}".format_map(case)
        if case["quality"] == "standard" and case["sigma"] in (15, 25, 50):
            yield Check(f"{name}: share that converges", case["converged"], 0.95)
        # A flat image is far smoother than the prior expects, so its intervals hold nearly all.
        if case["kind"] == "photographs" and case["converged"]:
            yield Check(f"{name}: coverage where converged", case["coverage"], 0.85, 0.95)


def _samplers(tables: Tables) -> Iterator[Check]:
    def seconds(method: str, shape: tuple[int, int] = MEDIUM, **where: object) -> float:
        runs = tables["denoising"]
        wanted = {"method": method, "size": describe(shape), "sigma": 25} | where
        return float(runs[(runs[list(wanted)] == pd.Series(wanted)).all(axis=1)].seconds.item())

    medium = describe(MEDIUM)
    usual = f"size == '{medium}' and sigma == 25 and quality == 'standard'"
    races = equal_error(tables).query(usual).set_index("model")
    for name in MODELS:
        race, sweeps = races.loc[name], tables["sweeps"].set_index("model").loc[name]
        for label, peer in PEERS.items():
            least = 10 if peer == "pytorch" else 100
            yield Check(f"{name}: speed-up over {label}", race[peer] / race.seconds, least)
        share = seconds(name, quality="fast", threads=1) / seconds("bm3d")
        yield Check(f"{name}: “fast” over bm3d's time", share, high=0.5)
        one, two = (seconds(name, quality="standard", threads=threads) for threads in (1, 2))
        yield Check(f"{name}: speed-up on two threads", one / two, 1.8)
        for quality in ["fast", *["standard"] * (name == DEFAULT)]:
            large, small = (
                seconds(name, shape, quality=quality, threads=2) / shape[0] / shape[1]
                for shape in (LARGE, MEDIUM)
            )
            label = f"{name}, “{quality}”: time a pixel at 4 megapixels over {medium}"
            yield Check(label, large / small, high=1.25)
        yield Check(
            f"{name}: speed-up of a training sweep", sweeps.textbook_ms / sweeps.sweep_ms, 5
        )


def _accuracy(tables: Tables) -> Iterator[Check]:
    for run in tables["accuracy"].to_dict("records"):
        name, limit = "{model}, “{quality}”".format_map(run), _LOSSES[run["quality"]]
        yield Check(f"{name}: dB lost", run["loss_db"], -limit, limit)
        if run["quality"] == "precise":
            yield Check(f"{name}: standard error of that", run["loss_error"], high=limit / 4)
        if run["quality"] != "fast" and run["model"] != DEFAULT:
            yield Check(f"{name}: std over the oracle's", run["std_ratio"], 0.97, 1.03)


def _commands(tables: Tables) -> Iterator[Check]:
    def command(start: str, column: str = "seconds") -> float:
        runs = tables["commands"].query("cache == 'warm'")
        return float(runs[runs.command.str.startswith(f"mrf {start}")][column].item())

    medium = describe(MEDIUM)
    for task in f"inpaint clean-{medium}", f"deblur blurred-{medium}":
        ratio = command(task) / command(f"denoise noisy-{medium}")
        yield Check(f"{task.split()[0]} over denoise, {medium}", ratio, high=5)
    yield Check("Seconds for mrf --help", command("--help"), high=0.5)
    yield Check(
        "Seconds for mrf denoise, 64×64", command(f"denoise noisy-{describe(SMALL)}"), high=2
    )
    for kind, stem, limit in ("grey", "noisy", 2), ("colour", "colour", 4):
        used = command(f"denoise {stem}-{describe(HUGE)}", "gigabytes")
        yield Check(f"Gigabytes for 24 megapixels in {kind}", used, high=limit)


def _densities(tables: Tables) -> Iterator[Check]:
    for fit in tables["mixtures"].to_dict("records"):
        name = f"Mixture EM with {fit['passes']} passes: speed-up over scikit-learn"
        yield Check(name, fit["sklearn_seconds"] / fit["seconds"], 3)
    gradient = tables["mcgsm"].iloc[0]
    yield Check("MCGSM: seconds for a gradient", gradient.seconds, high=0.1)
    yield Check(
        "MCGSM: speed-up of a gradient over NumPy", gradient.numpy_seconds / gradient.seconds, 3
    )
    yield Check("MCGSM: relative difference from NumPy's gradient", gradient.difference, high=1e-4)
