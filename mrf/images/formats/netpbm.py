"""PGM and PPM. Pillow would rescale their values, and cut colour to 8 bits."""

import math
import re
from pathlib import Path

import numpy as np

from mrf.errors import InputError
from mrf.images.picture import Picture, check_size

_COMMENT = rb"#[^\r\n]*+"
_HEADER = re.compile(
    rb"P([2356])" + 3 * rb"(?:\s|%b)++(\d+)" % (3 * (_COMMENT,)) + rb"(?:%b)?\s" % _COMMENT
)
_LONGEST_HEADER = 2**20


def read(path: Path) -> Picture:
    with path.open("rb") as file:
        header = _HEADER.match(file.read(_LONGEST_HEADER))
        if header is None:
            raise ValueError("its header is incomplete")
        kind, width, height, white = map(int, header.groups())
        check_size(height, width)
        if not 0 < white < 2**16:
            raise ValueError(f"its largest value is stated as {white}")
        shape = height, width, 3 if kind in (3, 6) else 1
        dtype = np.dtype(">u2" if white > 255 else "u1")
        file.seek(header.end())
        if kind in (2, 3):
            values = np.fromstring(re.sub(_COMMENT, b"", file.read()), np.int64, sep=" ")
        else:
            values = np.fromfile(file, dtype, math.prod(shape))
            if _HEADER.match(file.read(_LONGEST_HEADER).lstrip()):
                raise InputError("it holds several images: save them as a TIFF stack")
    values = values.reshape(shape)
    if values.min() < 0 or values.max() > white:
        raise ValueError(f"its values pass its stated limit of {white}")
    if white < 255:
        values = np.rint(values * (255 / white))
    return Picture.from_channels(
        values.astype(dtype), ceiling=white if 255 < white < 65535 else None
    )
