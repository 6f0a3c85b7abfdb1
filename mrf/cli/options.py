"""Options that several commands share."""

from typing import Annotated

from typer import Option

MODEL_HELP = "A model file, or the name of a shipped model, such as best or pcd-3x3-8."

DataRange = Annotated[
    float | None,
    Option(
        metavar="WHITE",
        help="The value of white, such as 1 or 4095. Float images need it. For 16-bit images the "
        "default is the smallest of 8, 10, 12, 14 and 16 bits that holds every value.",
    ),
]
Seed = Annotated[int, Option(min=0, metavar="N", help="One seed gives one result.")]
Threads = Annotated[
    int | None, Option(min=1, metavar="N", help="Cores to use. The default is all of them.")
]
Quiet = Annotated[bool, Option("--quiet", "-q", help="Show no progress bar.")]
