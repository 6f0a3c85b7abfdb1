"""Where a run keeps each of its files."""

from dataclasses import dataclass

from mrf_workflow.shared.planning.jobs import slug


@dataclass(frozen=True)
class Layout:
    """The paths under a run's `root`."""

    root: str

    def __truediv__(self, path: str) -> str:
        return f"{self.root}/{path}"

    def log(self, job: str) -> str:
        """The log of a job, whose name starts with that of its rule."""
        return self / f"logs/{job}.log"

    def photographs(self, split: str) -> str:
        return self / f"data/{split}.npz"

    def model(self, name: str) -> str:
        return self / f"models/{slug(name)}.json"

    def history(self, name: str) -> str:
        return self / f"models/{slug(name)}.history.csv"

    def published(self, name: str) -> str:
        """Other people's models stand apart from ours, since they may not be passed on."""
        return self / f"published/{name}.json"

    def observed(self, problem: str) -> str:
        return self / f"noisy/{problem}.npz"

    def truth(self, problem: str) -> str:
        return self / f"truth/{problem}.npz"

    def restored(self, problem: str, method: str, batch: int) -> str:
        return self / f"denoised/{problem}/{slug(method)}/{batch}.npz"

    def scores(self, problem: str, method: str) -> str:
        return self / f"scores/{problem}/{slug(method)}.csv"

    def tuning(self, problem: str, method: str) -> str:
        return self / f"tuning/{problem}/{slug(method)}.json"

    def histograms(self, name: str) -> str:
        return self / f"statistics/histograms/{slug(name)}.npz"

    def figure(self, stem: str) -> str:
        return self / f"figures/{stem}.png"

    def table(self, name: str) -> dict[str, str]:
        """A table's three files, by their suffixes."""
        return {suffix: self / f"tables/{name}.{suffix}" for suffix in ("csv", "md", "tex")}

    @property
    def bsds300(self) -> str:
        return self / "data/bsds300.zip"

    @property
    def listed_scores(self) -> str:
        """The scores of `denoising.methods`, which do not wait for the stage `beyond`."""
        return self / "scores/listed.csv"

    @property
    def natural_patches(self) -> str:
        return self / "statistics/patches.npy"

    @property
    def natural_histograms(self) -> str:
        return self / "statistics/natural.npz"
