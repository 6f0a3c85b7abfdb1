"""How a rule calls a stage."""

import hashlib
import json
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from mrf_workflow.shared.planning.fingerprint import fingerprint

#: The shell command of every rule. Snakemake quotes each value.
RUN_STAGE = "{RUNNER:q} {params.stage:q} {params.settings:q} {params.files:q} {threads} {log:q}"

PLAIN_NAME = r"[A-Za-z0-9][A-Za-z0-9_.-]{0,79}"


def call(
    stage: str | Callable[[Any], str],
    more_settings: Any = None,
    /,
    *,
    depends: Any = None,
    incidental: dict[str, Any] | None = None,
    **settings: Any,
) -> dict[str, Any]:
    """Return the `params` of a rule that calls a function of this package.

    The function gets the rule's named inputs and outputs as paths, the `settings`, and `threads`
    if it takes that. The job reruns when its settings or the source that it uses change.
    Any argument may be a function of the wildcards.

    Parameters
    ----------
    stage : str
        "module:function", with the module named from the package's root.
    more_settings : dict
        Settings whose names differ from job to job.
    depends : JSON value
        Anything else whose change must rerun the job, such as the hash of a template.
    incidental : dict
        Arguments that cannot change the result, and so rerun nothing.
    """

    def code(wildcards: Any) -> str:
        module = _value(stage, wildcards).partition(":")[0]
        return fingerprint(f"mrf_workflow.{module}")

    def settings_json(wildcards: Any) -> str:
        values = {name: _value(settings[name], wildcards) for name in sorted(settings)}
        return json.dumps(values | (_value(more_settings, wildcards) or {}))

    # Snakemake does not track a param that is a function of the job's files.
    def files_json(wildcards: Any, input: Any, output: Any) -> str:
        files = {"input": dict(input.items()), "output": dict(output.items())}
        return json.dumps(files | {"incidental": incidental or {}})

    return {
        "stage": lambda wildcards: _value(stage, wildcards),
        "code": code,
        "depends": lambda wildcards: json.dumps(_value(depends, wildcards)),
        "settings": settings_json,
        "files": files_json,
    }


def _value(value: Any, wildcards: Any) -> Any:
    return value(wildcards) if callable(value) else value


def slug(name: str) -> str:
    """Return `name` if it is safe as a file name and a wildcard, and else a stand-in that is."""
    if re.fullmatch(PLAIN_NAME, name):
        return name
    words = re.findall(r"[A-Za-z0-9]+", name[:60])
    return "-".join([*words, hashlib.sha256(name.encode()).hexdigest()[:8]])


def batches(names: Sequence[str], size: int) -> list[list[str]]:
    """Split `names` into the shares of single jobs."""
    return [list(names[start : start + size]) for start in range(0, len(names), size)]


def by_slug[T](named: Mapping[str, T], stem: str) -> tuple[str, T]:
    """Return the name whose `slug` a wildcard holds, with its entry."""
    return next((name, entry) for name, entry in named.items() if slug(name) == stem)
