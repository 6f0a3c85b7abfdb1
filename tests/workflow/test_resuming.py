"""A run that is killed goes on with the same command, and gives the same numbers."""

import os
import signal
import subprocess
import time

from mrf_workflow.shared.reporting.sheets import read_csv

SCORES = "scores/8bit-25/pcd-3x3-8.csv"
TARGET = f"results/smoke/{SCORES}"
TRAINING_LOG = "logs/train_model/pcd-3x3-8.log"

# The smoke models train in less time than lies between two checkpoints.
KILL_DURING_TRAINING = """
import os, signal, sys

if "shared.train:train_model" in sys.orig_argv:
    from mrf.learning import training

    def save_and_kill(path, trainer, *arguments, save=training.save_checkpoint):
        save(path, trainer, *arguments)
        if trainer.updates == 20:
            os.killpg(0, signal.SIGKILL)

    training._SECONDS_A_CHECKPOINT, training.save_checkpoint = -1, save_and_kill
"""


def start_until(project, pattern):
    """Start a run, and return it once the results hold a match of `pattern`."""
    run = project.start(TARGET, stderr=subprocess.DEVNULL, start_new_session=True)
    while not list(project.results.glob(pattern)):
        assert run.poll() is None, f"the run ended without making {pattern}"
        time.sleep(0.005)
    return run


def kill(run):
    os.killpg(run.pid, signal.SIGKILL)
    assert run.wait() == -signal.SIGKILL


def test_killed_run_resumes_with_the_same_numbers(smoke, project):
    run = start_until(project, "logs/crop_patches.log")
    os.killpg(run.pid, signal.SIGSTOP)
    try:
        assert "cannot be locked" in project.run(TARGET, succeeds=False)
    finally:
        kill(run)
    assert list(project.folder.glob(".snakemake/locks/*"))

    hook = project.folder / "sitecustomize.py"
    hook.write_text(KILL_DURING_TRAINING)
    project.environment["PYTHONPATH"] += f":{project.folder}"
    assert project.start(TARGET, start_new_session=True).wait() == -signal.SIGKILL
    hook.unlink()

    kill(start_until(project, "logs/restore_batch/*/*/0.log"))
    # As if the job had been killed halfway through writing.
    for output in ("0.npz", "0.json"):
        (project.results / "denoised/8bit-25/pcd-3x3-8" / output).write_text("half")
    project.run(TARGET)

    assert "resuming after update 20" in (project.results / TRAINING_LOG).read_text()
    model = "models/pcd-3x3-8.json"
    assert (project.results / model).read_text() == (smoke.results / model).read_text()
    resumed, unbroken = (read_csv(run.results / SCORES) for run in (project, smoke))
    assert resumed[["image", "psnr", "ssim"]].equals(unbroken[["image", "psnr", "ssim"]])
