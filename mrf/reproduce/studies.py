"""Which configs a command runs, and with which stages."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from mrf.errors import InputError

# A wheel carries workflow/ and config/ inside the package. A checkout has them beside it.
_BUNDLE = Path(__file__).parents[1] / "_bundle"
ROOT = _BUNDLE if _BUNDLE.is_dir() else Path(__file__).parents[2]

STUDIES = ("paper", "chapter", "priors", "leaderboard")

#: The stages that one study alone has.
_HOME = {
    "calibration": "paper",
    "controlled": "paper",
    "ablation": "paper",
    "densities": "chapter",
    "causal": "chapter",
    "likelihood": "chapter",
    "beyond": "priors",
    "restoration": "leaderboard",
    "export": "leaderboard",
}


@dataclass(frozen=True)
class Run:
    """One start of Snakemake. Without `targets` it makes every stage."""

    config: Path
    targets: list[str]

    @property
    def name(self) -> str:
        return self.config.stem

    def reference_seconds(self) -> dict[str, float]:
        """Return each rule's CPU time in the reference run, which a checkout has for a study."""
        manifest = ROOT / "results/reference/manifest.json"
        if self.config.parent != ROOT / "config" or not manifest.is_file():
            return {}
        studies = json.loads(manifest.read_bytes()).get("studies", {})
        return studies.get(self.name, {}).get("cpu_seconds", {})


def plan_runs(config: str, targets: Sequence[str]) -> list[Run]:
    """Return the runs for `config`. Among the studies, a stage goes to the one that has it."""
    if config != "all" and config not in STUDIES:
        return [Run(_find_config(config), list(targets))]
    named = STUDIES if config == "all" else (config,)
    shares: dict[str, list[str]] = {} if targets else {study: [] for study in named}
    for target in targets:
        for study in (_HOME[target],) if target in _HOME else named:
            shares.setdefault(study, []).append(target)
    return [Run(_find_config(study), shares[study]) for study in STUDIES if study in shares]


def _find_config(config: str) -> Path:
    bundled = {path.stem: path for path in sorted((ROOT / "config").glob("*.yaml"))}
    path = bundled.get(config, Path(config))
    if not path.is_file():
        raise InputError(f"{config} is neither a config file nor one of {', '.join(bundled)}, all")
    try:
        path.read_text(encoding="utf-8")
    except UnicodeDecodeError as error:
        raise InputError(f"{config} is not UTF-8 text: save it with that encoding") from error
    return path.absolute()
