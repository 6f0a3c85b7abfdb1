"""Which Python `make` chooses, among stand-ins that only note what they are asked to do."""

import shutil
import subprocess
from pathlib import Path

import pytest

SCRIPT = Path(__file__).parents[2] / "scripts/make-venv.sh"

PYTHON = """#!/bin/sh
case "$*" in
*version_info*) [ {minor} -ge 14 ] && echo 3.{minor} ;;
*_base_executable*) echo "$0" ;;
*sysconfig*) echo "cc -pthread" ;;
"-m venv .venv") mkdir -p .venv/bin && cp "$0" .venv/bin/python ;;
*immutables) exit 1 ;;
*--editable*) echo 3.{minor} >>installs ;;
esac
"""


class Machine:
    def __init__(self, folder):
        self.folder = folder
        for name in (".python-version", "requirements.txt", "pyproject.toml"):
            (folder / name).write_text("3.14\n")
        self.add("bin/cc", "#!/bin/sh\n")
        for tool in ("cat", "cksum", "cp", "mkdir", "rm"):
            (folder / "bin" / tool).symlink_to(shutil.which(tool))

    def add(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text if isinstance(text, str) else PYTHON.format(minor=text))
        path.chmod(0o755)
        return path

    def make(self, succeeds=True, **variables):
        """Return what the script said."""
        variables["PATH"] = f"{self.folder}/shims:{self.folder}/bin"
        command = ["/bin/sh", SCRIPT]
        done = subprocess.run(
            command, cwd=self.folder, env=variables, capture_output=True, text=True
        )
        assert (done.returncode == 0) == succeeds, done.stderr
        return done.stderr

    @property
    def installs(self):
        return (self.folder / "installs").read_text().split()


@pytest.fixture
def machine(tmp_path):
    (tmp_path / "a folder").mkdir()
    return Machine(tmp_path / "a folder")


def test_python_3_14_is_found_behind_a_broken_shim_and_installed_once(machine):
    machine.add("shims/python3.14", "#!/bin/sh\nexit 127")
    machine.add("bin/python3.14", 14)
    machine.add("bin/python3", 15)
    assert "compiled" not in machine.make()
    assert machine.make() == ""
    machine.add("requirements.txt", "other pins")
    machine.make()
    assert machine.installs == ["3.14", "3.14"]


def test_uv_comes_before_a_newer_python(machine):
    machine.add("bin/python3", 15)
    machine.add("bin/uv", f"#!/bin/sh\necho '{machine.add('managed/python', 14)}'")
    machine.make()
    assert machine.installs == ["3.14"]


def test_a_newer_python_says_what_is_compiled(machine):
    machine.add("bin/python3", 15)
    assert "scikit-image has no wheel for Python 3.15" in machine.make()


@pytest.mark.parametrize("minor", [11, 15])
def test_an_environment_of_another_version_is_rebuilt(machine, minor):
    machine.add(".venv/bin/python", minor)
    machine.add("bin/python3.14", 14)
    assert "Rebuilding" in machine.make()
    assert machine.installs == ["3.14"]


def test_a_chosen_python_replaces_the_environment_and_stays(machine):
    machine.add("bin/python3.14", 14)
    machine.make()
    machine.make(PYTHON=machine.add("own/python", 15))
    machine.make()
    assert machine.installs == ["3.14", "3.15"]


def test_what_is_missing_is_named(machine):
    machine.add("bin/python3", 11)
    assert "no Python 3.14 or newer" in machine.make(succeeds=False)
    assert "PYTHON=python3 is not" in machine.make(succeeds=False, PYTHON="python3")
    machine.add("bin/python3.14", 14)
    (machine.folder / "bin/cc").unlink()
    assert "no C compiler" in machine.make(succeeds=False)
