import subprocess
import sys

import pytest

SNAKEFILE = """
if "fault" in config:
    raise WorkflowError(config["fault"])
logger.info("Results: results/tiny")
logger.warning("Skipped: bm3d, which is not installed")

rule report:
    input: "results/tiny/a.txt", "results/tiny/b.txt"
    output: "results/tiny/report.html"
    shell: "cat {input} > {output}"

rule part:
    output: "results/tiny/{name}.txt"
    log: "logs/{name}.log"
    resources: mem_mb=config.get("mem_mb", 1)
    params: command=config.get("command", "true")
    shell: "({params.command}) > {log} 2>&1; echo {resources.mem_mb} > {output}"
"""


@pytest.fixture
def start(tmp_path):
    """Start `mrf reproduce` on a workflow of three jobs, with this config and these arguments."""
    (tmp_path / "tiny.smk").write_text(SNAKEFILE)

    def start(config, *arguments, **options):
        (tmp_path / "tiny.yaml").write_text(config)
        command = [sys.executable, "-m", "mrf", "reproduce", "tiny.yaml", "-s", "tiny.smk"]
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT} | options
        return subprocess.Popen([*command, *arguments], cwd=tmp_path, text=True, **options)

    return start


@pytest.fixture
def finish(start):
    """Run it to its end, and return the exit status and the console's text."""

    def finish(*arguments):
        process = start(*arguments)
        text = process.communicate()[0]
        return process.returncode, text

    return finish
