from pathlib import Path

import pytest

from mrf.reproduce.display import Display
from mrf.reproduce.progress import Progress
from mrf.reproduce.studies import Run


def test_equal_jobs_on_two_cores():
    progress = Progress({"denoise": 6}, {})
    for job in (0, 1):
        progress.start(job, "denoise", 1, now=0)
    assert progress.seconds_left(5) is None
    for job in (0, 1):
        progress.finish(job, now=10)
        progress.start(job + 2, "denoise", 1, now=10)
    assert progress.seconds_left(14) == pytest.approx(16)


def test_the_reference_foretells_long_jobs():
    progress = Progress({"fetch": 1, "train": 2}, {"fetch": 50, "train": 2000, "absent": 9})
    progress.start(0, "fetch", 1, now=0)
    progress.finish(0, now=1)
    progress.start(1, "train", 2, now=1)
    assert progress.seconds_left(101) == pytest.approx(900)


def test_without_a_terminal_a_long_run_prints_a_line_now_and_then(monkeypatch, capsys):
    display = Display(Run(Path("paper.yaml"), []), Path("log"), quiet=False)
    monkeypatch.setattr(Display, "_now", 0)
    display.planned({"train": 4})
    for job in range(4):
        display.started(job, "train", 1)
        for second in range(1, 1801):
            Display._now = 1800 * job + second
            display.refresh()
        display.finished(job)
    lines = capsys.readouterr().err.splitlines()
    assert 20 < len(lines) < 40
    assert any(line.startswith("paper: 1/4 jobs in 3") and "about 1 h 2" in line for line in lines)


def test_a_job_that_succeeds_when_retried_is_no_failure(capsys):
    display = Display(Run(Path("paper.yaml"), []), Path("log"), quiet=False)
    display.planned({"fetch": 1})
    display.started(0, "fetch", 1)
    display.failed(0, "fetch", [])
    display.started(0, "fetch", 1)
    display.finished(0)
    display.erred("the disk is full")
    display.erred("At least one job did not complete successfully.")
    display.conclude(1)
    assert capsys.readouterr().err.endswith("mrf: error: the disk is full\n")
