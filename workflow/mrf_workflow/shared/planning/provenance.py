"""Records of what made a run's results: one for the run, and one that each job leaves."""

import hashlib
import json
import os
import platform
import re
import subprocess
from collections import Counter
from importlib.metadata import distributions
from pathlib import Path
from shutil import which
from typing import Any

from mrf.files import atomic_path

PACKAGES = {
    *(
        "mrf-priors",
        "bm3d",
        "colour-demosaicing",
        "llvmlite",
        "matplotlib",
        "numba",
        "numpy",
        "pandas",
        "pillow",
    ),
    *("scikit-image", "scipy", "snakemake"),
}
ROOT = Path(__file__).parents[4]
#: An uncommitted change to one of these makes a commit "dirty".
SOURCE = ("mrf", "baselines", "workflow", "config", "Snakefile", "requirements.txt")


def record_run(results: Path, config: dict[str, Any]) -> None:
    """Write the commit, the config with its defaults, the package versions and the hardware."""
    versions = {package.name.lower(): package.version for package in distributions()}
    record = {
        "commit": commit(),
        "python": platform.python_version(),
        "packages": {name: versions[name] for name in sorted(PACKAGES & set(versions))},
        "hardware": {
            "system": f"{platform.system()} {platform.machine()}",
            "processor": _processor(),
            "cores": os.cpu_count(),
        },
        "config": config,
    }
    write_json(results / "run.json", record)


def record_manifest(results: Path) -> None:
    """Write the run's own manifest.json, in the form of the reference's."""
    run = json.loads((results / "run.json").read_bytes())
    name = run["config"].get("study", run["config"]["name"])
    write_json(results / "manifest.json", {"studies": {name: describe(results)}})


def describe(results: Path) -> dict[str, Any]:
    """Return run.json with the CPU time of each rule, and a commit only if every job ran at it."""
    run, jobs = json.loads((results / "run.json").read_bytes()), job_records(results)
    seconds: Counter[str] = Counter()
    for job, record in jobs.items():
        seconds[job.partition("/")[0]] += record["cpu_seconds"]
    commits = {record["commit"] for record in jobs.values()}
    return run | {
        "commit": commits.pop() if len(commits) == 1 else None,
        "cpu_seconds": {rule: round(total, 1) for rule, total in sorted(seconds.items())},
    }


def job_records(results: Path) -> dict[str, dict[str, Any]]:
    """Return what each finished job recorded beside its log, by the job's name."""
    logs = results / "logs"
    return {
        path.relative_to(logs).as_posix().removesuffix(".json"): json.loads(path.read_bytes())
        for path in sorted(logs.rglob("*.json"))
    }


def config_digest(config: dict[str, Any]) -> str:
    """Return a hash of a checked config."""
    return hashlib.sha256(json.dumps(config, sort_keys=True).encode()).hexdigest()[:16]


def commit() -> str | None:
    """Return the checkout's commit, with "-dirty" after it if the source differs from it."""
    if not (ROOT / ".git").exists() or not which("git"):
        return None

    def git(*arguments: str) -> str:
        command = ["git", "--no-optional-locks", *arguments]
        return subprocess.run(command, cwd=ROOT, capture_output=True, text=True).stdout.strip()

    head = git("rev-parse", "--verify", "--quiet", "HEAD")
    return head + "-dirty" * bool(git("status", "--porcelain", "--", *SOURCE)) if head else None


def write_json(path: Path, content: Any) -> None:
    """Write a record, whole or not at all."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with atomic_path(path) as partial:
        partial.write_text(json.dumps(content, indent=1) + "\n")


def _processor() -> str:
    info = Path("/proc/cpuinfo")
    name = re.search(r"model name\s*: (.*)", info.read_text()) if info.exists() else None
    return name[1] if name else platform.processor()
