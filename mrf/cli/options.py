"""Options that several commands share."""

from typing import Annotated

from typer import Option

MODEL_HELP = "A model file, or the name of a shipped model, such as best or pcd-3x3-8."

DataRange = Annotated[
    float | None,
    Option(
        metavar="WHITE",
        help="The value of white, such as 1 or 4095, where black is 0. It is 255 in 8-bit images. "
        "In others, black and white are by default measured from the pixels.",
    ),
]
Axis = Annotated[
    int | None,
    Option(metavar="N", help="The axis along which the planes of a .npy stack lie, such as 0."),
]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace output files that exist.")]
Seed = Annotated[int, Option(min=0, metavar="N", help="One seed gives one result.")]
Threads = Annotated[
    int | None, Option(min=1, metavar="N", help="Cores to use. The default is all of them.")
]
Quiet = Annotated[bool, Option("--quiet", "-q", help="Show no progress bar.")]
