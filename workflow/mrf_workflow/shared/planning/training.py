"""Which models a run trains."""

from dataclasses import asdict, dataclass, field
from graphlib import CycleError, TopologicalSorter
from typing import Any

from mrf.errors import InputError
from mrf.learning import Settings
from mrf_workflow.shared.data.sources import PUBLISHED_FILTERS
from mrf_workflow.shared.planning.config import suggest
from mrf_workflow.shared.planning.fingerprint import fingerprint
from mrf_workflow.shared.planning.layout import Layout


@dataclass(frozen=True)
class Training:
    """One training. Two are equal if they give the same model, however the config spells them.

    It starts from the filters of the model `filters_from`, and sees only the first `patches` of the
    training images, where those are given.
    """

    settings: Settings
    filters_from: str | None
    patches: int | None
    #: Which of `size` and `count` the config states. The others follow the starting filters.
    stated: tuple[str, ...] = field(default=(), compare=False)

    @property
    def given(self) -> dict[str, Any]:
        """The settings that `mrf.train` must be told."""
        defaults = asdict(Settings())
        return {
            key: value
            for key, value in asdict(self.settings).items()
            if value != defaults[key] or key in self.stated
        }

    def arguments(self, files: Layout, stem: str) -> dict[str, Any]:
        """Return the settings of the job that trains it."""
        # The library ignores a checkpoint of other settings or data. Its name stands for the code.
        checkpoint = files / f"checkpoints/{stem}-{fingerprint('mrf.train')}.npz"
        return {"settings": self.given, "patches": self.patches, "checkpoint": checkpoint}

    def inputs(self, files: Layout, images: str) -> dict[str, str]:
        """Return the inputs of the job that trains it on `images`."""
        if self.filters_from is None:
            return {"images": images}
        path = files.published if self.filters_from in PUBLISHED_FILTERS else files.model
        return {"images": images, "start": path(self.filters_from)}


def find_models(models: dict[str, Any]) -> dict[str, Training]:
    """Return the training of each model in the config."""
    for name in models.keys() & PUBLISHED_FILTERS:
        raise InputError(f"models.{name} has the name of a published model: rename it")
    found = {name: find_training(entry, models, f"models.{name}") for name, entry in models.items()}
    try:
        TopologicalSorter({name: [found[name].filters_from] for name in found}).prepare()
    except CycleError as error:
        circle = " -> ".join(error.args[1])
        raise InputError(f"models take their filters from each other: {circle}") from error
    return found


def borrowed_filters(name: str, models: dict[str, Any]) -> str | None:
    """Return the published model from whose filters one of the config's `models` descends."""
    while name in models:
        name = models[name].get("filters_from")
    return name


def find_training(entry: dict[str, Any], models: dict[str, Any], where: str) -> Training:
    """Return the training that a config's `entry` describes. Errors say `where` it stands."""
    given = dict(entry)
    source, patches = given.pop("filters_from", None), given.pop("patches", None)
    if source is not None and source not in (known := [*models, *PUBLISHED_FILTERS]):
        raise InputError(
            f"{where}.filters_from {source!r} is not in `models`. {suggest(source, known)}"
        )
    stated = tuple(key for key in ("size", "count") if source and key in given)
    try:
        return Training(Settings(**given), source, patches, stated)
    except InputError as error:
        raise InputError(f"{where}: {error}") from error
