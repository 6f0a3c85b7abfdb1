"""What the config's sections `densities`, `causal` and `likelihood` stand for."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from mrf.errors import InputError
from mrf_workflow.chapter.densities.plan import Dataset, density_path, find_datasets
from mrf_workflow.shared.planning.jobs import slug
from mrf_workflow.shared.planning.layout import Layout
from mrf_workflow.shared.planning.methods import Method, require_model
from mrf_workflow.shared.reporting.declarations import Section

if TYPE_CHECKING:
    from mrf_workflow.plan import Plan

#: The shipped MRF that fills in the pixels of Figure 1.8.
FILLING_MRF = "pcd-3x3-8"

_INTRODUCTION = (
    "The models of the chapter on natural image statistics, ranked by their likelihood on held-out "
    "images. Multi-information (its equation 1.18) is the redundancy among pixels that a model "
    "captures, and does not depend on their units. Published for 8×8 patches of BSDS300 under the "
    "same protocol, in nats: a Gaussian 96.7, 200 Gaussians 152.8, RNADE 153.7, and an ensemble of "
    "deep RNADEs 157.0."
)


@dataclass(frozen=True)
class Chapter:
    """The chapter's part of a run. What the config lacks is empty.

    Attributes
    ----------
    asked : set
        Which of the three sections the config has.
    datasets : dict
        The data sets that can be used. `remarks` has a paragraph on each other one, and
        `omissions` on those of them that the config asks for.
    causal : dict
        The settings of each MCGSM of whole images.
    rated, tori : dict
        The MRFs whose likelihood is estimated, and the annealing runs by their side.
    """

    files: Layout
    asked: set[str]
    datasets: dict[str, Dataset]
    remarks: list[str]
    omissions: list[str]
    causal: dict[str, dict[str, Any]]
    rated: dict[str, Method]
    tori: dict[str, dict[str, int]]

    @property
    def grey_dataset(self) -> str:
        """The data set whose MCGSMs are compared with the MRFs."""
        return "photographs" if "photographs" in self.datasets else "bsds300"

    def images(self, dataset: str, split: str) -> str:
        """The whole dequantised "train", "validation" or "test" images of a data set."""
        return self.files / f"densities/{dataset}/images/{split}.npz"

    def splits(self, dataset: str) -> dict[str, str]:
        return {split: self.images(dataset, split) for split in ("train", "validation", "test")}

    def density(self, dataset: str, name: str) -> str:
        return density_path(self.files, dataset, name)

    def mcgsm(self, dataset: str, name: str) -> str:
        return self.files / f"causal/models/{dataset}/{slug(name)}.npz"

    def rates(self, dataset: str) -> list[str]:
        """Each MCGSM's rates on a data set's test images."""
        return [self.files / f"densities/{dataset}/rates/{slug(name)}.csv" for name in self.causal]

    @property
    def dequantised(self) -> str:
        return self.files / "data/test-dequantised.npz"

    @property
    def grey_rates(self) -> list[str]:
        """Each MCGSM's rates on `dequantised`, in grey levels."""
        return [self.files / f"causal/rates/photographs/{slug(name)}.csv" for name in self.causal]

    @property
    def histograms(self) -> dict[str, str]:
        """The histograms of each MCGSM's samples."""
        return {name: self.files / f"causal/histograms/{slug(name)}.npz" for name in self.causal}

    def sections(self) -> dict[str, Section]:
        ranked = bool(self.datasets)
        paragraphs = [_INTRODUCTION] * ranked + self.remarks
        sections = {"densities": Section("Density models", ["densities"] * ranked, paragraphs)}
        if self.rated:
            tables = ["likelihood", "normalisers"]
            sections["likelihood"] = Section("Likelihood of the MRFs", tables)
        return sections

    def stages(self, plan: Plan) -> dict[str, list[str]]:
        figures = plan.figures_of("densities")
        ranking = [self.files / "densities.csv", *self.files.table("densities").values()]
        causal = [path for dataset in self.datasets for path in self.rates(dataset)]
        causal += [*self.grey_rates, *self.histograms.values()]
        causal += [
            self.files.figure(stem)
            for stem, plot in plan.figures.items()
            if ".causal." in plot.draw.__module__
        ]
        stages = {
            "densities": ranking * bool(self.datasets) + figures,
            "causal": causal,
            "likelihood": [*self.files.table("likelihood").values()],
        }
        return {name: stages[name] for name in stages if name in self.asked}


def find_chapter(config: dict[str, Any], files: Layout, trained: list[str]) -> Chapter:
    """Return the chapter's part. Its MRFs are the `trained` ones, unless the config names some."""
    datasets, remarks = find_datasets(config)
    omissions = remarks if "vanhateren" in config.get("densities", {}) else []
    if "causal" in config:
        _check_causal(config, datasets)
    rated, tori = _likelihood(config, files, trained) if "likelihood" in config else ({}, {})
    asked = {"densities", "causal", "likelihood"} & config.keys()
    causal = config.get("causal", {}).get("models", {})
    return Chapter(files, asked, datasets, remarks, omissions, causal, rated, tori)


def _check_causal(config: dict[str, Any], datasets: dict[str, Dataset]) -> None:
    if not {"photographs", "bsds300"} & datasets.keys():
        raise InputError("`causal` needs the images of densities.bsds300 or densities.photographs")
    for name in config["causal"]["models"].keys() & config["models"].keys():
        raise InputError(f"{name!r} is in both `models` and causal.models: rename one")
    if config["causal"]["samples"]["size"] < config["statistics"]["size"]:
        raise InputError("causal.samples.size must be at least statistics.size")


def _likelihood(
    config: dict[str, Any], files: Layout, trained: list[str]
) -> tuple[dict[str, Method], dict[str, dict[str, int]]]:
    section = config["likelihood"]
    tori = {str(torus["side"]): torus for torus in section["tori"]}
    if len(tori) < len(section["tori"]):
        raise InputError("likelihood.tori has two of the same side: remove one")
    if not (names := section.get("models", trained)):
        raise InputError("`likelihood` has no MRF to rate: give likelihood.models")
    return {name: require_model(name, config, files, "likelihood.models") for name in names}, tori
