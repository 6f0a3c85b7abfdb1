"""The command noise."""

from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

from typer import Argument

from mrf.cli.options import Axis, DataRange, Overwrite
from mrf.errors import InputError


def noise(
    source: Annotated[Path, Argument(metavar="IN", help="An image, a stack, or a folder of them.")],
    output: Annotated[
        Path | None, Argument(metavar="[OUT]", help="A .json file in which to save the model.")
    ] = None,
    axis: Axis = None,
    data_range: DataRange = None,
    overwrite: Overwrite = False,
) -> None:
    """Say what noise an image has, or a series of them shares.

    \b
    Examples:
      mrf noise photo.jpg
      mrf noise frames/ camera.json && mrf denoise frames/ cleaned/ --noise camera.json
    """
    from mrf.cli.outputs import check_absent, check_suffix, check_writable
    from mrf.images import list_images, open_stack
    from mrf.noise.estimation import PLANES, estimate_series

    if output:
        check_suffix(output, (".json",))
        check_writable(output)
        check_absent([] if overwrite else [output])
    paths = list_images(source) if source.is_dir() else [source]
    paths = paths[:: -(-len(paths) // PLANES)]
    with ExitStack() as files:
        stacks = [files.enter_context(open_stack(path, axis)) for path in paths]
        if len(counts := {len(stack.by_channel()) for stack in stacks}) > 1:
            raise InputError(f"the files in {source} differ in their number of channels")
        channels = counts.pop()
        if output and channels > 1:
            raise InputError(f"{source} has {channels} channels, each with its own noise: split it")
        for channel in range(channels):
            places = [(stack, number) for stack in stacks for number in stack.by_channel()[channel]]
            planes = [stack.read(n).pixels for stack, n in places[:: -(-len(places) // PLANES)]]
            model = estimate_series(planes, data_range)
            print(f"{source}{f', channel {channel + 1}' * (channels > 1)}: {model}")
    if output:
        model.save(output)
