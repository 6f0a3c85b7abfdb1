"""Finding the images in a folder."""

import os
from pathlib import Path

from mrf.errors import InputError

IMAGE_SUFFIXES = (
    *(".png", ".tif", ".tiff", ".npy", ".jpg", ".jpeg"),
    *(".bmp", ".gif", ".pgm", ".ppm", ".pbm", ".webp"),
)


def list_images(folder: str | os.PathLike[str]) -> list[Path]:
    """Return a folder's image files, sorted by name, or raise `InputError` if it has none.

    Subfolders, hidden files and files without an image's extension are left out. A broken link is
    listed, so that reading it reports what is missing.
    """
    try:
        paths = sorted(Path(folder).iterdir(), key=lambda path: path.name)
    except OSError as error:
        raise InputError(f"cannot read the folder {folder}: {error.strerror}") from error
    images = list(filter(_is_image, paths))
    if not images:
        raise InputError(
            f"{folder} holds no images ({', '.join(IMAGE_SUFFIXES)}); subfolders are not searched"
        )
    return images


def list_tree(folder: Path) -> list[Path]:
    """Return the image files in a folder and in all its subfolders that are not hidden."""
    images: list[Path] = []
    for parent, subfolders, names in folder.walk(follow_symlinks=True):
        subfolders[:] = [name for name in subfolders if not name.startswith(".")]
        images += filter(_is_image, (parent / name for name in names))
    if not images:
        raise InputError(f"{folder} holds no images ({', '.join(IMAGE_SUFFIXES)})")
    return sorted(images)


def _is_image(path: Path) -> bool:
    visible = path.suffix.lower() in IMAGE_SUFFIXES and not path.name.startswith(".")
    return visible and (path.is_file() or not path.exists())
