"""Ratios between the measurements, and the targets that they are held to."""

import pandas as pd

from benchmarks.subjects import HUGE, LARGE, MEDIUM, MODELS, SMALL, describe
from mrf.qualities import plan_sweeps

Tables = dict[str, pd.DataFrame]

PEERS = {
    "textbook": "textbook",
    "textbook, Rao-Blackwellised": "textbook_rb",
    "PyTorch CG": "pytorch",
}


def equal_error(tables: Tables) -> pd.DataFrame:
    """Return each of our one-thread runs, with the seconds that each peer needs for its error.

    A peer's time is its measured sweep time, multiplied by the sweeps that an exact chain needs.
    It gets one chain, with the burn-in of one of our two.
    """
    ours = tables["denoising"].query("threads == 1").rename(columns={"method": "model"})
    runs = ours.merge(tables["peers"]).merge(tables["mixing"])
    burn_in = pd.Series(
        [plan_sweeps(*run).burn_in for run in zip(runs.quality, runs.sigma, strict=True)]
    )
    plain = burn_in + runs.samples / runs.relative_error
    averaged = burn_in + runs.rao_blackwell / runs.relative_error
    runs["textbook_rb"] = runs.textbook * averaged
    # For CG, the conditional mean costs a second solve. It takes whichever way is sooner.
    runs["pytorch"] *= pd.concat([plain, burn_in + 2 * (averaged - burn_in)], axis=1).min(axis=1)
    runs["textbook"] *= plain
    return runs


def checks(tables: Tables) -> pd.DataFrame:
    """Return each target with its measured value, and whether it is met."""
    rows = []

    def check(name: str, value: float, low: float | None = None, high: float | None = None) -> None:
        target = " and ".join(
            f"{sign} {bound:g}" for sign, bound in (("≥", low), ("≤", high)) if bound is not None
        )
        met = (low is None or value >= low) and (high is None or value <= high)
        rows.append({"check": name, "measured": value, "target": target, "met": met})

    def seconds(method: str, shape: tuple[int, int] = MEDIUM, **where: object) -> float:
        runs = tables["denoising"]
        for column, value in (
            {"method": method, "size": describe(shape), "sigma": 25} | where
        ).items():
            runs = runs[runs[column] == value]
        return float(runs.seconds.item())

    def command(start: str, column: str = "seconds") -> float:
        runs = tables["commands"].query("cache == 'warm'")
        return float(runs[runs.command.str.startswith(f"mrf {start}")][column].item())

    medium = describe(MEDIUM)
    races = equal_error(tables).query(
        f"size == '{medium}' and sigma == 25 and quality == 'standard'"
    )
    for name in MODELS[:2]:
        race, sweeps = (
            races.set_index("model").loc[name],
            tables["sweeps"].set_index("model").loc[name],
        )
        for label, peer in PEERS.items():
            check(
                f"{name}: speed-up over {label}",
                race[peer] / race.seconds,
                10 if peer == "pytorch" else 100,
            )
        check(
            f"{name}: “fast” over bm3d's time",
            seconds(name, quality="fast", threads=1) / seconds("bm3d"),
            high=0.5,
        )
        one, two = (seconds(name, quality="standard", threads=threads) for threads in (1, 2))
        check(f"{name}: speed-up on two threads", one / two, 1.7)
        large, small = (
            seconds(name, shape, quality="fast", threads=2) / shape[0] / shape[1]
            for shape in (LARGE, MEDIUM)
        )
        check(f"{name}: time a pixel at 4 megapixels over {medium}", large / small, high=1.25)
        check(f"{name}: speed-up of a training sweep", sweeps.textbook_ms / sweeps.sweep_ms, 5)
    for run in tables["accuracy"].itertuples():
        limit = {"fast": 0.12, "standard": 0.05, "paper": 0.025, "precise": 0.008}[run.quality]
        check(f"{run.model}: dB that “{run.quality}” loses", run.loss_db, -limit, limit)
        if run.quality != "fast":
            check(
                f"{run.model}: std of “{run.quality}” over the oracle's", run.std_ratio, 0.97, 1.03
            )
    for task in f"inpaint clean-{medium}", f"deblur blurred-{medium}":
        check(
            f"{task.split()[0]} over denoise, {medium}",
            command(task) / command(f"denoise noisy-{medium}"),
            high=5,
        )
    check("seconds for mrf --help", command("--help"), high=0.5)
    check("seconds for mrf denoise, 64×64", command(f"denoise noisy-{describe(SMALL)}"), high=2)
    check(
        "gigabytes for 24 megapixels",
        command(f"denoise noisy-{describe(HUGE)}", "gigabytes"),
        high=2,
    )
    for fit in tables["mixtures"].to_dict("records"):
        name = f"mixture EM with {fit['passes']} passes: speed-up over scikit-learn"
        check(name, fit["sklearn_seconds"] / fit["seconds"], 3)
    gradient = tables["mcgsm"].iloc[0]
    check("MCGSM: seconds for a gradient", gradient.seconds, high=0.1)
    check("MCGSM: speed-up of a gradient over NumPy", gradient.numpy_seconds / gradient.seconds, 3)
    check("MCGSM: relative difference from NumPy's gradient", gradient.difference, high=1e-4)
    return pd.DataFrame(rows)
