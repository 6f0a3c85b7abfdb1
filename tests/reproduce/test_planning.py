import sys

import pytest

from mrf.errors import InputError
from mrf.reproduce import UsageError, reproduce, studies
from mrf.reproduce.arguments import read_arguments
from mrf.reproduce.memory import local_resources


@pytest.fixture
def root(tmp_path, monkeypatch):
    (tmp_path / "config").mkdir()
    for name in (*studies.STUDIES, "demo"):
        (tmp_path / f"config/{name}.yaml").touch()
    monkeypatch.setattr(studies, "ROOT", tmp_path)
    return tmp_path


@pytest.mark.parametrize(
    ("command", "runs"),
    [
        ("paper", ["paper"]),
        ("all", ["paper", "chapter", "priors", "leaderboard"]),
        ("paper beyond", ["priors beyond"]),
        ("paper causal train likelihood", ["paper train", "chapter causal likelihood"]),
        ("all restoration", ["leaderboard restoration"]),
        ("priors train", ["priors train"]),
        ("demo densities", ["demo densities"]),
    ],
)
def test_a_stage_goes_to_its_study(root, command, runs):
    config, *targets = command.split()
    assert [" ".join([r.name, *r.targets]) for r in studies.plan_runs(config, targets)] == runs


def test_all_stops_at_the_first_failure(root, monkeypatch):
    statuses = iter([0, 3, 0, 0])
    monkeypatch.setattr("mrf.reproduce.supervision.supervise", lambda *_: next(statuses))
    assert reproduce("all") == 3
    assert len(list(statuses)) == 2


def test_only_a_bundled_study_has_reference_times(root):
    (root / "results/reference").mkdir(parents=True)
    (root / "results/reference/manifest.json").write_text(
        '{"studies": {"paper": {"cpu_seconds": {"train": 5}}}}'
    )
    assert studies.plan_runs("paper", [])[0].reference_seconds() == {"train": 5}
    assert studies.Run(root / "paper.yaml", []).reference_seconds() == {}


@pytest.mark.parametrize(
    ("given", "targets", "options", "printing"),
    [
        ("train --cores all tables", "train tables", "--cores all", False),
        ("--config a=1 --cores 4 train", "train", "--config a=1 --cores 4", False),
        ("-R train -- train", "train", "-R train", False),
        ("-np beyond", "beyond", "-np", True),
        ("--summary", "", "--summary", True),
    ],
)
def test_stages_are_told_from_options(given, targets, options, printing):
    read = read_arguments(given.split())
    assert (read.targets, read.options) == (targets.split(), options.split())
    assert read.printing == printing


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ("--corse 4", "no option --corse"),
        ("--cores 0", "at least 1"),
        ("--cores many", "cores"),
        ("--cores", "--cores"),
        ("--configfile other.yaml", "as CONFIG"),
    ],
)
def test_wrong_options_are_named(given, message):
    with pytest.raises(UsageError, match=message):
        read_arguments(given.split())


def test_a_profile_keeps_its_own_limits(tmp_path, monkeypatch):
    profile = tmp_path / "profile.yaml"
    monkeypatch.setattr(sys, "argv", ["snakemake", "--profile", str(profile)])
    profile.write_text("keep-going: true")
    assert local_resources()["mem_mb"] > 0
    profile.write_text("resources: {mem_mb: 100}")
    assert local_resources() is None


def test_windows_is_refused(monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    with pytest.raises(InputError, match="POSIX"):
        reproduce("demo")
