"""Which models a run trains: those that the config names, and the ablation's variants."""

from dataclasses import asdict, dataclass
from graphlib import CycleError, TopologicalSorter
from typing import Any

from mrf.errors import InputError
from mrf.learning import Settings
from plan.config import suggest
from plan.jobs import slug


@dataclass(frozen=True)
class Training:
    """One training. Two are equal if they give the same model, however the config spells them."""

    settings: Settings
    filters_from: str | None

    @property
    def given(self) -> dict[str, Any]:
        """The settings that differ from the defaults."""
        defaults = asdict(Settings())
        return {
            key: value for key, value in asdict(self.settings).items() if value != defaults[key]
        }


def find_models(models: dict[str, Any]) -> dict[str, Training]:
    """Return the training of each model in the config."""
    found = {name: find_training(entry, models, f"models.{name}") for name, entry in models.items()}
    try:
        TopologicalSorter({name: [found[name].filters_from] for name in found}).prepare()
    except CycleError as error:
        circle = " -> ".join(error.args[1])
        raise InputError(f"models take their filters from each other: {circle}") from error
    return found


def find_variants(config: dict[str, Any]) -> dict[tuple[str, int], Training]:
    """Return the training of each (variant, seed). The base model is the first variant."""
    if "ablation" not in config:
        return {}
    models, base = config["models"], config["ablation"]["base"]
    variants = config["ablation"]["variants"]
    if base not in models:
        raise InputError(f"ablation.base {base!r} is not in `models`. {suggest(base, models)}")
    if (control := config["ablation"].get("control", base)) not in [base, *variants]:
        raise InputError(
            f"ablation.control {control!r} is no variant. {suggest(control, variants)}"
        )
    if base in variants:
        raise InputError(f"ablation.variants has {base!r}, which is the base model: rename it")
    return {
        (name, seed): find_training(
            models[base] | changes | {"seed": seed}, models, f"ablation.variants.{name}"
        )
        for name, changes in ({base: {}} | variants).items()
        for seed in config["ablation"]["seeds"]
    }


def variant_stems(
    models: dict[str, Training], variants: dict[tuple[str, int], Training]
) -> dict[tuple[str, int], str]:
    """Return each variant's path, without a suffix. Equal trainings share one."""
    stems = {training: f"models/{slug(name)}" for name, training in models.items()}
    for (name, seed), training in variants.items():
        stems.setdefault(training, f"ablation/models/{slug(name)}-seed{seed}")
    return {run: stems[training] for run, training in variants.items()}


def find_training(entry: dict[str, Any], models: dict[str, Any], where: str) -> Training:
    """Return the training that a config's `entry` describes. Errors say `where` it stands."""
    given = dict(entry)
    source = given.pop("filters_from", None)
    if source is not None and source not in models:
        raise InputError(
            f"{where}.filters_from {source!r} is not in `models`. {suggest(source, models)}"
        )
    try:
        return Training(Settings(**given), source)
    except InputError as error:
        raise InputError(f"{where}: {error}") from error
