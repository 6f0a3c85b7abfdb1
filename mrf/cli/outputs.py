"""Checks on output paths, made before the work."""

import errno
import os
import tempfile
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from mrf.errors import InputError


def check_suffix(path: Path, suffixes: Sequence[str]) -> None:
    if path.suffix.lower() not in suffixes:
        raise InputError(f"cannot write {path}: its extension must be one of {', '.join(suffixes)}")


def check_writable(path: Path) -> None:
    """Refuse a path that an atomic write would fail on, or should not replace."""
    target = Path(os.path.realpath(path))
    try:
        with suppress(FileNotFoundError):
            target.stat()  # Unlike `exists`, this reports a name that is too long.
        if target.exists() and not target.is_file():
            raise InputError(f"cannot write {path}: it exists, and is not a file")
        if target.exists() and not os.access(target, os.W_OK):
            raise PermissionError(errno.EACCES, "it is read-only")
        tempfile.TemporaryFile(dir=target.parent).close()
    except FileNotFoundError as error:
        raise InputError(f"cannot write {path}: no file can be made in {target.parent}") from error
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from error


def check_absent(paths: Iterable[Path]) -> None:
    for path in paths:
        if path.exists():
            raise InputError(f"{path} exists: choose another output, or add --overwrite")


def make_folder(folder: Path) -> None:
    """Make sure that `folder` exists and takes new files."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except FileExistsError as error:
        raise InputError(f"cannot write to {folder}: it exists, and is not a folder") from error
    except OSError as error:
        raise InputError(f"cannot write to the folder {folder}: {error.strerror}") from error


def check_distinct(outputs: Iterable[Path], inputs: Iterable[Path], remedy: str = "") -> None:
    """Refuse outputs that are each other or an input, under any name or through any link."""
    sources = {_identity(path): path for path in inputs}
    taken = set()
    for output in outputs:
        identity = _identity(output)
        if identity in sources:
            raise InputError(
                f"{output} would overwrite the input {sources[identity]}: choose another "
                f"output{remedy}"
            )
        if identity in taken:
            raise InputError(f"two outputs would be written to {output}")
        taken.add(identity)


def _identity(path: Path) -> tuple[int, int] | str:
    resolved = os.path.realpath(path)
    try:
        status = Path(resolved).stat()
    except OSError:
        return os.path.normcase(resolved)
    return status.st_dev, status.st_ino
