"""What the runner needs from Snakemake's log records, as values that JSON can carry."""

import sys
from logging import LogRecord
from pathlib import Path
from typing import Any

from snakemake.exceptions import CliException, RuleException, WorkflowError
from snakemake_interface_common.exceptions import ApiError
from snakemake_interface_logger_plugins.common import LogEvent

#: The name of a method of `Display`, and its arguments.
type Event = tuple[str, *tuple[Any, ...]]


def to_event(record: LogRecord) -> Event | None:
    """Return the event that a record stands for, or None if it belongs in the log alone."""
    fields, text = vars(record), str(record.msg)
    match fields.get("event"):
        case LogEvent.RUN_INFO:
            return "planned", {rule: n for rule, n in fields["stats"].items() if rule != "total"}
        case LogEvent.JOB_INFO:
            return "started", fields["jobid"], fields["rule_name"], fields["threads"]
        case LogEvent.JOB_FINISHED:
            return "finished", fields["job_id"]
        case LogEvent.JOB_ERROR:
            logs = [str(Path(log).absolute()) for log in fields["log"]]
            return "failed", fields["jobid"], fields["rule_name"], logs
        case LogEvent.ERROR:
            # The text of these is meant for users. Any other error is a bug, and keeps its trace.
            error = sys.exception()
            expected = isinstance(error, WorkflowError | RuleException | ApiError | CliException)
            return "erred", (expected and str(error)) or text
        case None if text.startswith("Skipped: "):
            return "skipped", record.getMessage()
        case None if text.startswith("Results: "):
            return "located", str(Path(record.getMessage().removeprefix("Results: ")).absolute())
    return None
