"""Atomic writing of files: each is whole or absent."""

import errno
import io
import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


@contextmanager
def atomic_path(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield a temporary sibling of `path`, with its suffix, that replaces `path` on success.

    A file that is replaced passes on its permissions. A failure to write names `path`.
    """
    target = Path(os.path.realpath(path))
    partial = target.with_name(f".partial-{os.urandom(6).hex()}{Path(path).suffix}")
    try:
        with blamed_on(path, partial):
            if target.is_file():
                partial.touch(0o600)  # The old file may be private.
            yield partial
            # Network file systems report a full disk only now.
            with partial.open("rb+") as file:
                os.fsync(file)
            if target.is_file():
                _copy_permissions(target, partial)
            partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)


@contextmanager
def atomic_file(path: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """Like `atomic_path`, but yield an open file on which no failed write goes unnoticed."""
    with atomic_path(path) as partial, _WithoutDescriptor(io.FileIO(partial, "w")) as file:
        yield file


@contextmanager
def blamed_on(path: str | os.PathLike[str], stand_in: Path | None = None) -> Iterator[None]:
    """Name `path` in an error that names `stand_in`, or that is a lack of room and names none."""
    try:
        yield
    except OSError as error:
        unnamed = error.filename is None
        if error.errno in _NO_ROOM if unnamed else str(error.filename) == str(stand_in):
            raise OSError(error.errno, error.strerror, os.fspath(path)) from error
        raise


class _WithoutDescriptor(io.BufferedWriter):
    """Given a descriptor, Pillow writes in C and ignores a short write, and NumPy hides why."""

    def fileno(self) -> int:
        raise io.UnsupportedOperation("fileno")


def _copy_permissions(old: Path, new: Path) -> None:
    if sys.platform != "win32":
        status = old.stat()
        # Anyone may choose among their own groups, but only root may give a file away.
        with suppress(OSError):
            os.chown(new, -1, status.st_gid)
            os.chown(new, status.st_uid, -1)
    shutil.copystat(old, new)  # Access lists come with it, and so do the times.
    os.utime(new)
