"""Reading model files, and the models that come with the package."""

import json
import os
from pathlib import Path

from mrf.arguments import as_integer
from mrf.errors import InputError
from mrf.model.base import Field
from mrf.model.documents import FORMAT_VERSION
from mrf.model.experts.field import FieldOfExperts
from mrf.model.gates.field import GatedField

FORMATS: dict[str, type[Field]] = {kind.FORMAT: kind for kind in (FieldOfExperts, GatedField)}

#: The shipped models between which a restoration chooses. The widest scales of the second let any
#: edge stand, whereas the first knows only those of photographs.
BEST, HEAVY_TAILED = "best", "pcd-5x5-16"

_SHIPPED = Path(__file__).with_name("shipped")


def shipped_models() -> list[str]:
    """Return the names of the models that come with the package."""
    return sorted(path.stem for path in _SHIPPED.glob("*.json"))


def load_experts(source: Field | str | os.PathLike[str]) -> FieldOfExperts:
    """Return `load(source)`, which must be the paper's kind of model."""
    if not isinstance(model := load(source), FieldOfExperts):
        raise InputError(f"{source} is a gated field, and this needs a Field of Experts")
    return model


def load(source: Field | str | os.PathLike[str]) -> Field:
    """Return the shipped model of that name, or the model in that file. A model passes through."""
    if isinstance(source, Field):
        return source
    if not isinstance(source, str | os.PathLike):
        raise InputError(f"model must be a model, a shipped name or a path, not {source!r}")
    path = _SHIPPED / f"{source}.json" if source in shipped_models() else Path(source)
    if not path.is_file():
        raise InputError(
            f"{source} is neither a model file nor a shipped model ({', '.join(shipped_models())})"
        )
    try:
        document = json.loads(path.read_bytes())
        if document["format"] not in FORMATS:
            raise ValueError(f"its format is {document['format']!r}")
        version = as_integer("format_version", document["format_version"], 1)
        if version <= FORMAT_VERSION:
            kind = FORMATS[document["format"]]
            return kind(**{name: document[name] for name in (*kind.ARGUMENTS, "settings")})
    except KeyError as error:
        raise InputError(f"{path} is damaged or not a model file: it lacks {error}") from error
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    except (TypeError, ValueError, RecursionError) as error:
        raise InputError(f"{path} is damaged or not a model file: {error}") from error
    raise InputError(
        f"{path} has format version {version}, and this release reads up to {FORMAT_VERSION}: "
        "upgrade mrf-priors"
    )
