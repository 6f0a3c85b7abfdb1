"""What the console shows of a run: progress, skipped parts, failures and the report's place."""

import os
import sys
import time
from pathlib import Path

from tqdm import tqdm

from mrf.reproduce.progress import Progress
from mrf.reproduce.studies import Run

_LINES_OF_A_LOG = 30


class Display:
    """Shows the events of `mrf.reproduce.events`: on a terminal as a bar, and else as lines."""

    def __init__(self, run: Run, log: Path, quiet: bool) -> None:
        self._run, self._log, self._quiet = run, log, quiet
        self._progress = Progress({}, {})
        self._start = time.monotonic()
        self._bar: tqdm | None = None
        self._next_line = 15.0
        self._results: Path | None = None
        self._error = ""
        self._failed: dict[int, str] = {}
        self._causes: set[str] = set()

    @property
    def _now(self) -> float:
        return time.monotonic() - self._start

    def planned(self, jobs: dict[str, int]) -> None:
        self._progress = Progress(jobs, self._run.reference_seconds())
        self._start = time.monotonic()
        if self._quiet:
            return
        total = self._progress.total
        _say(f"{self._run.name}: {_jobs(total)} to run. Snakemake's output goes to {self._log}")
        if sys.stderr.isatty():
            self._bar = tqdm(
                total=total, bar_format="{bar:16} {desc}", leave=False, dynamic_ncols=True
            )

    def started(self, job: int, rule: str, threads: int) -> None:
        self._progress.start(job, rule, threads, self._now)

    def finished(self, job: int) -> None:
        self._progress.finish(job, self._now)
        self._failed.pop(job, None)

    def failed(self, job: int, rule: str, logs: list[str]) -> None:
        """Show the end of the job's log, unless another job has failed with the same words."""
        self._progress.fail(job)
        error, self._error = self._error, ""
        repeated, self._failed[job] = job in self._failed, rule
        tails = {log: tail for log in logs if (tail := _tail(Path(log)))}
        for log, tail in tails.items():
            if (cause := tail.splitlines()[-1]) not in self._causes:
                self._causes.add(cause)
                _say(f"A job of {rule} failed. Its log, {_short(log)}, ends with:\n{tail}")
        if not tails and not repeated:
            _say(f"A job of {rule} failed, and logged nothing.\n{error}".rstrip())

    def erred(self, message: str) -> None:
        """Keep the first error: a later one only says that the run has failed."""
        self._error = self._error or message.strip()

    def skipped(self, message: str) -> None:
        _say(message)

    def located(self, folder: str) -> None:
        self._results = _short(folder)

    def refresh(self) -> None:
        """Redraw the bar. Without one, print a line at pauses that grow to five minutes."""
        now = self._now
        if self._bar is not None:
            self._bar.n = self._progress.done
            self._bar.set_description_str(self._status(now))
        elif self._progress.total and not self._quiet and now >= self._next_line:
            self._next_line = now + min(15 + now / 4, 300)
            _say(self._status(now))

    def conclude(self, status: int) -> None:
        """Say where the results are, or why there are none."""
        self.close()
        if status:
            _say(f"mrf: error: {self._failure(status)}")
            return
        done = f"{_jobs(self._progress.total)} done in {_duration(self._now)}"
        print(f"{self._run.name}: {done if self._progress.total else 'everything is up to date'}.")
        if self._results:
            report, targets = self._results / "report.html", self._run.targets
            # After other stages alone, a report is that of an earlier run.
            current = report.is_file() and (not targets or {"all", "report"} & {*targets})
            print(f"Report: {report}" if current else f"Results: {self._results}")
        sys.stdout.flush()

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()

    def _status(self, now: float) -> str:
        progress = self._progress
        text = f"{self._run.name}: {progress.done}/{_jobs(progress.total)} in {_duration(now)}"
        if self._failed:
            text += f", {len(self._failed)} failed"
        elif (left := progress.seconds_left(now)) is not None:
            text += f", about {_duration(left)} left"
        return f"{text} ({', '.join(progress.running)})" if progress.running else text

    def _failure(self, status: int) -> str:
        if self._failed:
            rules = ", ".join(dict.fromkeys(self._failed.values()))
            return f"{_jobs(len(self._failed))} failed ({rules}). Snakemake's log is {self._log}"
        return self._error or (
            f"Snakemake ended with status {status}. Its log, {self._log}, ends with:\n"
            f"{_tail(self._log)}"
        )


def _say(text: str) -> None:
    tqdm.write(text, file=sys.stderr)


def _tail(log: Path) -> str:
    lines = log.read_text("utf-8", "replace").strip().splitlines() if log.is_file() else []
    return "\n".join(f"  {line}" for line in lines[-_LINES_OF_A_LOG:])


def _short(path: str) -> Path:
    return Path(path.removeprefix(f"{Path.cwd()}{os.sep}"))


def _jobs(count: int) -> str:
    return "1 job" if count == 1 else f"{count} jobs"


def _duration(seconds: float) -> str:
    if seconds < 90:
        return f"{seconds:.0f} s"
    hours, minutes = divmod(round(seconds / 60), 60)
    return f"{hours} h {minutes} min" if hours else f"{minutes} min"
