"""Check a config against its schema, and fill in the defaults."""

import copy
import dataclasses
import difflib
import json
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

import jsonschema
import yaml

from mrf.errors import InputError
from mrf.learning import Settings
from mrf.qualities import SCHEDULES

SCHEMAS = Path(__file__).parents[3] / "schemas"

_JSON_TYPES: dict[Any, str] = {bool: "boolean", int: "integer", float: "number"}


def checked(config: dict[str, Any]) -> dict[str, Any]:
    """Return `config` with its defaults, or raise an InputError that names the faulty key."""
    config = json.loads(json.dumps(config, default=str))  # YAML reads some names as numbers.
    schema = load_schema()
    errors = list(jsonschema.Draft202012Validator(schema).iter_errors(config))
    if errors:
        # A misspelt key is also a missing one, and its spelling is the cause.
        unknown = [error for error in errors if error.validator == "additionalProperties"]
        raise InputError(_explain(jsonschema.exceptions.best_match(unknown or errors)))
    _fill_defaults(config, schema)
    return config


def load_schema() -> dict[str, Any]:
    """Return the whole schema. Each further file in schemas/ is the section of its name."""
    sections = {
        path.name.partition(".")[0]: yaml.safe_load(path.read_bytes())
        for path in sorted(SCHEMAS.glob("*.schema.yaml"))
    }
    schema = sections.pop("config")
    schema["properties"] |= sections
    schema["properties"]["controlled"] = sections["ablation"]
    schema["$defs"]["quality"] = {"enum": list(SCHEDULES)}
    schema["$defs"]["model"]["properties"] |= {
        field.name: _setting_schema(field) for field in dataclasses.fields(Settings)
    }
    return schema


def suggest(word: str, known: Iterable[str]) -> str:
    """Return a sentence that offers the closest of the `known` words, or lists some of them."""
    choices = list(dict.fromkeys(known))
    if close := difflib.get_close_matches(word, choices, n=1):
        return f"Did you mean {close[0]!r}?"
    return f"The choices are: {', '.join(choices[:30]) or 'none'}{', ...' * (len(choices) > 30)}"


def _setting_schema(field: dataclasses.Field[Any]) -> dict[str, Any]:
    if get_origin(field.type) is Literal:
        return {"enum": list(get_args(field.type))}
    limits = zip(("minimum", "maximum"), field.metadata.get("limits", ()), strict=False)
    return {"type": _JSON_TYPES[field.type], **dict(limits)}


def _explain(error: Any) -> str:
    where = ".".join(map(str, error.absolute_path)) or "the config"
    if error.validator == "additionalProperties":
        known = error.schema["properties"]
        key = next(key for key in error.instance if key not in known)
        return f"{where} has the unknown key {key!r}. {suggest(key, known)}"
    if isinstance(error.instance, str) and re.fullmatch(r"[\d.]+[eE][-+]?\d+", error.instance):
        return f"{where}: YAML reads {error.instance} as text. Write it as 1.0e-3 or 0.001 is."
    return f"{where}: {error.message}. config/README.md describes each key."


def _fill_defaults(section: dict[str, Any], schema: dict[str, Any]) -> None:
    for key, subschema in schema.get("properties", {}).items():
        if key not in section and "default" in subschema:
            section[key] = copy.deepcopy(subschema["default"])
        if isinstance(section.get(key), dict):
            _fill_defaults(section[key], subschema)
