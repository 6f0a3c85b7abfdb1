"""What a run must satisfy to become a study's reference."""

from pathlib import Path
from typing import Any

import yaml

from mrf.errors import InputError
from mrf_workflow.shared.planning.config import checked
from mrf_workflow.shared.planning.fingerprint import file_digest
from mrf_workflow.shared.planning.provenance import config_digest, job_records


def require_one_clean_run(run: Path, config_file: Path, outputs: list[Path]) -> None:
    """Raise `InputError` unless all jobs ran at one clean commit, under the study's own config.

    Each file that they wrote must be as they left it, and each of `outputs` must be one of them.
    """
    jobs, again = job_records(run), f"Delete {run} and run the study again"
    commits = {record["commit"] for record in jobs.values()}
    if len(commits) > 1:
        listed = ", ".join(sorted(commit or "unknown" for commit in commits))
        raise InputError(f"the jobs of {run} ran at several commits: {listed}. {again}")
    if (commit := next(iter(commits), None)) is None:
        raise InputError(f"{run} does not say at which commit it ran. {again} in a git checkout")
    if commit.endswith("-dirty"):
        raise InputError(f"{run} ran on source with uncommitted changes. Commit them. {again}")
    config = checked({"name": config_file.stem} | yaml.safe_load(config_file.read_bytes()))
    if {record["config"] for record in jobs.values()} != {config_digest(config)}:
        raise InputError(f"{run} did not run wholly under {config_file} as it stands. {again}")
    written = _written(run, jobs)
    for path in dict.fromkeys([*outputs, *written]):
        if not path.is_file() or written.get(path) != file_digest(path):
            raise InputError(f"{path} is not as a job of the run wrote it. {again}")


def _written(run: Path, jobs: dict[str, dict[str, Any]]) -> dict[Path, str]:
    # Jobs name their outputs from the working folder, as results/<name>/...
    return {
        run.joinpath(*Path(path).parts[2:]): digest
        for record in jobs.values()
        for path, digest in record["sha256"].items()
    }
