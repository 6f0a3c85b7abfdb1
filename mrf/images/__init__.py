"""Images as arrays and as files. A format's library is imported when a file needs it."""

from mrf.images.folders import list_images
from mrf.images.grey import to_grey
from mrf.images.grey_levels import read_colour, read_grey, read_series
from mrf.images.kernels import read_taps
from mrf.images.masks import read_mask
from mrf.images.patches import random_patches
from mrf.images.picture import Picture
from mrf.images.reading import open_stack, read_image
from mrf.images.stack import Stack
from mrf.images.writing import check_format, write_image, write_stack

__all__ = [
    "Picture",
    "Stack",
    "check_format",
    "list_images",
    "open_stack",
    "random_patches",
    "read_colour",
    "read_grey",
    "read_image",
    "read_mask",
    "read_series",
    "read_taps",
    "to_grey",
    "write_image",
    "write_stack",
]
