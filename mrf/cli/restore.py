"""The commands denoise, inpaint and deblur, which differ only in what they say was observed."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Exit, Option

from mrf.cli.options import MODEL_HELP, Axis, DataRange, Overwrite, Quiet, Seed, Threads
from mrf.qualities import Quality


class Colour(StrEnum):
    opponent = "opponent"
    rgb = "rgb"


Source = Annotated[Path, Argument(metavar="IN", help="An image, a stack, or a folder of them.")]
Output = Annotated[
    Path, Argument(metavar="OUT", help="A .png, .tif, .npy or .jpg file, or a folder.")
]
Sigma = Annotated[
    float | None,
    Option(
        metavar="S",
        help="The standard deviation of white noise in the image's own units, so 25 in 8 bits is "
        "6425 in 16. By default the noise is estimated, or 0 for inpainting.",
    ),
]
NoiseFile = Annotated[
    Path | None, Option(metavar="FILE", help="A model of the noise that `mrf noise` saved.")
]
Model = Annotated[str | None, Option(metavar="M", help=MODEL_HELP)]
QualityOption = Annotated[Quality, Option(help="How long to sample.")]
Std = Annotated[
    Path | None,
    Option(
        metavar="FILE",
        help="Write each pixel's posterior standard deviation to this .tif, .npy or .png file, or "
        "to this folder.",
    ),
]
Samples = Annotated[
    int, Option(min=0, max=1000, metavar="N", help="Write N posterior samples beside OUT.")
]
Clipped = Annotated[
    bool | None,
    Option(
        "--clipped/--no-clipped",
        help="Whether pixels at the ends of the range are saturated. By default they are in "
        "8 bits, in integers of a stated range, and wherever values pile up at an extreme.",
    ),
]
ColourOption = Annotated[
    Colour, Option(help="Restore colour in a decorrelated space, or R, G and B apart.")
]


def denoise(
    source: Source,
    output: Output,
    sigma: Sigma = None,
    noise: NoiseFile = None,
    model: Model = None,
    quality: QualityOption = "standard",
    std: Std = None,
    samples: Samples = 0,
    axis: Axis = None,
    data_range: DataRange = None,
    clipped: Clipped = None,
    colour: ColourOption = Colour.opponent,
    seed: Seed = 0,
    threads: Threads = None,
    overwrite: Overwrite = False,
    quiet: Quiet = False,
) -> None:
    """Remove noise, whose kind and level are found from the image.

    \b
    Examples:
      mrf denoise noisy.png clean.png
      mrf denoise noisy.png clean.png --sigma 25 --std uncertainty.tif
      mrf denoise volume.npy clean.npy --axis 0 --sigma 0.1
      mrf denoise photos/ cleaned/ --quality fast
    """
    _restore(**locals())


def inpaint(
    source: Source,
    mask: Annotated[
        Path,
        Argument(metavar="MASK", help="An image of IN's size: black, with missing pixels white."),
    ],
    output: Output,
    sigma: Sigma = None,
    noise: NoiseFile = None,
    model: Model = None,
    quality: QualityOption = "standard",
    std: Std = None,
    samples: Samples = 0,
    axis: Axis = None,
    data_range: DataRange = None,
    clipped: Clipped = None,
    colour: ColourOption = Colour.opponent,
    seed: Seed = 0,
    threads: Threads = None,
    overwrite: Overwrite = False,
    quiet: Quiet = False,
) -> None:
    """Fill in missing pixels.

    \b
    Examples:
      mrf inpaint scratched.png scratches.png mended.png
      mrf inpaint scratched.png scratches.png mended.png --samples 4
      mrf inpaint erased.png erased.png mended.png
      mrf inpaint frames/ dead-pixels.png mended/ --sigma 5
    """
    _restore(**locals())


def deblur(
    source: Source,
    kernel: Annotated[
        Path,
        Argument(metavar="KERNEL", help="The blur, as text, CSV, .npy or an image, at any scale."),
    ],
    output: Output,
    sigma: Sigma = None,
    noise: NoiseFile = None,
    model: Model = None,
    quality: QualityOption = "standard",
    std: Std = None,
    samples: Samples = 0,
    axis: Axis = None,
    data_range: DataRange = None,
    clipped: Clipped = None,
    colour: ColourOption = Colour.opponent,
    seed: Seed = 0,
    threads: Threads = None,
    overwrite: Overwrite = False,
    quiet: Quiet = False,
) -> None:
    """Undo a known blur.

    \b
    Examples:
      mrf deblur shaken.png kernel.csv sharp.png
      mrf deblur stars.tif psf.npy sharp.tif --sigma 30
    """
    _restore(**locals())


def _restore(quality: Quality, colour: Colour, quiet: bool, **arguments: Any) -> None:
    from mrf.cli.batch import restore_files

    if not restore_files(quality=quality, colour=colour.value, progress=not quiet, **arguments):
        raise Exit(1)
