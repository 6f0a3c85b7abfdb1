"""The side experiments of Gao & Roth that a config asks for."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from mrf_workflow.paper.ablation.plan import Experiment, find_experiments
from mrf_workflow.shared.planning.layout import Layout
from mrf_workflow.shared.planning.methods import Method, baseline, calibrated_baselines
from mrf_workflow.shared.planning.training import Training
from mrf_workflow.shared.reporting.declarations import Section, preferred

if TYPE_CHECKING:
    from mrf_workflow.plan import Plan

_TITLES = {"ablation": "Ablation", "controlled": "CD against PCD, at equal budget"}


@dataclass(frozen=True)
class Paper:
    """The paper's part of a run.

    Attributes
    ----------
    judged : bool
        Whether the run draws the paper's figures and judges its claims. Other studies do not.
    trials : dict
        For each baseline that is calibrated, its method at each value of the free setting. BM3D,
        to which they are held, has one trial.
    bordered : str or None
        The model on which the effect of a fixed border is measured.
    """

    judged: bool
    experiments: dict[str, Experiment]
    trials: dict[str, list[Method]]
    bordered: str | None

    def training(self, stem: str) -> Training:
        """Return the training of a variant's model."""
        return next(
            experiment.trainings[run]
            for experiment in self.experiments.values()
            for run, known in experiment.stems.items()
            if known == stem
        )

    def sections(self) -> dict[str, Section]:
        sections = {"figures": Section("The paper's figures")}
        sections |= {name: Section(_TITLES[name], [name]) for name in reversed(self.experiments)}
        if self.bordered:
            sections["border"] = Section("The bias of a fixed border", ["border"])
        if self.trials:
            sections["calibration"] = Section("Calibration of the baselines", ["calibration"])
        return sections

    def stages(self, plan: Plan) -> dict[str, list[str]]:
        files = plan.files
        stages = {
            name: [files / f"{name}.csv", *files.table(name).values()] for name in self.experiments
        }
        if "calibration" in plan.config:
            stages["calibration"] = [*files.table("calibration").values()] * bool(self.trials)
        return stages


def find_paper(
    config: dict[str, Any], files: Layout, models: dict[str, Training], test_images: list[str]
) -> Paper:
    """Return the paper's part, given the config's `models`."""
    trials = {
        name: [baseline(name, config, files).given(options={key: value}) for value in values]
        for name in calibrated_baselines(config, files)
        for key, values in config["calibration"]["settings"][name].items()
    }
    if trials:
        trials["bm3d"] = [baseline("bm3d", config, files)]
    judged = config.get("study", "paper") == "paper"
    own = [name for name, training in models.items() if judged and not training.filters_from]
    bordered = next(iter(preferred(["pcd-3x3-8"], own, 1)), None)
    return Paper(judged, find_experiments(config, models, test_images), trials, bordered)
