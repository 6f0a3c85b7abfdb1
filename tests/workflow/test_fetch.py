"""Downloads, from a server on loopback."""

import hashlib
import shutil
import threading
import zipfile
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from mrf.errors import InputError
from mrf_workflow.shared.data import fetch, sources
from mrf_workflow.shared.planning.photographs import find_photographs

FILES = {f"BSDS300/images/test/{number}.jpg": bytes([number]) * 100 for number in (1, 2)}


class Handler(SimpleHTTPRequestHandler):
    """Answers the first requests with the statuses in `faults`. 200 is a body that is cut short."""

    faults = ()

    def do_GET(self):
        if not self.faults:
            return super().do_GET()
        self.send_response(self.faults.pop(0))
        self.send_header("Content-Length", "1000")
        return self.end_headers()


@pytest.fixture
def served(tmp_path, monkeypatch):
    """The address of a server of `tmp_path`, which holds a small stand-in for BSDS300."""
    for path, content in FILES.items():
        (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / path).write_bytes(content)
    checksums = {path: hashlib.sha256(content).hexdigest() for path, content in FILES.items()}
    monkeypatch.setattr(sources, "bsds300_checksums", lambda: checksums)
    monkeypatch.delenv("MRF_DATA", raising=False)
    monkeypatch.setattr(fetch, "PAUSE_SECONDS", (0, 0))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(Handler, "faults", [])
    handler = partial(Handler, directory=tmp_path)
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def pack(folder):
    shutil.make_archive(folder / "images", "gztar", folder, "BSDS300")
    return folder / "images.tar.gz"


def fetched(folder, served, download=True):
    fetch.fetch_bsds300(folder / "out.zip", download, f"{served}/images.tar.gz")
    with zipfile.ZipFile(folder / "out.zip") as bundle:
        return {name: bundle.read(name) for name in bundle.namelist()}


def test_download_is_unpacked(tmp_path, served):
    pack(tmp_path)
    assert fetched(tmp_path, served) == FILES


def test_download_outlasts_a_busy_server_and_a_broken_connection(tmp_path, served):
    pack(tmp_path)
    Handler.faults += [503, 200]
    assert fetched(tmp_path, served) == FILES
    Handler.faults += [503] * 3
    with pytest.raises(InputError, match="download failed"):
        fetched(tmp_path, served)


def test_data_folder_stands_in_for_the_download(tmp_path, served, monkeypatch):
    monkeypatch.setenv("MRF_DATA", str(tmp_path))
    assert fetched(tmp_path, served) == FILES


def test_failed_download_names_cause_and_remedy(tmp_path, served):
    with pytest.raises(InputError, match=r"download failed \(404.*set MRF_DATA"):
        fetched(tmp_path, served)


@pytest.mark.parametrize("damage", [lambda data: data[:-150], lambda data: b"<html>Sign in</html>"])
def test_damaged_archive_is_refused(tmp_path, served, damage):
    archive = pack(tmp_path)
    archive.write_bytes(damage(archive.read_bytes()))
    with pytest.raises(InputError, match="download failed"):
        fetched(tmp_path, served)


def test_altered_image_is_refused(tmp_path, served):
    (tmp_path / "BSDS300/images/test/2.jpg").write_bytes(b"another picture")
    pack(tmp_path)
    with pytest.raises(InputError, match=r"wrong SHA-256 checksum for \S+2.jpg.*fresh copy"):
        fetched(tmp_path, served)
    assert not (tmp_path / "out.zip").exists()


def test_incomplete_data_folder_is_refused(tmp_path, served, monkeypatch):
    monkeypatch.setenv("MRF_DATA", str(tmp_path))
    (tmp_path / "BSDS300/images/test/2.jpg").unlink()
    with pytest.raises(InputError, match=r"MRF_DATA .* lacks \S+2.jpg.*unpack"):
        fetched(tmp_path, served)


def test_nothing_is_downloaded_against_the_config(tmp_path, served):
    pack(tmp_path)
    with pytest.raises(InputError, match="download: false"):
        fetched(tmp_path, served, download=False)


def test_single_file_is_verified(tmp_path, served, monkeypatch):
    path, content = next(iter(FILES.items()))
    with pytest.raises(InputError, match="wrong SHA-256"):
        fetch.fetch_published(tmp_path / "out", True, "roth-black", f"{served}/{path}")
    source = sources.Source("a.foe", f"{served}/{path}", hashlib.sha256(content).hexdigest())
    monkeypatch.setitem(sources.PUBLISHED, "roth-black", source)
    fetch.fetch_published(tmp_path / "out", True, "roth-black")
    assert (tmp_path / "out").read_bytes() == content


def test_a_data_set_is_downloaded_file_by_file_and_verified(tmp_path, served, monkeypatch):
    listed = {
        f"set/{index}": sources.Source("", f"{served}/{path}", hashlib.sha256(content).hexdigest())
        for index, (path, content) in enumerate(FILES.items())
    }
    monkeypatch.setattr(sources, "FILES", listed)
    fetch.fetch_set(tmp_path / "set.zip", True, "set")
    with zipfile.ZipFile(tmp_path / "set.zip") as bundle:
        assert [bundle.read(path) for path in listed] == list(FILES.values())
    listed["set/0"] = listed["set/0"]._replace(sha256="0")
    with pytest.raises(InputError, match="wrong SHA-256 checksum for set/0"):
        fetch.fetch_set(tmp_path / "set.zip", True, "set")


def test_committed_checksums_are_those_of_the_real_data(tmp_path, data_folder):
    for name in sources.PUBLISHED:
        fetch.fetch_published(tmp_path / name, False, name)
    for folder in {path.partition("/")[0] for path in sources.FILES}:
        fetch.fetch_set(tmp_path / "set.zip", False, folder)
    fetch.fetch_bsds300(tmp_path / "bsds300.zip", download=False)
    with zipfile.ZipFile(tmp_path / "bsds300.zip") as bundle:
        assert len(bundle.namelist()) == 300


def test_split_is_that_of_the_paper():
    train, test = (find_photographs(split, {"source": "bsds300"}) for split in ("train", "test"))
    assert (len(train.files), len(test.files)) == (200, 68)
    assert {"101085", "300091"} <= set(test.files)
    assert "156065" not in test.files
    assert test.is_test_set_of_paper
    assert not find_photographs("test", {"source": "bsds300", "crop": 64}).is_test_set_of_paper


def test_missing_data_ends_a_run_with_its_cause(project):
    project.config = project.folder / "offline.yaml"
    project.config.write_text(
        "download: false\nimages: {test: {source: bsds300}}\ndenoising: {methods: [bls-gsm]}"
    )
    project.environment["MRF_DATA"] = "nowhere"
    output = project.run("data", succeeds=False)
    assert "MRF_DATA is nowhere, which is not a folder: correct or unset it" in output
    assert "Traceback" not in output
