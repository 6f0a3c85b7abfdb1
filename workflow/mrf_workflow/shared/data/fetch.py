"""Get the outside data from the folder in MRF_DATA, or download it, and verify it."""

import hashlib
import io
import logging
import os
import tarfile
import time
import zipfile
from pathlib import Path

import requests

from mrf.errors import InputError
from mrf_workflow.shared.data import sources

TIMEOUT_SECONDS = 60
#: How long to wait before each further try.
PAUSE_SECONDS = (2, 10, 30)


def fetch_bsds300(archive: Path, download: bool, url: str = sources.BSDS300_URL) -> None:
    """Write the 300 photographs, each verified, into one zip file."""
    _write_zip(archive, _fetch(sources.bsds300_checksums(), url, download, packed=True))


def fetch_set(archive: Path, download: bool, folder: str) -> None:
    """Write the files of a data set, each verified, into one zip file."""
    files: dict[str, bytes] = {}
    for path, source in sources.files_under(folder).items():
        files |= _fetch({path: source.sha256}, source.url, download, packed=False)
    _write_zip(archive, files)


def fetch_published(file: Path, download: bool, name: str, url: str | None = None) -> None:
    """Write the file of a published model."""
    source = sources.PUBLISHED[name]
    files = _fetch({source.path: source.sha256}, url or source.url, download, packed=False)
    file.write_bytes(files[source.path])


def _write_zip(archive: Path, files: dict[str, bytes]) -> None:
    with zipfile.ZipFile(archive, "w") as bundle:
        for path, content in files.items():
            bundle.writestr(zipfile.ZipInfo(path), content)


def _fetch(checksums: dict[str, str], url: str, download: bool, packed: bool) -> dict[str, bytes]:
    first = next(iter(checksums))
    remedy = f"{'unpack' if packed else 'save'} {url} so that $MRF_DATA/{first} exists"
    folder = os.environ.get("MRF_DATA")

    if folder and not Path(folder).is_dir():
        raise InputError(f"MRF_DATA is {folder}, which is not a folder: correct or unset it")
    # MRF_DATA stands in for the large download. A single small file that it lacks is fetched.
    if folder and (packed or Path(folder, first).exists()):
        origin = f"MRF_DATA ({folder})"
        present = (path for path in checksums if Path(folder, path).is_file())
        files = {path: Path(folder, path).read_bytes() for path in present}
    elif download:
        origin = "the download"
        try:
            content = _download(url)
            files = _unpack(content, checksums) if packed else {first: content}
        except (OSError, EOFError, tarfile.TarError) as error:
            raise InputError(
                f"the download failed ({' '.join(str(error).split())}). "
                f"Try again, or set MRF_DATA to a folder and {remedy}"
            ) from error
    else:
        raise InputError(
            f"{first} is needed, and the config has `download: false`. "
            f"Make that true, or set MRF_DATA to a folder and {remedy}"
        )

    if missing := [path for path in checksums if path not in files]:
        raise InputError(f"{origin} lacks {_some(missing)}. For a full copy, {remedy}")
    wrong = [path for path in files if hashlib.sha256(files[path]).hexdigest() != checksums[path]]
    if wrong:
        raise InputError(
            f"{origin} has the wrong SHA-256 checksum for {_some(wrong)}, so it is damaged or "
            f"altered. For a fresh copy, {remedy}"
        )
    return {path: files[path] for path in checksums}


def _download(url: str) -> bytes:
    """Try again after a broken connection, a body cut short or a busy server, but not a refusal."""
    for pause in PAUSE_SECONDS:
        try:
            return _get(url)
        except requests.RequestException as error:
            status = None if error.response is None else error.response.status_code
            if status in range(400, 500) and status not in (408, 429):
                raise
            logging.getLogger(__name__).info("%s; trying again in %g s", error, pause)
            time.sleep(pause)
    return _get(url)


def _get(url: str) -> bytes:
    response = requests.get(url, timeout=TIMEOUT_SECONDS)
    response.raise_for_status()
    return response.content


def _unpack(archive: bytes, wanted: dict[str, str]) -> dict[str, bytes]:
    files = {}
    with tarfile.open(fileobj=io.BytesIO(archive)) as bundle:
        for member in bundle:
            path = member.name.removeprefix("./")
            if path in wanted and (stream := bundle.extractfile(member)):
                files[path] = stream.read()
    return files


def _some(paths: list[str]) -> str:
    return paths[0] + (f" and {len(paths) - 1} more" if len(paths) > 1 else "")
