"""The page of tables, and the plot of PSNR against seconds."""

import json
import os
import re
from contextlib import suppress
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure

from benchmarks.comparison import PEERS, Tables, against_bm3d, convergence, equal_error
from benchmarks.subjects import MEDIUM, MODELS, describe
from benchmarks.targets import checks
from mrf.plots import save_figure
from mrf.plots.style import INK, SERIES, WIDTH, styled
from mrf.simd.vectors import LANES

PACKAGES = ("numba", "scikit-sparse", "torch", "bm3d", "scikit-learn")


def record_versions(folder: Path) -> None:
    """Update versions.json. A peer that is not installed keeps the version of its last run."""
    path = folder / "versions.json"
    versions = json.loads(path.read_bytes()) if path.exists() else {}
    for name in PACKAGES:
        with suppress(PackageNotFoundError):
            versions[name] = version(name)
    path.write_text(json.dumps(versions, indent=1) + "\n")


def _section(title: str, frame: pd.DataFrame, columns: dict[str, str]) -> str:
    def cell(column: str, value: object) -> str:
        if isinstance(value, bool):
            return "yes" if value else "**no**"
        if isinstance(value, float):
            fixed = column in ("psnr", "nats", "sklearn_best")
            digits = ".2f" if fixed else ",.0f" if abs(value) >= 100 else ".3g"
            return "" if pd.isna(value) else format(value, digits)
        return f"`{value}`" if column == "command" else str(value)

    rows = [[cell(column, row[column]) for column in columns] for row in frame.to_dict("records")]
    lines = [columns.values(), ["---"] * len(columns), *rows]
    return f"## {title}\n\n" + "".join(f"| {' | '.join(line)} |\n" for line in lines)


@styled
def _plot(tables: Tables) -> Figure:
    here = f"size == '{describe(MEDIUM)}' and sigma == 25"
    races = equal_error(tables).query(here).sort_values("seconds")
    bm3d = tables["denoising"].query(f"{here} and method == 'bm3d'")
    figure = Figure(figsize=(WIDTH, 2.8))
    for axes, name in zip(figure.subplots(1, 3, sharex=True, sharey=True), MODELS, strict=True):
        runs = races[races.model == name]
        for (label, column), colour in zip(
            ({"mrf-priors": "seconds"} | PEERS).items(), SERIES, strict=False
        ):
            axes.plot(runs[column], runs.psnr, "o-", color=colour, markersize=3, label=label)
        for run in runs.itertuples():
            place = {"xytext": (0, 6), "textcoords": "offset points", "rotation": 90}
            axes.annotate(run.quality, (run.seconds, run.psnr), ha="center", **place)
        axes.plot(bm3d.seconds, bm3d.psnr, "s", color=INK, markersize=4, label="bm3d")
        axes.set(xscale="log", xlabel="Seconds on one core", ylabel="PSNR (dB)", title=name)
        axes.label_outer()
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=5)
    return figure


def write_report(tables: Tables, folder: Path) -> None:
    """Write README.md and speed.png."""
    races = equal_error(tables)
    races[list(PEERS.values())] = races[list(PEERS.values())].div(races.seconds, axis=0)
    sweeps = tables["sweeps"].eval("share = 100 * kernel_gflops / sgemm_gflops")
    case = {"size": "Size", "sigma": "σ"}
    processor = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    versions = json.loads((folder / "versions.json").read_bytes())
    packages = ", ".join(map(" ".join, versions.items()))
    sections = [
        "# Benchmark results\n\nWritten by `make benchmark`; "
        "[speed.md](../speed.md) gives the method. "
        f"Measured on {os.cpu_count()} cores of {''.join(processor[:1])}, "
        f"with {LANES} vector lanes, and {packages}.\n\n"
        "![PSNR against seconds](speed.png)\n",
        _section(
            "Targets",
            checks(tables),
            {"check": "Check", "measured": "Measured", "target": "Target", "met": "Met"},
        ),
        _section(
            "The default model beside bm3d: the 68 photographs, σ = 25, one core",
            against_bm3d(tables),
            {"method": "Method or quality", "psnr": "PSNR (dB)", "lead": "Lead over bm3d (dB)"}
            | {"lead_low": "95% interval from", "lead_high": "to", "loss": "Under the limit (dB)"}
            | {"std_ratio": "Std over a long run's", "sweeps": "Sweeps", "seconds": "Seconds"}
            | {"time_ratio": "Over bm3d's"},
        ),
        _section(
            "Convergence of the default model",
            convergence(tables),
            {"kind": "Images", "images": "Number", "quality": "Quality", "sigma": "σ"}
            | {"sweeps": "Sweeps", "converged": "Share converged", "coverage": "Their coverage"},
        ),
        _section(
            "What each quality loses, in dB",
            tables["accuracy"],
            {"model": "Model", "quality": "Quality", "loss_db": "Expected loss"}
            | {"loss_error": "Standard error", "change_db": "Loss on these crops"}
            | {"change_error": "Its standard error", "std_ratio": "Std over the oracle's"},
        ),
        _section(
            "Speed-up at equal Monte Carlo error, on one core",
            races,
            {"model": "Model"}
            | case
            | {"quality": "Quality"}
            | {column: f"Over {label}" for label, column in PEERS.items()},
        ),
        _section(
            "Denoising",
            tables["denoising"],
            {"method": "Method"}
            | case
            | {
                "quality": "Quality",
                "threads": "Threads",
                "sweeps": "Sweeps",
                "seconds": "Seconds",
                "psnr": "PSNR (dB)",
            },
        ),
        _section(
            "One sweep of each peer",
            tables["peers"].merge(tables["mixing"]),
            {"model": "Model"}
            | case
            | {"textbook": "Textbook (s)", "pytorch": "PyTorch (s)", "cg_steps": "CG steps"}
            | {
                "samples": "Sweeps an independent sample",
                "rao_blackwell": "The same, Rao-Blackwellised",
            },
        ),
        _section(
            "Prior sampling and training, on 48×48 tori",
            sweeps,
            {
                "model": "Model",
                "textbook_ms": "Textbook sweep (ms)",
                "sweep_ms": "Our sweep, a chain (ms)",
            }
            | {
                "sample_s": "`mrf.sample`, one image (s)",
                "update_ms_1": "Update of 64 chains (ms)",
                "update_ms_2": "On two threads (ms)",
                "gradient_ms": "`energy_gradient`, 96×96 (ms)",
            },
        ),
        _section(
            "The kernel's arithmetic",
            sweeps,
            {
                "model": "Model",
                "kernel_gflops": "Sweep (GFLOP/s)",
                "sgemm_gflops": "sgemm (GFLOP/s)",
                "share": "Share (%)",
            },
        ),
        _section(
            "Commands",
            tables["commands"],
            {
                "command": "Command",
                "cache": "Cache",
                "seconds": "Seconds",
                "gigabytes": "Peak memory (GB)",
            },
        ),
        _section(
            "A mixture of Gaussians, to the same held-out likelihood",
            tables["mixtures"],
            {
                "passes": "Our `passes`",
                "nats": "Nats",
                "seconds": "Our CPU seconds",
                "sklearn_seconds": "scikit-learn's, to the same nats",
                "sklearn_best": "Its best nats",
            },
        ),
        _section(
            "One gradient of the MCGSM",
            tables["mcgsm"],
            {
                "seconds": "Seconds",
                "numpy_seconds": "NumPy (s)",
                "difference": "Relative difference",
            },
        ),
    ]
    (folder / "README.md").write_text("\n".join(sections), "utf-8")
    save_figure(_plot(tables), folder / "speed.png")
