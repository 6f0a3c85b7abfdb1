import errno
import os
from contextlib import contextmanager

import numpy as np
import pytest

from mrf.files import atomic_path
from mrf.images import Picture, write_image

resource = pytest.importorskip("resource", reason="needs POSIX's limits and permissions")


@contextmanager
def room_for(size):
    """Make writes fall short and then fail, as they do on a full disk."""
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


@pytest.mark.parametrize("suffix", ["jpg", "png", "tif", "npy"])
@pytest.mark.parametrize("side", [20, 400])
@pytest.mark.parametrize("share", [0, 0.5, 0.999])
def test_without_room_the_old_file_stays_and_the_error_says_why(tmp_path, suffix, side, share):
    path = tmp_path / f"a.{suffix}"
    picture = Picture(np.random.default_rng(0).integers(0, 256, (side, side), np.uint8))
    write_image(path, picture)
    size = path.stat().st_size
    path.write_bytes(b"the original")
    with pytest.raises(OSError) as caught, room_for(int(share * size)):
        write_image(path, picture)
    assert (caught.value.errno, caught.value.filename) == (errno.EFBIG, str(path))
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"the original"]


@pytest.mark.parametrize("mode", [0o600, 0o640, 0o664])
def test_a_replaced_file_keeps_its_mode_and_is_private_meanwhile(tmp_path, mode):
    path = tmp_path / "a.txt"
    path.touch()
    path.chmod(mode)
    os.utime(path, (0, 0))
    with atomic_path(path) as partial:
        partial.write_text("new")
        assert partial.stat().st_mode & 0o077 == 0
    assert (path.read_text(), path.stat().st_mode & 0o777) == ("new", mode)
    assert path.stat().st_mtime > 0


def test_another_files_error_keeps_its_name(tmp_path):
    with pytest.raises(FileNotFoundError, match="absent"), atomic_path(tmp_path / "a.txt"):
        (tmp_path / "absent").read_text()
