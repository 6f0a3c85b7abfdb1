"""Holding finished planes on disk until their files can be written whole."""

import os
from contextlib import ExitStack, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import SpooledTemporaryFile

import numpy as np

from mrf.files import atomic_path, blamed_on
from mrf.images import Picture, Stack, write_stack

#: Results smaller than this never reach the scratch file.
_BYTES_IN_MEMORY = 2**20


class Results:
    """The planes of some output files, which may arrive in any order."""

    def __init__(self, paths: list[Path]) -> None:
        self._paths = paths
        # The system's temporary folder may be small, or held in memory.
        self._scratch = SpooledTemporaryFile(  # noqa: SIM115
            _BYTES_IN_MEMORY, prefix=".partial-", dir=str(paths[0].resolve().parent)
        )
        self._planes: dict[tuple[Path, int], tuple[int, Picture]] = {}

    def add(self, path: Path, number: int, picture: Picture) -> None:
        """Keep a plane, if it belongs to one of the files."""
        if path not in self._paths:
            return
        values = picture.channels()
        with blamed_on(self._paths[0]):
            start = self._scratch.seek(0, os.SEEK_END)
            self._scratch.write(values.data)
            self._scratch.flush()
        outline = np.broadcast_to(values.dtype.type(0), values.shape)
        self._planes[path, number] = start, replace(picture, pixels=outline, alpha=None)

    def read(self, path: Path, number: int) -> Picture:
        start, outline = self._planes[path, number]
        self._scratch.seek(start)
        values = np.frombuffer(self._scratch.read(outline.pixels.nbytes), outline.pixels.dtype)
        plane = Picture.from_channels(values.reshape(outline.pixels.shape))
        return replace(outline, pixels=plane.pixels, alpha=plane.alpha)

    def write(self, forms: dict[Path, Stack]) -> None:
        """Write each file as a stack of its form. None appears unless all could be written."""
        with ExitStack() as pending:
            for path in self._paths:
                planes = replace(forms[path], read=partial(self.read, path))
                write_stack(pending.enter_context(atomic_path(path)), planes)

    def close(self) -> None:
        # After a failed write, closing tries the write again.
        with suppress(OSError):
            self._scratch.close()
