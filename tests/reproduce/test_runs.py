"""The runner with a real Snakemake."""

import os
import pty
import re
import signal
import termios
import time
from contextlib import suppress

import psutil
import pytest


def test_a_run_prints_little_and_ends_with_the_report(finish, tmp_path):
    (tmp_path / "default").mkdir()
    status, text = finish("mem_mb: 1000000000")
    assert status == 0, text
    assert text.startswith("Skipped: bm3d, which is not installed\ntiny: 3 jobs to run.")
    assert text.endswith("Report: results/tiny/report.html\n")
    assert "rule part" not in text
    assert "rule part" in (tmp_path / re.search(r"goes to (.*)", text)[1]).read_text()
    granted = int((tmp_path / "results/tiny/a.txt").read_text())
    assert granted <= psutil.virtual_memory().total / 1e6

    status, text = finish("{}", "results/tiny/a.txt")
    assert status == 0
    assert text.endswith("tiny: everything is up to date.\nResults: results/tiny\n")


def test_a_terminal_gets_a_bar(start):
    screen, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, 100))
    shown = b""
    with start("{}", stdout=terminal, stderr=terminal) as process:
        os.close(terminal)
        with suppress(OSError):  # How Linux ends a terminal's output.
            while chunk := os.read(screen, 4096):
                shown += chunk
    os.close(screen)
    assert process.returncode == 0
    assert re.search(r"\r[^\n]* tiny: 2/3 jobs in \d+ s, about \d+ s left", shown.decode())


def test_a_failure_shows_its_log_once(finish):
    status, text = finish("command: printf 'no %s' luck; false", "--keep-going")
    assert status == 1
    assert re.search(r"Its log, logs/[ab].log, ends with:\n  no luck\n", text)
    assert text.count("no luck") == 1
    assert "mrf: error: 2 jobs failed (part)" in text


def test_a_fault_in_the_config_is_one_line(finish):
    assert finish("fault: the key is unknown") == (1, "mrf: error: the key is unknown\n")


def test_a_dry_run_prints_and_leaves_a_cluster_its_memory(finish, tmp_path):
    pytest.importorskip("snakemake_executor_plugin_slurm")
    (tmp_path / "cluster.yaml").write_text("{executor: slurm, jobs: 5}")
    status, text = finish("mem_mb: 1000000000", "-n", "--profile", "cluster.yaml")
    assert status == 0, text
    assert "mem_mb=1000000000" in text
    assert not (tmp_path / "results").exists()


@pytest.mark.parametrize(
    ("number", "send", "status"),
    [
        (signal.SIGTERM, os.kill, 143),
        (signal.SIGINT, os.killpg, 130),
        (signal.SIGKILL, os.kill, -9),
    ],
    ids=["SIGTERM", "Ctrl-C", "SIGKILL"],
)
def test_a_signal_stops_snakemake_and_its_jobs(start, tmp_path, number, send, status):
    def heed_ctrl_c():  # Tests that run in the background ignore it.
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    config = "command: sh -c 'touch begun; exec sleep 600'; true"
    with start(config, "--cores", "1", start_new_session=True, preexec_fn=heed_ctrl_c) as process:
        while not (tmp_path / "begun").exists():
            assert process.poll() is None
            time.sleep(0.02)
        family = psutil.Process(process.pid).children(recursive=True)
        send(process.pid, number)
        assert "Traceback" not in process.communicate()[0]
    assert process.returncode == status

    def alive(member):
        with suppress(psutil.NoSuchProcess):
            return member.status() != psutil.STATUS_ZOMBIE

    for _ in range(1000):
        if not any(map(alive, family)):
            break
        time.sleep(0.05)
    assert not any(map(alive, family))
    assert not list(tmp_path.glob(".snakemake/locks/*"))
