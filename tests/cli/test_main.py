import subprocess
import sys

import pytest

COMMANDS = ["denoise", "inpaint", "deblur", "train", "sample", "show", "reproduce"]


@pytest.mark.parametrize("command", COMMANDS)
def test_help_has_examples(run, command):
    assert command in run("--help").out
    assert f"Examples:\n    mrf {command} " in run(f"{command} --help").out


def test_help_imports_nothing_slow():
    command = [sys.executable, "-X", "importtime", "-m", "mrf", "--help"]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    imported = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "typer" in imported
    assert not imported & {"numpy", "numba", "matplotlib", "PIL", "rich", "snakemake"}


def test_wrong_usage_has_its_own_status(run):
    done = run("denoise noisy.png out.png --quality best")
    assert done.status == 2
    assert "'standard'" in done.err


def test_reproduce_passes_its_arguments_and_status(run, monkeypatch):
    calls = []
    monkeypatch.setattr("mrf.reproduce.reproduce", lambda *given: calls.append(given) or 3)
    assert run("reproduce paper train tables --cores 4").status == 3
    assert run("reproduce --cores 4 paper train").status == 3
    assert calls == [("paper", ["train", "tables", "--cores", "4"], None), ("paper", ["train"], 4)]
