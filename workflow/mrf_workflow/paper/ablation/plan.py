"""The trainings that the config's sections `ablation` and `controlled` stand for."""

from dataclasses import dataclass, replace
from typing import Any

from mrf.errors import InputError
from mrf_workflow.shared.planning.config import suggest
from mrf_workflow.shared.planning.jobs import batches, slug
from mrf_workflow.shared.planning.photographs import choose
from mrf_workflow.shared.planning.training import Training, find_training

#: The two sections have the same keys. The second is for fewer variants, measured more closely.
EXPERIMENTS = ("ablation", "controlled")

#: A variant, and a seed.
Run = tuple[str, int]


@dataclass(frozen=True)
class Experiment:
    """Variants of one model, each trained from several seeds.

    Attributes
    ----------
    trainings, stems : dict
        Each run's training, and its model's path in the results without a suffix. Equal trainings
        share a path, also with the config's `models`.
    controls : dict
        For each variant, the one from which its change is measured.
    batches : list
        Each job's share of the test images.
    chains : dict
        By boundary, the chains that sample each model.
    """

    trainings: dict[Run, Training]
    stems: dict[Run, str]
    controls: dict[str, str]
    batches: list[list[str]]
    chains: dict[str, dict[str, int]]

    def pair(self, **change: Any) -> list[Run] | None:
        """Return two runs that differ by just this change: with it, and then without."""
        runs = {training: run for run, training in reversed(self.trainings.items())}
        # The paper's own optimiser shows best what the paper saw.
        ordered = sorted(runs, key=lambda training: training.settings.optimiser != "momentum")
        for training in sorted(ordered, key=lambda training: training.settings.seed):
            if training.settings.states:
                continue  # A gated field has neither setting that the paper's figures vary.
            changed = replace(training, settings=replace(training.settings, **change))
            if changed != training and changed in runs:
                return [runs[changed], runs[training]]
        return None


def find_experiments(
    config: dict[str, Any], models: dict[str, Training], test_images: list[str]
) -> dict[str, Experiment]:
    """Return those that the config has, by the names of their sections."""
    stems = {training: f"models/{slug(name)}" for name, training in models.items()}
    experiments = {}
    for key in filter(config.__contains__, EXPERIMENTS):
        section = config[key]
        trainings = _trainings(key, section, config["models"])
        for (name, seed), training in trainings.items():
            stems.setdefault(training, f"{key}/models/{slug(name)}-seed{seed}")
        images = choose(section.get("images"), test_images, f"{key}.images")
        experiments[key] = Experiment(
            trainings,
            {run: stems[training] for run, training in trainings.items()},
            _controls(key, section),
            batches(images, section["batch"]),
            {
                boundary: config["statistics"][boundary] | changes
                for boundary, changes in section["samples"].items()
            },
        )
    return experiments


def _trainings(key: str, section: dict[str, Any], models: dict[str, Any]) -> dict[Run, Training]:
    base, variants = section["base"], section["variants"]
    if base not in models:
        raise InputError(f"{key}.base {base!r} is not in `models`. {suggest(base, models)}")
    if base in variants:
        raise InputError(f"{key}.variants has {base!r}, which is the base model: rename it")
    if not (variants or section["with_base"]):
        raise InputError(f"{key} has nothing to train: give it variants")
    return {
        (name, seed): find_training(
            models[base] | changes | {"seed": seed}, models, f"{key}.variants.{name}"
        )
        for name, changes in (({base: {}} if section["with_base"] else {}) | variants).items()
        for seed in section["seeds"]
    }


def _controls(key: str, section: dict[str, Any]) -> dict[str, str]:
    names = [*[section["base"]] * section["with_base"], *section["variants"]]
    control = section.get("control", names[0])
    if control not in names:
        raise InputError(f"{key}.control {control!r} is no variant. {suggest(control, names)}")
    for name in [*section["controls"], *section["controls"].values()]:
        if name not in names:
            raise InputError(f"{key}.controls: {name!r} is no variant. {suggest(name, names)}")
    return dict.fromkeys(names, control) | section["controls"]
