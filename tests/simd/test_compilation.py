import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import mrf

CALLER = """
import numba
from mrf.callee import answer
from mrf.simd.compilation import kernel

@kernel(numba.intp)
def ask(offset):
    return answer() + offset
"""
CALLEE = """
from mrf.simd.compilation import inline

@inline
def answer():
    return {}
"""


@pytest.fixture
def package(tmp_path):
    """A package with our compiler and one small kernel."""
    folder = tmp_path / "mrf"
    simd = Path(mrf.__file__).with_name("simd")
    shutil.copytree(simd, folder / "simd", ignore=shutil.ignore_patterns("__pycache__"))
    (folder / "__init__.py").touch()
    (folder / "caller.py").write_text(CALLER)
    (folder / "callee.py").write_text(CALLEE.format(1))
    return folder


def ask(package, **variables):
    command = [sys.executable, "-B", "-c", "from mrf.caller import ask; print(ask(0))"]
    environment = os.environ | {"NUMBA_DEBUG_CACHE": "1", "NUMBA_CACHE_DIR": ""} | variables
    return subprocess.check_output(
        command, cwd=package.parent, env=environment, text=True, stderr=subprocess.STDOUT
    )


def test_editing_a_callee_in_another_file_recompiles_and_nothing_else_does(package):
    for value, cached in [(1, False), (1, True), (2, False)]:
        (package / "callee.py").write_text(CALLEE.format(value))
        output = ask(package)
        assert (output.split()[-1], "data loaded" in output) == (str(value), cached)


def test_processors_of_two_kinds_share_no_file(package):
    ask(package)
    ask(package, NUMBA_CPU_NAME="generic")
    assert len(list(package.glob("__pycache__/*.nbi"))) == 2


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has its cache outside HOME")
def test_kernels_run_where_no_cache_can_be_written(package):
    # A file in a folder's place stops even root.
    (blocked := package / "__pycache__").touch()
    output = ask(package, HOME=str(blocked), XDG_CACHE_HOME=str(blocked))
    assert output.split()[-1] == "1"
    assert "NUMBA_CACHE_DIR" in output
