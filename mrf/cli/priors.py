"""The commands train, sample and show."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Exit, Option

import mrf
from mrf.cli.messages import warn
from mrf.cli.options import MODEL_HELP, Axis, DataRange, Overwrite, Quiet, Seed, Threads
from mrf.cli.outputs import check_absent, check_distinct, check_suffix, check_writable
from mrf.errors import InputError

Model = Annotated[str, Argument(metavar="MODEL", help=MODEL_HELP)]


def _count(text: str) -> object:
    """Declare a positive integer option."""
    return Option(min=1, metavar="N", help=text)


def train(
    folder: Annotated[Path, Argument(metavar="FOLDER", help="A folder of clean images.")],
    output: Annotated[Path, Argument(metavar="MODEL.json", help="The model file to write.")],
    start: Annotated[
        str | None, Option(metavar="M", help="Adapt this model: a file, or a name such as best.")
    ] = None,
    size: Annotated[int | None, _count("The side of a filter, in pixels.")] = None,
    count: Annotated[int | None, _count("The number of filters.")] = None,
    states: Annotated[int | None, _count("Learn a gated field with this many states.")] = None,
    stride: Annotated[int | None, _count("The distance between a gated field's cliques.")] = None,
    updates: Annotated[int | None, _count("The number of gradient steps.")] = None,
    chains: Annotated[int | None, _count("The number of persistent chains.")] = None,
    patch_size: Annotated[int | None, _count("The side of a chain's image, in pixels.")] = None,
    axis: Axis = None,
    data_range: DataRange = None,
    seed: Seed = 0,
    threads: Threads = None,
    overwrite: Overwrite = False,
    quiet: Quiet = False,
) -> None:
    """Learn a prior from a folder of images.

    By default that is a small gated field, which takes about a minute. With any of --size, --count,
    --states and --stride, the other defaults are those of mrf.learning.Settings. After Ctrl-C, the
    same command continues from MODEL.json.checkpoint.

    \b
    Examples:
      mrf train photos/ prior.json
      mrf train cells/ prior.json --start best
      mrf train scans/ prior.json --size 3 --count 8
      mrf train photos/ gated.json --states 64 --size 8 --stride 4 --count 64
      mrf denoise noisy.png clean.png --model prior.json
    """
    from mrf.cli.training_images import read_training_images
    from mrf.images import list_images
    from mrf.learning import Settings, quick_settings

    check_suffix(output, [".json"])
    checkpoint = output.with_name(f"{output.name}.checkpoint")
    for path in (output, checkpoint):
        check_writable(path)
    paths = list_images(folder)
    check_distinct([output, checkpoint], paths)
    if not overwrite:
        check_absent([output])
    given = {
        "size": size,
        "count": count,
        "states": states,
        "stride": stride,
        "updates": updates,
        "chains": chains,
        "patch_size": patch_size,
    }
    settings: dict[str, Any] = {name: value for name, value in given.items() if value is not None}
    first = None if start is None else mrf.load(start)
    if first or not settings.keys() & {"size", "count", "states", "stride"}:
        settings = quick_settings(first) | settings
    plan = Settings(**settings)  # refuses bad settings before the folder is read
    images, failed = read_training_images(paths, axis, data_range, plan.patch_size, seed, not quiet)
    if not images:
        raise InputError(f"no image in {folder} could be read")
    try:
        model = mrf.train(
            images,
            data_range=None if data_range is None else 255,  # They are grey levels by now.
            start=first,
            checkpoint=checkpoint,
            overwrite=overwrite,
            seed=seed,
            threads=threads,
            progress=not quiet,
            **settings,
        )
    except KeyboardInterrupt:
        if checkpoint.exists():
            warn(f"interrupted; the same command continues from {checkpoint}")
        raise
    if not overwrite:
        check_absent([output])  # It may have appeared during the work.
    model.save(output)
    checkpoint.unlink(missing_ok=True)
    print(f"{output}: {model.describe()}, from {len(paths) - failed} images")
    if failed:
        warn(f"{failed} of {len(paths)} images were left out")
        raise Exit(1)


def sample(
    model: Model,
    output: Annotated[
        Path, Argument(metavar="OUT", help="A .png to look at, or a .npy of the values.")
    ],
    size: Annotated[
        int | None, _count("The side of a sample, in pixels: 48, or the model's settling_size.")
    ] = None,
    count: Annotated[int, _count("The number of samples.")] = 1,
    sweeps: Annotated[int | None, _count("Gibbs sweeps. The default is enough burn-in.")] = None,
    seed: Seed = 0,
    threads: Threads = None,
    overwrite: Overwrite = False,
    quiet: Quiet = False,
) -> None:
    """Draw images from a prior, on a torus.

    A .npy holds floats of shape (count, size, size). A .png shows the samples in a grid, each
    stretched from black to white.

    \b
    Examples:
      mrf sample pcd-5x5-16 samples.png --count 9
      mrf sample prior.json samples.npy --size 64 --count 100
    """
    from mrf.cli.sample_files import write_samples
    from mrf.limits import MAX_PIXELS

    _check_output(output, [".png", ".npy"], model, overwrite)
    prior = mrf.load(model)
    size = size or prior.sampling_size(48)
    if count * size**2 > MAX_PIXELS:
        raise InputError(f"the samples would exceed {MAX_PIXELS // 10**6} megapixels in all")
    samples = mrf.sample(
        prior,
        (size, size),
        count,
        sweeps=sweeps,
        seed=seed,
        threads=threads,
        progress=not quiet,
    )
    _check_output(output, [".png", ".npy"], model, overwrite)  # It may have appeared meanwhile.
    write_samples(output, samples)


def show(
    model: Model,
    output: Annotated[Path, Argument(metavar="FIGURE", help="A .png, .pdf or .svg file.")],
    overwrite: Overwrite = False,
) -> None:
    """Draw a prior's filters and its potentials or states, and list its settings.

    \b
    Examples:
      mrf show pcd-5x5-16 filters.png
      mrf show prior.json prior.pdf
    """
    _check_output(output, [".png", ".pdf", ".svg"], model, overwrite)
    prior = mrf.load(model)

    from mrf.plots import model_figure, save_figure

    save_figure(model_figure(prior), output)
    print(f"{model}: {prior.describe()}")
    for name, value in prior.settings.items():
        print(f"  {name}: {value}")


def _check_output(output: Path, suffixes: list[str], model: str, overwrite: bool) -> None:
    check_suffix(output, suffixes)
    check_writable(output)
    check_distinct([output], [Path(model)])
    if not overwrite:
        check_absent([output])
